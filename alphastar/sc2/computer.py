"""The settings of Blizzard's AI, by the protocol's names."""

from alphastar.errors import UsageError, suggest
from alphastar.game.engine import Computer

DIFFICULTIES = (
    *("VeryEasy", "Easy", "Medium", "MediumHard", "Hard", "Harder", "VeryHard"),
    *("CheatVision", "CheatMoney", "CheatInsane"),
)
"""Easiest first."""

BUILDS = ("RandomBuild", "Rush", "Timing", "Power", "Macro", "Air")


def check_computer(computer: Computer) -> None:
    for kind, name, choices in (
        ("difficulty", computer.difficulty, DIFFICULTIES),
        ("build", computer.build, BUILDS),
    ):
        if name not in choices:
            raise UsageError(f"Blizzard's AI has no {kind} {name!r}.{suggest(name, choices)}")
