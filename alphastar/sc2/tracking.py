"""A replay's state track, pieced together from what each side saw."""

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8

from alphastar.game import bitmap
from alphastar.game.jit import Record
from alphastar.game.observation import NOT_CLOAKED, UNIT, Alliance, Display
from alphastar.game.rules import FUNCTION_RULES, UNIT_RULES, Kind
from alphastar.game.vocabulary import FUNCTIONS, UNIT_COUNT
from replays.track import FRAME, NEUTRAL_OWNER, POSITION_SCALE, TRACK_EFFECT, TRACK_UNIT, Flag, Track
from replays.track_writer import TrackWriter

FRAME_LOOPS = 16
"""A recorded game has one frame in so many loops."""

_STRIDE_TILES = 4
"""About as far as a unit goes from one frame to the next."""

_AROUND = _STRIDE_TILES * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
_SPARE_RANGE_TILES = 2  # For upgrades, and a step back after the shot.
_REACH = np.maximum(UNIT_RULES["ground"]["range"], UNIT_RULES["air"]["range"]) + UNIT_RULES["radius"]
_PLAYER_FIELDS = (
    "minerals",
    "vespene",
    "collected_minerals",
    "collected_vespene",
    "supply_used",
    "supply_cap",
)
# What is built or warped in is a unit from the start, with a progress of its own.
_IS_PLACED = np.array([name.startswith(("Build", "TrainWarp")) for name in FUNCTIONS.names])
_MADE_INSIDE = FUNCTION_RULES["makes"] * ~_IS_PLACED[:, None]


def _byte(part: Float[np.ndarray, " N"], whole: Float[np.ndarray, " N"] | float) -> UInt8[np.ndarray, " N"]:
    return (np.clip(part / np.maximum(whole, 1), 0, 1) * 255 + 0.5).astype(np.uint8)


def _owners(alliances: np.ndarray, viewers: Int[np.ndarray, " N"] | int) -> Int[np.ndarray, " N"]:
    return np.where(alliances == Alliance.NEUTRAL, NEUTRAL_OWNER, viewers ^ (alliances == Alliance.ENEMY))


def _gaps(these: np.ndarray, those: np.ndarray) -> Float[np.ndarray, "N M"]:
    """In tiles, from the centre of each TRACK_UNIT to the edge of each other one."""
    offsets = (these[axis][:, None] - those[axis].astype(np.float32) for axis in "xy")
    return np.hypot(*offsets) / POSITION_SCALE - UNIT_RULES["radius"][those["type"]]


def _real_units(observation: Record, keeps_memories: bool) -> np.ndarray:
    """Memories of the enemy are worth keeping only where its own view is lacking."""
    units = observation["units"][: observation["unit_count"]]
    is_memory = (units["alliance"] == Alliance.ENEMY) & (units["display"] == Display.SNAPSHOT)
    is_real = (units["display"] != Display.PLACEHOLDER) & ~units["is_blip"]
    return units[is_real & (keeps_memories | ~is_memory)]


def _products(units: np.ndarray, upgrades: Bool[np.ndarray, "N U"]) -> Int[np.ndarray, " N"]:
    """What each unit's first order makes: of an upgrade's levels, the first that its owner lacks."""
    levels = _MADE_INSIDE[units["orders"][:, 0] * (units["order_count"] > 0)]
    is_had = (levels >= UNIT_COUNT) & np.take_along_axis(upgrades, np.maximum(levels - UNIT_COUNT, 0), 1)
    return levels[np.arange(len(units)), is_had.argmin(1)]


def _flags(units: np.ndarray) -> Int[np.ndarray, " N"]:
    return (
        Flag.FLYING * units["is_flying"]
        | Flag.BURROWED * units["is_burrowed"]
        | Flag.CLOAKED * ~np.isin(units["cloak"], (0, NOT_CLOAKED))
        | Flag.HALLUCINATED * units["is_hallucination"]
        | Flag.UNPLACED * units["in_cargo"]
    )


def _aim(units: np.ndarray, is_firing: Bool[np.ndarray, " N"]) -> None:
    """An order names no victim in an attack-move, so such a unit is shown to shoot the nearest enemy."""
    for owner in (0, 1):
        shooters = np.flatnonzero(is_firing & (units["owner"] == owner))
        enemies = units[(units["owner"] == 1 - owner) & (units["flags"] & Flag.UNPLACED == 0)]
        if len(shooters) and len(enemies):
            gaps = _gaps(units[shooters], enemies)
            is_in_range = gaps <= _REACH[units["type"][shooters], None] + _SPARE_RANGE_TILES
            is_ordered = units["target"][shooters, None] == enemies["id"]
            victims = np.where(is_ordered & is_in_range, -np.inf, gaps).argmin(1)
            units["target"][shooters] = enemies["id"][victims] * is_in_range.any(1)
        else:
            units["target"][shooters] = 0


def _effects(observations: np.ndarray) -> np.ndarray:
    parts = []
    for viewer, observation in enumerate(observations):
        seen = observation["effects"][: observation["effect_count"]]
        rows = np.zeros(len(seen), TRACK_EFFECT)
        rows["type"], rows["owner"] = seen["type"], _owners(seen["alliance"], viewer)
        for name in ("x", "y", "radius"):
            rows[name] = np.rint(seen[name] * POSITION_SCALE)
        parts.append(rows)
    return np.unique(np.concatenate(parts))


def _survive(gone: np.ndarray, units: np.ndarray, in_view: Bool[np.ndarray, "H W"], views: int) -> np.ndarray:
    """Which of the units that left the frames are taken to be alive. An observation lists no deaths."""
    is_entrance = (UNIT_RULES["kind"][units["type"]] == Kind.GAS) | (units["progress"] < 255)
    entrances = units[is_entrance]
    is_at_own = (_gaps(gone, entrances) < _STRIDE_TILES) & (gone["owner"][:, None] == entrances["owner"])
    went_in = (UNIT_RULES["kind"][gone["type"]] == Kind.WORKER) & is_at_own.any(1)
    is_whole = gone["health"] == 255
    columns, rows = (
        np.clip(gone[axis][:, None] // POSITION_SCALE + _AROUND[:, place], 0, in_view.shape[1 - place] - 1)
        for place, axis in enumerate("xy")
    )
    fell_in_view = in_view[rows, columns].all(1) & ~is_whole
    return np.where(gone["owner"] < views, went_in & is_whole, ~fell_in_view)


class Tracker:
    def __init__(self) -> None:
        self._writer = TrackWriter()
        self._ids: dict[int, int] = {}
        self._ids_by_tag: dict[int, int] = {}
        self._latest = np.zeros(0, TRACK_UNIT)
        self._creep = bitmap.pack(np.zeros((1, 1), bool))

    def track(self) -> Track:
        return self._writer.track(self._ids_by_tag)

    def take_frame(self, loop: int, observations: np.ndarray) -> None:
        """From one OBSERVATION for each agent."""
        size = int(observations["map"]["width"][0]), int(observations["map"]["height"][0])
        units, visible = self._merge_views(observations), np.bitwise_or.reduce(observations["visible"])
        gone = np.flatnonzero(~np.isin(self._latest["id"], units["id"]))
        if len(gone):
            alive = _survive(self._latest[gone], units, bitmap.unpack(visible, *size), len(observations))
            self._latest["flags"][gone[alive]] |= Flag.SURVIVES.value
            self._writer.amend(self._latest)
        self._latest = units

        frame = np.zeros((), FRAME)
        frame["loop"], frame["unit_count"] = loop, len(units)
        for name in _PLAYER_FIELDS:
            frame[name][: len(observations)] = observations["player"][name]
        self._writer.add(frame, units, _effects(observations))
        # In the fog, creep stays as it was last seen.
        self._creep = self._creep & ~visible | np.bitwise_or.reduce(
            observations["creep"] & observations["visible"]
        )
        self._writer.set_creep(bitmap.unpack(self._creep, *size))

    def _merge_views(self, observations: np.ndarray) -> np.ndarray:
        views = [_real_units(observation, len(observations) == 1) for observation in observations]
        viewers = np.repeat(np.arange(len(views)), [len(view) for view in views])
        sightings = np.concatenate(views, dtype=UNIT)
        rows = self._quantise(sightings, viewers)
        rows["making"] = _products(sightings, observations["player"]["upgrades"][viewers] > 0)
        rows["making_progress"] = _byte(sightings["order_progress"], 1.0) * (rows["making"] > 0)
        # Each unit's best sighting comes first: its owner's, else one in plain view.
        best_first = np.lexsort((sightings["display"], sightings["alliance"], rows["id"]))
        rows = rows[best_first]
        firsts = np.unique(rows["id"], return_index=True)[1]
        units = rows[firsts]
        units["seen_by"] = np.bitwise_or.reduceat(rows["seen_by"], firsts)
        _aim(units, sightings["cooldown"][best_first[firsts]] > 0)
        return units

    def _quantise(self, units: np.ndarray, viewers: Int[np.ndarray, " N"]) -> np.ndarray:
        rows = np.zeros(len(units), TRACK_UNIT)
        rows["x"], rows["y"] = np.rint(units["x"] * POSITION_SCALE), np.rint(units["y"] * POSITION_SCALE)
        # A snapshot's tag is not the live unit's, so neutral things go by their place.
        is_neutral = units["alliance"] == Alliance.NEUTRAL
        keys = np.where(is_neutral, ~(rows["x"].astype(np.int64) << 16 | rows["y"]), units["tag"])
        ids = [self._ids.setdefault(key, len(self._ids) + 1) for key in keys.tolist()]
        self._ids_by_tag.update(zip(units["tag"].tolist(), ids, strict=True))
        rows["id"], rows["type"], rows["owner"] = ids, units["type"], _owners(units["alliance"], viewers)
        rows["seen_by"] = (units["display"] == Display.VISIBLE) << viewers
        rows["health"] = np.where(units["health_max"] > 0, _byte(units["health"], units["health_max"]), 255)
        rows["shields"] = _byte(units["shields"], units["shields_max"])
        rows["energy"], rows["flags"] = np.clip(units["energy"], 0, 255), _flags(units)
        # Of a cloaked unit, the game tells little but its type and place.
        rows["progress"] = np.where(
            units["display"] == Display.HIDDEN, 255, _byte(units["build_progress"], 1.0)
        )
        victims = np.where(units["cooldown"] > 0, units["order_target"], 0)
        rows["target"] = [self._ids.get(tag, 0) if tag else 0 for tag in victims.tolist()]
        return rows
