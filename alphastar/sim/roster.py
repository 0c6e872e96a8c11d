"""What the engine makes of the rules tables, and the few figures that the game's data does not list."""

import hashlib
from enum import IntEnum

import numpy as np

from alphastar.game.rules import LOOPS_PER_DATA_SECOND, Stat
from alphastar.game.vocabulary import FUNCTIONS, UNIT_COUNT, UNITS, UPGRADE_COUNT, UPGRADES

MECHANICS_VERSION = 3
"""Raise this with any change to the engine's code that changes how a game plays out."""

STARTING_MINERALS = 50
STARTING_WORKERS = 12
STARTING_UNITS = {"Protoss": ("Nexus", "Probe")}
RESOURCE_CONTENTS = {"MineralField": 1800, "MineralField750": 900, "VespeneGeyser": 2250}

MINERAL_LOAD, GAS_LOAD = 5, 4
MINERAL_HARVEST_LOOPS, GAS_HARVEST_LOOPS = 44.6, 33.0
TURNAROUND_LOOPS = 20.0  # Stands in for braking and accelerating at a patch and at a town hall.

SHIELD_DELAY_LOOPS = 10 * LOOPS_PER_DATA_SECOND
SHIELD_PER_LOOP = 2 / LOOPS_PER_DATA_SECOND
LEAST_DAMAGE = 0.5
FOUNDATION_HEALTH = 0.1
CANCEL_REFUND = 0.75


class Verb(IntEnum):
    """What an order does."""

    NONE = 0
    SMART = 1
    MOVE = 2
    ATTACK = 3
    HOLD = 4
    STOP = 5
    GATHER = 6
    BUILD = 7
    PRODUCE = 8
    RALLY = 9
    CANCEL = 10


_VERB_OF_PREFIX = {
    "Smart": Verb.SMART,
    "Move": Verb.MOVE,
    "Attack": Verb.ATTACK,
    "HoldPosition": Verb.HOLD,
    "Stop": Verb.STOP,
    "Harvest": Verb.GATHER,
    "Build": Verb.BUILD,
    "Train": Verb.PRODUCE,
    "Research": Verb.PRODUCE,
    "Rally": Verb.RALLY,
    "Cancel": Verb.CANCEL,
}

SUPPORTED = np.array([bool(row["simulated"]) for row in FUNCTIONS.rows])
VERBS = np.array(
    [_VERB_OF_PREFIX.get(name.split("_")[0], Verb.NONE) for name in FUNCTIONS.names], np.uint8
) * SUPPORTED.astype(np.uint8)

UPGRADE_EFFECT = np.dtype([("amount", "f4"), ("stat", "i4"), ("affects", "u1", (UNIT_COUNT,))], align=True)


def _upgrade_effects() -> np.ndarray:
    effects = np.zeros(UPGRADE_COUNT, UPGRADE_EFFECT)
    for effect, row in zip(effects, UPGRADES.rows, strict=True):
        if row["stat"]:
            affected = row["affects"].split()
            effect["stat"], effect["amount"] = Stat[row["stat"].upper()], float(row["amount"])
            effect["affects"] = [unit["name"] in affected or unit["race"] in affected for unit in UNITS.rows]
    return effects


UPGRADE_EFFECTS = _upgrade_effects()

RULES_HASH = hashlib.sha256(
    repr([MECHANICS_VERSION, UNITS.rows, FUNCTIONS.rows, UPGRADES.rows]).encode()
).hexdigest()[:12]
