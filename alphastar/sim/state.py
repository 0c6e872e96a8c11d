"""A whole game as one record."""

import numpy as np

from alphastar.game.bitmap import BITMAP, MAX_MAP_SIDE
from alphastar.game.observation import MAP, PLAYER
from alphastar.game.production import TECH
from alphastar.game.rules import QUEUE_LENGTH, Stat
from alphastar.game.vocabulary import UNIT_COUNT

TICK_LOOPS = 4
"""The world moves once in so many loops, counted from loop 0, so any split of a run gives the same."""

MAX_SLOTS = 1024
MAX_TILES = MAX_MAP_SIDE**2
CLIFF_LEVELS = 4
MAX_FLOW_FIELDS = 16
NEUTRAL = 2
NOBODY = -1

# Bits of `obstacles`.
TERRAIN, STRUCTURE = 1, 2

ORDER = np.dtype(
    [
        ("target_tag", "i8"),
        ("x", "f4"),
        ("y", "f4"),
        ("slack", "f4"),  # How near to (x, y) counts as there. A crowd cannot all stand on one point.
        ("function", "i2"),
        ("product", "i2"),  # Paid for, and refunded if the order is dropped.
    ],
    align=True,
)

BODY = np.dtype(
    [
        ("tag", "i8"),
        ("x", "f4"),
        ("y", "f4"),
        ("type", "i2"),
        ("owner", "i1"),
        ("alive", "?"),
        ("seen_by", "u1"),  # One bit per side.
        ("remembered_by", "u1"),  # A dead building holds its slot until each side has seen that it is gone.
        ("order_count", "u1"),
        ("finished", "?"),
        ("powered", "?"),
        ("indoors", "?"),
        ("carrying_gas", "?"),
        ("changed_patch", "?"),
        ("started", "?"),  # The first order has taken its supply.
        ("carrying", "u1"),
        ("victim", "i2"),  # The slot fired on, or NOBODY.
        ("health", "f4"),
        ("shields", "f4"),
        ("cooldown", "f4"),
        ("progress", "f4"),  # Loops spent on construction, or on the first order.
        ("last_hit", "i4"),
        ("busy_until", "f4"),  # A worker's pause, or the end of a resource's line of workers.
        ("harvested_at", "f4"),  # When the harvest that a worker has joined the line for ends, or 0.
        ("waypoint_x", "f4"),
        ("waypoint_y", "f4"),
        ("replan_at", "i4"),
        ("orders", ORDER, (QUEUE_LENGTH,)),
        ("rally", ORDER),
        ("remembered_progress", "f4", (2,)),
        ("contents", "i2"),
        ("geyser", "i2"),
        ("town_hall", "i2", (2,)),  # Per side, the nearest to this resource.
    ],
    align=True,
)

SIDE = np.dtype(
    [
        ("player", PLAYER),
        ("tech", TECH),
        ("wake", "i4"),
        ("due", "?"),
        ("buildings", "i4"),
        ("town_halls", "i4"),
        ("target_count", "i4"),
        ("targets", "i2", (MAX_SLOTS,)),  # The enemies in sight.
        ("bonus", "f4", (UNIT_COUNT, len(Stat))),
        ("visible", *BITMAP),
        ("visible_air", *BITMAP),  # Cliffs do not hide what flies.
        ("explored", *BITMAP),
    ],
    align=True,
)

FLOW_FIELDS = np.dtype(
    [
        ("goals", "i4", (MAX_FLOW_FIELDS,)),
        ("last_used", "i4", (MAX_FLOW_FIELDS,)),
        ("frontier", "u2", (MAX_TILES,)),
        ("steps", "u2", (3 * MAX_TILES,)),  # As many fields as fit, end to end.
    ],
    align=True,
)

CROWD = np.dtype(
    [(name, "f4", (MAX_SLOTS,)) for name in ("x", "y", "radius")] + [("slots", "i4", (MAX_SLOTS,))]
)

GAME = np.dtype(
    [
        ("loop", "i4"),
        ("time_limit", "i4"),
        ("running", "?"),
        ("recording", "?"),
        ("stale", "?"),  # Something was made or lost since the last stocktaking.
        ("score", "f4"),
        ("neutral_slots", "i4"),  # Resources come first, and never act.
        ("used_slots", "i4"),
        ("births", "i4"),
        ("sides", SIDE, (2,)),
        ("bodies", BODY, (MAX_SLOTS,)),
        ("crowd", CROWD),
        ("no_higher_than", BITMAP[0], (CLIFF_LEVELS, *BITMAP[1])),
        ("levels", "u1", (MAX_TILES,)),  # This and `obstacles` are indexed by y * width + x.
        ("obstacles", "u1", (MAX_TILES,)),
        ("flow", FLOW_FIELDS),
        ("map", MAP),
    ],
    align=True,
)
