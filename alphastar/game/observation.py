"""What one side sees: the real game's raw interface as a record. A batch is an array of them.

Types, orders, upgrades, buffs and effects are indices into `vocabulary`. Only the first `unit_count` units
and `effect_count` effects mean anything; the rest of the record is never read.
"""

from enum import IntEnum

import numpy as np

from alphastar.game.bitmap import BITMAP, MAX_MAP_SIDE
from alphastar.game.rules import QUEUE_LENGTH
from alphastar.game.vocabulary import UPGRADE_COUNT

MAX_UNITS = 512
MAX_EFFECTS = 32
MAX_BASES = 32


class Alliance(IntEnum):
    SELF = 1
    ALLY = 2
    NEUTRAL = 3
    ENEMY = 4


class Display(IntEnum):
    VISIBLE = 1
    SNAPSHOT = 2  # As last seen, with no health or contents.
    HIDDEN = 3
    PLACEHOLDER = 4


CLOAKED, CLOAKED_DETECTED, NOT_CLOAKED, CLOAKED_ALLIED = 1, 2, 3, 4

UNIT = np.dtype(
    [
        ("tag", "i8"),
        ("order_target", "i8"),
        ("x", "f4"),
        ("y", "f4"),
        ("health", "f4"),
        ("health_max", "f4"),
        ("shields", "f4"),
        ("shields_max", "f4"),
        ("energy", "f4"),
        ("build_progress", "f4"),
        ("cooldown", "f4"),
        ("order_progress", "f4"),
        ("order_x", "f4"),  # (0, 0) where the first order has no point.
        ("order_y", "f4"),
        ("type", "i2"),
        ("add_on_type", "i2"),
        ("contents", "i2"),
        ("orders", "i2", (QUEUE_LENGTH,)),  # Functions.
        ("buffs", "u1", (2,)),
        ("order_count", "u1"),
        ("alliance", "u1"),
        ("display", "u1"),
        ("cloak", "u1"),
        ("assigned_harvesters", "u1"),
        ("ideal_harvesters", "u1"),
        ("attack_level", "u1"),
        ("armor_level", "u1"),
        ("shield_level", "u1"),
        ("cargo_used", "u1"),
        ("cargo_max", "u1"),
        ("in_cargo", "?"),
        ("is_flying", "?"),
        ("is_burrowed", "?"),
        ("is_powered", "?"),
        ("is_hallucination", "?"),
        ("is_blip", "?"),
    ],
    align=True,
)

EFFECT = np.dtype([("x", "f4"), ("y", "f4"), ("radius", "f4"), ("type", "i2"), ("alliance", "i2")])

PLAYER = np.dtype(
    [
        ("minerals", "i4"),
        ("vespene", "i4"),
        ("supply_used", "f4"),
        ("supply_cap", "f4"),
        ("supply_army", "f4"),
        ("supply_workers", "f4"),
        ("collected_minerals", "i4"),
        ("collected_vespene", "i4"),
        ("race", "u1"),
        ("enemy_race", "u1"),
        ("upgrades", "u1", (UPGRADE_COUNT,)),
    ],
    align=True,
)

MAP = np.dtype(
    [
        ("width", "i4"),
        ("height", "i4"),
        ("playable", "i4", (4,)),  # Left, bottom, right, top.
        ("start", "f4", (2,)),
        ("enemy_start", "f4", (2,)),  # One of the candidates, on a map with more than two starts.
        ("base_count", "i8"),
        ("bases", "f4", (MAX_BASES, 2)),  # Where town halls belong.
        ("pathable", *BITMAP),
        ("buildable", *BITMAP),
        ("elevation", "u1", (MAX_MAP_SIDE, MAX_MAP_SIDE)),
    ],
    align=True,
)
"""All that stays the same through a game."""

CHANGING_PLANES = ("visible", "explored", "creep")

OBSERVATION = np.dtype(
    [
        ("loop", "i4"),
        ("unit_count", "i4"),
        ("effect_count", "i4"),
        ("player", PLAYER),
        ("effects", EFFECT, (MAX_EFFECTS,)),
        ("units", UNIT, (MAX_UNITS,)),
        *((plane, *BITMAP) for plane in CHANGING_PLANES),
        ("map", MAP),
    ],
    align=True,
)
