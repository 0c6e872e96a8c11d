"""Which functions the engine carries out and how, and the figures that hold for all units alike."""

import hashlib
from enum import IntEnum

import numpy as np

from alphastar.game.abilities import ABILITY_INDICES, USES
from alphastar.game.rules import LOOPS_PER_DATA_SECOND
from alphastar.game.vocabulary import FUNCTIONS, UNITS, UPGRADES
from alphastar.sim.tables import TABLES

MECHANICS_VERSION = 4
"""Raise this with any change to the engine's code that changes how a game plays out."""

STARTING_MINERALS = 50
STARTING_WORKERS = 12
STARTING_UNITS = {
    "Protoss": ("Nexus", "Probe"),
    "Terran": ("CommandCenter", "SCV"),
    "Zerg": ("Hatchery", "Drone", "Overlord", "Larva", "Larva", "Larva"),
}
"""The town hall, the worker, and any others."""

MINERAL_HARVEST_LOOPS, GAS_HARVEST_LOOPS, MULE_HARVEST_LOOPS = 47.0, 33.0, 91.0
"""With the change of workers, so a patch yields at most 143 a minute and a geyser 163."""
TURNAROUND_LOOPS = 20.0  # Stands in for braking and accelerating at a patch and at a town hall.

SHIELD_DELAY_LOOPS = 10 * LOOPS_PER_DATA_SECOND
SHIELD_PER_LOOP = 2 / LOOPS_PER_DATA_SECOND
LEAST_DAMAGE = 0.5
FOUNDATION_HEALTH = 0.1
CANCEL_REFUND = 0.75
REPAIR_PRICE = 0.25
FAST_WARP_LOOPS, SLOW_WARP_LOOPS = 80, 256
MOST_LARVAE = 19
ZONE_RADIUS = 5.0
CREEP_PER_LOOP = 1 / 64


class Verb(IntEnum):
    """What an order does."""

    NONE = 0
    SMART = 1
    MOVE = 2
    ATTACK = 3
    PATROL = 4
    HOLD = 5
    STOP = 6
    GATHER = 7
    RETURN = 8
    BUILD = 9
    ATTACH = 10
    PRODUCE = 11
    WARP = 12
    MERGE = 13
    RALLY = 14
    CANCEL = 15
    CAST = 16
    TOGGLE = 17
    LOAD = 18
    UNLOAD = 19


LEFT_OUT = (
    *("Behavior_BuildingAttackOff_quick", "Behavior_BuildingAttackOn_quick", "BurrowUp_autocast"),
    *("Build_Interceptors_autocast", "Build_Interceptors_quick", "LoadAll_quick", "UnloadUnit_quick"),
    *(
        "Effect_Charge_pt",
        "Effect_Repair_pt",
        "Effect_Spray_pt",
        "Effect_WidowMineAttack_pt",
        "raw_move_camera",
    ),
)
"""What a ladder game has and this engine lacks."""
RETIRED = (
    *("Effect_ChronoBoost_unit", "Morph_LurkerDen_quick", "Morph_Mothership_quick"),
    *("Research_CycloneRapidFireLaunchers_quick", "Research_InterceptorGravitonCatapult_quick"),
    *("Research_NeosteelFrame_quick", "Research_RavenRecalibratedExplosives_quick"),
    "Train_MothershipCore_quick",
)
"""Functions of older versions of the game."""

# The first prefix that fits decides.
_VERB_OF_PREFIX = {
    ("no_op", "unknown", *LEFT_OUT, *RETIRED): Verb.NONE,
    ("TrainWarp",): Verb.WARP,
    tuple(np.array(FUNCTIONS.names)[ABILITY_INDICES.any(1)]): Verb.CAST,
    tuple(name for name in FUNCTIONS.names if name.endswith("autocast")): Verb.TOGGLE,
    ("Smart",): Verb.SMART,
    ("Move",): Verb.MOVE,
    ("Attack",): Verb.ATTACK,
    ("Patrol",): Verb.PATROL,
    ("HoldPosition",): Verb.HOLD,
    ("Stop", "Halt"): Verb.STOP,
    ("Harvest_Gather",): Verb.GATHER,
    ("Harvest_Return",): Verb.RETURN,
    ("Build_Reactor", "Build_TechLab"): Verb.ATTACH,
    ("Morph_Archon",): Verb.MERGE,
    ("Train", "Research", "Morph", "Build_Nuke"): Verb.PRODUCE,
    ("Build",): Verb.BUILD,
    ("Rally",): Verb.RALLY,
    ("Cancel",): Verb.CANCEL,
    ("Load",): Verb.LOAD,
    ("Unload",): Verb.UNLOAD,
}
VERBS = np.array(
    [
        next(verb for prefixes, verb in _VERB_OF_PREFIX.items() if name.startswith(prefixes))
        for name in FUNCTIONS.names
    ],
    np.uint8,
)
SUPPORTED = (VERBS != Verb.NONE) | np.equal(FUNCTIONS.names, "no_op")

RULES_HASH = hashlib.sha256(
    repr([MECHANICS_VERSION, UNITS.rows, FUNCTIONS.rows, UPGRADES.rows, USES, TABLES]).encode()
).hexdigest()[:12]
