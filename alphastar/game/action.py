"""An Action points into an observation. A Command is what an engine takes: tags and an exact point."""

from enum import IntEnum

import numpy as np

from alphastar.game.rules import FUNCTION_RULES, Target

MAX_SELECTED = 64
MAX_DELAY = 128
MAX_REPEAT = 4

_COMMON = [("x", "f4"), ("y", "f4"), ("function", "i2"), ("count", "i2"), ("queued", "?"), ("repeat", "u1")]

ACTION = np.dtype(
    [
        *_COMMON,
        ("delay", "i2"),  # Loops until this side next observes.
        ("target", "i2"),
        ("selected", "i2", (MAX_SELECTED,)),
    ],
    align=True,
)

COMMAND = np.dtype([*_COMMON, ("target_tag", "i8"), ("tags", "i8", (MAX_SELECTED,))], align=True)

HEADS = ("function", "delay", "queued", "repeat", "selected", "target", "location")

_ARGUMENTS = {
    Target.NOTHING: (),
    Target.NONE: ("queued", "repeat", "selected"),
    Target.POINT: ("queued", "selected", "location"),
    Target.UNIT: ("queued", "selected", "target"),
    Target.AUTOCAST: ("selected",),
    Target.CAMERA: ("location",),
}

USES_HEAD = np.array(
    [
        [head in ("function", "delay", *_ARGUMENTS[Target(target)]) for head in HEADS]
        for target in FUNCTION_RULES["target"]
    ]
)
"""[function, head]: which arguments a function takes."""


class Result(IntEnum):
    """An engine's answer to a command, at the real game's numbers."""

    SUCCESS = 1
    NOT_SUPPORTED = 2
    ERROR = 3
    COOLDOWN = 6
    QUEUE_IS_FULL = 7
    NOT_ENOUGH_MINERALS = 9
    NOT_ENOUGH_VESPENE = 10
    NOT_ENOUGH_FOOD = 13
    NOT_ENOUGH_LIFE = 15
    NOT_ENOUGH_ENERGY = 17
    CANT_TARGET_THAT_UNIT = 36
    BUILD_TECH_REQUIREMENTS_NOT_MET = 40
    CANT_BUILD_LOCATION_INVALID = 44
