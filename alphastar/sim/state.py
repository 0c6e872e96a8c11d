"""A whole game as one record."""

import numpy as np

from alphastar.game.bitmap import BITMAP, MAX_MAP_SIDE, WORDS_PER_ROW
from alphastar.game.observation import MAP, PLAYER
from alphastar.game.production import TECH
from alphastar.game.rules import QUEUE_LENGTH
from alphastar.game.vocabulary import UNIT_COUNT
from alphastar.sim import stats

TICK_LOOPS = 4
"""The world moves once in so many loops, counted from loop 0, so any split of a run gives the same."""

MAX_SLOTS = 1024
MAX_TILES = MAX_MAP_SIDE**2
MAX_STATUSES = 4
MAX_PULSES = 512
CLIFF_LEVELS = 4
MOST_RADIUS = 15  # Of sight and of creep.
MAX_FLOW_FIELDS = 16
NEUTRAL = 2
NOBODY = -1

# A tile of `obstacles` has one bit for terrain, and above it a count of the footprints that cover it.
TERRAIN, ONE_FOOTPRINT, ANY_OBSTACLE = 1, 2, 0xFF

_CACHE_LINE_BYTES = 64


def _in_whole_cache_lines(fields: list[tuple]) -> np.dtype:
    plain = np.dtype(fields, align=True)
    size = -(-plain.itemsize // _CACHE_LINE_BYTES) * _CACHE_LINE_BYTES
    formats = {field[0]: plain[field[0]] for field in fields}
    return np.dtype({"names": list(formats), "formats": list(formats.values()), "itemsize": size}, align=True)


ORDER = np.dtype(
    [
        ("target_tag", "i8"),
        ("site_tag", "i8"),  # The building that this order has begun.
        ("x", "f4"),
        ("y", "f4"),
        ("slack", "f4"),  # How near to (x, y) counts as there. A crowd cannot all stand on one point.
        ("progress", "f4"),
        ("function", "i2"),
        ("product", "i2"),  # Paid for, and refunded if the order is dropped before it has a site.
        ("started", "?"),  # It has taken its supply.
    ],
    align=True,
)

MEMORY = np.dtype([("x", "f4"), ("y", "f4"), ("progress", "f4"), ("type", "i2")], align=True)

# What most loops over the bodies read comes first, within one cache line.
BODY = _in_whole_cache_lines(
    [
        ("tag", "i8"),
        ("traits", "i8"),
        ("x", "f4"),
        ("y", "f4"),
        ("type", "i2"),
        ("owner", "i1"),
        ("alive", "?"),
        ("seen_by", "u1"),  # One bit per side.
        ("glimpsed_by", "u1"),  # As a shimmer, or on radar.
        ("remembered_by", "u1"),  # A dead building holds its slot until each side has seen that it is gone.
        ("order_count", "u1"),
        ("finished", "?"),
        ("powered", "?"),
        ("indoors", "?"),
        ("dirty", "?"),  # Its traits and stats are out of date.
        ("needs_upkeep", "?"),
        ("autocasts", "?"),
        ("victim", "i2"),  # The slot fired on, or NOBODY.
        ("health", "f4"),
        ("shields", "f4"),
        ("cooldown", "f4"),
        ("speed", "f4"),
        ("radius", "f4"),
        ("last_hit", "i4"),
        ("hits", "i8"),  # The traits, of GROUND and AIR, that it can fire on now.
        ("health_max", "f4"),
        ("shields_max", "f4"),
        ("busy_until", "f4"),  # A worker's pause, or the end of a resource's line of workers.
        ("harvested_at", "f4"),  # When the harvest that a worker has joined the line for ends, or 0.
        ("waypoint_x", "f4"),
        ("waypoint_y", "f4"),
        ("replan_at", "i4"),
        ("walled_until", "i4"),  # Buildings lately left it no way to its goal.
        ("carrying", "u1"),
        ("carrying_gas", "?"),
        ("changed_patch", "?"),
        ("announced", "?"),  # It has had its first energy and its spell of birth.
        ("contents", "i2"),
        ("geyser", "i2"),
        ("town_hall", "i2", (2,)),  # Per side, the nearest to this resource.
        ("add_on_type", "i2"),
        ("brood_count", "i2"),
        ("orders", ORDER, (QUEUE_LENGTH,)),
        ("rally", ORDER),
        ("worker_rally", ORDER),
        ("parent_tag", "i8"),
        ("resource_tag", "i8"),  # Where its load came from.
        ("carrier_tag", "i8"),
        ("carrier_traits", "i8"),
        ("cargo_used", "f4"),
        ("energy", "f4"),
        ("progress", "f4"),  # Loops spent on its construction, or on the next of its brood.
        ("build_loops", "f4"),
        ("soaked", "f4"),  # By its barrier.
        ("creep_reach", "f4"),
        ("anchor_x", "f4"),  # The far end of a patrol, or the middle of a zone of fire.
        ("anchor_y", "f4"),
        ("tended_at", "i4"),
        ("expires_at", "i4"),
        ("ready_at", "i4", (2,)),
        ("status_ends", "i4", (MAX_STATUSES,)),
        ("statuses", "u1", (MAX_STATUSES,)),
        ("home", "i1"),  # Its owner, unless it is seized.
        ("stats", "f4", (stats.COUNT,)),
        ("memories", MEMORY, (2,)),
    ]
)

PULSE = np.dtype(
    [
        ("caster_tag", "i8"),
        ("target_tag", "i8"),
        ("x", "f4"),
        ("y", "f4"),
        ("radius", "f4"),
        ("power", "f4"),
        ("due", "i4"),
        ("left", "i4"),
        ("step", "i2"),
        ("owner", "i1"),
    ],
    align=True,
)
"""A spell's step that has yet to run its course."""

SIDE = np.dtype(
    [
        ("player", PLAYER),
        ("tech", TECH),
        ("wake", "i4"),
        ("due", "?"),
        ("upgraded", "?"),  # Since the last stocktaking.
        ("debts", "f4", (2,)),  # Fractions of minerals and gas, for repairs.
        ("crumbs", "f4", (2,)),  # Fractions of minerals and gas, from the mining surplus.
        ("buildings", "i4"),
        ("town_halls", "i4"),
        ("fighters", "i4"),
        ("target_count", "i4"),
        ("source_count", "i4"),
        ("watcher_count", "i4"),
        ("targets", "i2", (MAX_SLOTS,)),  # The enemies in sight.
        ("sources", "i2", (MAX_SLOTS,)),  # Of power.
        ("watchers", "i2", (MAX_SLOTS,)),  # Detectors and radars.
        ("visible", *BITMAP),
        ("explored", *BITMAP),
        ("creep", *BITMAP),  # As last seen.
    ],
    align=True,
)

FLOW_FIELDS = np.dtype(
    [
        ("goals", "i4", (MAX_FLOW_FIELDS,)),
        ("last_used", "i4", (MAX_FLOW_FIELDS,)),
        ("searched", "i4", (MAX_FLOW_FIELDS,)),  # How many tiles of each queue have had their turn.
        ("queued", "i4", (MAX_FLOW_FIELDS,)),
        ("steps", "u2", (3 * MAX_TILES,)),  # As many fields as fit, end to end.
        ("queues", "u2", (3 * MAX_TILES,)),  # Each field's tiles, in the order in which they were reached.
        ("nearby", "u2", (MAX_TILES,)),  # Scratch space.
    ],
    align=True,
)

CROWD = np.dtype(
    [(name, "f4", (MAX_SLOTS,)) for name in ("x", "y", "radius")] + [("slots", "i4", (MAX_SLOTS,))]
)

CANVAS = np.dtype(
    [("planes", "i8", (CLIFF_LEVELS, WORDS_PER_ROW, MAX_MAP_SIDE + 2 * MOST_RADIUS)), ("sky", *BITMAP)]
)
"""Scratch space for `circles`. A plane has spare rows below the map and above it."""

FIGHT = np.dtype([("choice_loops", "i4"), ("is_on", "?"), ("recruits", "u1", (UNIT_COUNT,))], align=True)
"""A scenario's rules."""

GAME = _in_whole_cache_lines(
    [
        ("bodies", BODY, (MAX_SLOTS,)),
        ("loop", "i4"),
        ("time_limit", "i4"),
        ("running", "?"),
        ("recording", "?"),
        ("stale", "?"),  # Something was made, changed or lost since the last stocktaking.
        ("has_creep", "?"),
        ("score", "f4"),
        ("mining_surplus", "f4"),  # Every load is worth this share more. Only `fidelity` sets it.
        ("neutral_slots", "i4"),  # Resources come first, and never act.
        ("used_slots", "i4"),
        ("births", "i4"),
        ("pulse_count", "i4"),
        ("fight", FIGHT),
        ("sides", SIDE, (2,)),
        ("pulses", PULSE, (MAX_PULSES,)),
        ("crowd", CROWD),
        ("canvases", CANVAS, (2,)),
        ("creep", *BITMAP),
        ("no_higher_than", BITMAP[0], (CLIFF_LEVELS, *BITMAP[1])),
        ("levels", "u1", (MAX_TILES,)),  # This and `obstacles` are indexed by y * width + x.
        ("obstacles", "u1", (MAX_TILES,)),
        ("flow", FLOW_FIELDS),
        ("map", MAP),
    ]
)
