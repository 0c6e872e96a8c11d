"""What any replay says about its game, with no engine."""

import math
from dataclasses import dataclass
from typing import Literal

BUILD_ORDER_LENGTH = 20
MAX_LOOPS = 2**20
"""Thirteen hours of play."""

Result = Literal["Win", "Loss", "Tie", "Undecided"]
SCORES: dict[Result, float] = {"Win": 1.0, "Loss": 0.0, "Tie": 0.5}


def result_of(score: float | None) -> Result:
    """Undecided for None or NaN."""
    return next((result for result, its_score in SCORES.items() if its_score == score), "Undecided")


def score_of(result: Result | None) -> float:
    """NaN if it is undecided or unknown."""
    return SCORES.get(result or "Undecided", math.nan)


@dataclass(frozen=True)
class BuildStep:
    """A building or warp-in as it starts, or a trained unit or morph as it finishes."""

    loop: int
    name: str
    event: Literal["started", "finished"]


@dataclass(frozen=True)
class EconomySample:
    """Workers and income at a whole minute of play. Rates are per real minute."""

    minute: int
    loop: int
    workers: int
    mineral_rate: int
    vespene_rate: int


@dataclass(frozen=True)
class PlayerSummary:
    """One side. `units` and `upgrades` name all that it had at any time in the game."""

    race: str
    result: Result | None
    name: str | None = None
    mmr: int | None = None
    starting_workers: int | None = None
    build_order: tuple[BuildStep, ...] = ()
    units: tuple[str, ...] = ()
    upgrades: tuple[str, ...] = ()
    economy: tuple[EconomySample, ...] = ()


@dataclass(frozen=True)
class ReplaySummary:
    """One game. `lacks` says, a sentence each, what the file does not hold."""

    version: str
    map: str
    game_loops: int
    players: tuple[PlayerSummary, ...]
    lacks: tuple[str, ...] = ()
    base_build: int | None = None
    """Of a real replay: the game binary that can play it. `data_version` picks that binary's rules."""
    data_version: str | None = None
