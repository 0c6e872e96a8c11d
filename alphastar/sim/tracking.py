"""Frames of a replay's state track."""

import numpy as np

from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.sim.state import NEUTRAL, NOBODY
from alphastar.sim.tags import SERIAL_MASK
from alphastar.sim.vision import build_progress
from replays.track import FRAME, POSITION_SCALE, TRACK_UNIT


@kernel
def _byte(share: float) -> int:
    return int(min(max(share, 0.0), 1.0) * 255 + 0.5)


@kernel
def _quantise(game: Record, body: Record, unit: Record) -> None:
    unit.id, unit.type, unit.owner, unit.seen_by = body.tag & SERIAL_MASK, body.type, body.owner, body.seen_by
    unit.x, unit.y = round(body.x * POSITION_SCALE), round(body.y * POSITION_SCALE)
    unit.progress = _byte(build_progress(body))
    unit.health = 255 if body.owner == NEUTRAL else _byte(body.health / body.health_max)
    unit.shields = _byte(body.shields / body.shields_max) if body.shields_max else 0
    unit.target = 0 if body.victim == NOBODY else game.bodies[body.victim].tag & SERIAL_MASK


@entry_kernel
def take_frame(games: np.ndarray, index: int) -> tuple[np.ndarray, np.ndarray]:
    """One FRAME, and its TRACK_UNIT rows."""
    game = games[index]
    frames, units = np.zeros(1, FRAME), np.zeros(game.used_slots, TRACK_UNIT)
    frame = frames[0]
    frame.loop = game.loop
    for owner in range(2):
        player = game.sides[owner].player
        frame.minerals[owner], frame.vespene[owner] = player.minerals, player.vespene
        frame.supply_used[owner], frame.supply_cap[owner] = player.supply_used, player.supply_cap
    for slot in range(game.used_slots):
        body = game.bodies[slot]
        if body.alive and not body.indoors:
            _quantise(game, body, units[frame.unit_count])
            frame.unit_count += 1
    return frames, units[: frame.unit_count]
