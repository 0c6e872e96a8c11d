"""A replay's state track, pieced together from what each side saw."""

import numpy as np
from jaxtyping import Float, Int, UInt8

from alphastar.game.jit import Record
from alphastar.game.observation import UNIT, Alliance, Display
from replays.track import FRAME, NEUTRAL_OWNER, POSITION_SCALE, TRACK_UNIT, Track

FRAME_LOOPS = 16
"""A recorded game has one frame in so many loops."""


def _byte(part: Float[np.ndarray, " N"], whole: Float[np.ndarray, " N"] | float) -> UInt8[np.ndarray, " N"]:
    return (np.clip(part / np.maximum(whole, 1), 0, 1) * 255 + 0.5).astype(np.uint8)


def _on_the_ground(observation: Record, keeps_memories: bool) -> np.ndarray:
    """The units to draw. Memories of the enemy are worth keeping only where its own view is lacking."""
    units = observation["units"][: observation["unit_count"]]
    is_memory = (units["alliance"] == Alliance.ENEMY) & (units["display"] == Display.SNAPSHOT)
    is_real = (units["display"] != Display.PLACEHOLDER) & ~units["in_cargo"] & ~units["is_blip"]
    return units[is_real & (keeps_memories | ~is_memory)]


class Tracker:
    def __init__(self) -> None:
        self._frames, self._units = bytearray(), bytearray()
        self._ids: dict[int, int] = {}

    def track(self) -> Track:
        return Track(np.frombuffer(bytes(self._frames), FRAME), np.frombuffer(bytes(self._units), TRACK_UNIT))

    def take_frame(self, loop: int, observations: np.ndarray) -> None:
        """From one OBSERVATION for each agent."""
        views = [_on_the_ground(observation, len(observations) == 1) for observation in observations]
        viewers = np.repeat(np.arange(len(views)), [len(view) for view in views])
        sightings = np.concatenate(views, dtype=UNIT)
        rows = self._quantise(sightings, viewers)
        # Each unit's best sighting comes first: its owner's, else one in plain view.
        best_first = np.lexsort((sightings["display"], sightings["alliance"], rows["id"]))
        rows = rows[best_first]
        firsts = np.unique(rows["id"], return_index=True)[1]
        units = rows[firsts]
        units["seen_by"] = np.bitwise_or.reduceat(rows["seen_by"], firsts)

        frame = np.zeros((), FRAME)
        frame["loop"], frame["unit_count"] = loop, len(units)
        for name in ("minerals", "vespene", "supply_used", "supply_cap"):
            frame[name][: len(observations)] = observations["player"][name]
        self._frames += frame.tobytes()
        self._units += units.tobytes()

    def _quantise(self, units: np.ndarray, viewers: Int[np.ndarray, " N"]) -> np.ndarray:
        rows = np.zeros(len(units), TRACK_UNIT)
        is_neutral = units["alliance"] == Alliance.NEUTRAL
        rows["x"], rows["y"] = np.rint(units["x"] * POSITION_SCALE), np.rint(units["y"] * POSITION_SCALE)
        # A snapshot's tag is not the live unit's, so neutral things go by their place.
        keys = np.where(is_neutral, ~(rows["x"].astype(np.int64) << 16 | rows["y"]), units["tag"])
        rows["id"] = [self._ids.setdefault(key, len(self._ids) + 1) for key in keys.tolist()]
        rows["type"] = units["type"]
        rows["owner"] = np.where(is_neutral, NEUTRAL_OWNER, viewers ^ (units["alliance"] == Alliance.ENEMY))
        rows["seen_by"] = (units["display"] == Display.VISIBLE) << viewers
        rows["health"] = np.where(units["health_max"] > 0, _byte(units["health"], units["health_max"]), 255)
        rows["shields"] = _byte(units["shields"], units["shields_max"])
        rows["progress"] = _byte(units["build_progress"], 1.0)
        victims = np.where(units["cooldown"] > 0, units["order_target"], 0)
        rows["target"] = [self._ids.get(tag, 0) if tag else 0 for tag in victims.tolist()]
        return rows
