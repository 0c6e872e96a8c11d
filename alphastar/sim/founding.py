"""Laying out a new game in a slot."""

import numpy as np

from alphastar.errors import UsageError
from alphastar.game import bitmap
from alphastar.game.engine import GameSetup
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, entry_kernel, float32, int8, kernel
from alphastar.game.observation import CHANGING_PLANES
from alphastar.game.rules import BASE_RADIUS, UNIT_RULES, Kind
from alphastar.game.situation import GATHER
from alphastar.game.vocabulary import RACES, UNIT_COUNT, UNITS
from alphastar.sim.bodies import append_order, spawn
from alphastar.sim.construction import rally_to_minerals
from alphastar.sim.maps import Layout, generate_map
from alphastar.sim.mining import aim_at
from alphastar.sim.roster import RESOURCE_CONTENTS, STARTING_MINERALS, STARTING_UNITS, STARTING_WORKERS
from alphastar.sim.state import CLIFF_LEVELS, NEUTRAL, NOBODY, TERRAIN
from alphastar.sim.stocktaking import take_stock
from alphastar.sim.vision import update_vision

_ELEVATION_PER_LEVEL = 16
_CONTENTS = np.zeros(UNIT_COUNT, np.int16)
_CONTENTS[[UNITS[name] for name in RESOURCE_CONTENTS]] = list(RESOURCE_CONTENTS.values())


def _forget_last_game(game: Record, observations: np.ndarray) -> None:
    """Else its units would answer to their old tags, and a larger map would show round a smaller one."""
    game["bodies"][: game["used_slots"]].view(np.uint8).fill(0)
    game["loop"] = game["neutral_slots"] = game["used_slots"] = game["births"] = 0
    game["flow"]["goals"], game["flow"]["last_used"] = NOBODY, 0
    game["sides"].view(np.uint8).fill(0)
    game["map"]["elevation"] = game["map"]["bases"] = 0
    for plane in CHANGING_PLANES:
        observations[plane] = 0


def _lay_terrain(game: Record, layout: Layout) -> None:
    height, width = layout.pathable.shape
    game_map = game["map"]
    game_map["width"], game_map["height"], game_map["playable"] = width, height, layout.playable
    game_map["pathable"], game_map["buildable"] = bitmap.pack(layout.pathable), bitmap.pack(layout.buildable)
    game_map["elevation"][:height, :width] = layout.elevation
    game_map["base_count"] = len(layout.bases)
    game_map["bases"][: len(layout.bases)] = np.unique(layout.bases, axis=0)
    rise = layout.elevation.astype(int) - layout.elevation[layout.pathable].min()
    levels = np.clip(np.round(rise / _ELEVATION_PER_LEVEL), 0, CLIFF_LEVELS - 1)
    game["levels"][: levels.size] = levels.ravel()
    game["no_higher_than"] = [bitmap.pack(levels <= level) for level in range(CLIFF_LEVELS)]
    game["obstacles"][: levels.size] = np.where(layout.pathable, 0, TERRAIN).ravel()


@kernel
def _settle(game: Record, owner: int, hall_type: int, worker_type: int, x: float, y: float) -> None:
    """A town hall, and its workers each on the way to a patch."""
    rally_to_minerals(game, game.bodies[spawn(game, hall_type, owner, x, y)])
    slot = workers = 0
    while workers < STARTING_WORKERS:
        patch = game.bodies[slot % game.neutral_slots]
        gap = distance(patch.x, patch.y, x, y)
        slot += 1
        if UNIT_RULES[patch.type].kind == Kind.MINERAL and gap <= BASE_RADIUS:
            share = (UNIT_RULES[hall_type].radius + 0.5) / gap
            near_x, near_y = float32(x + (patch.x - x) * share), float32(y + (patch.y - y) * share)
            worker = game.bodies[spawn(game, worker_type, owner, near_x, near_y)]
            worker.rally.function = GATHER
            aim_at(worker.rally, patch)
            append_order(worker, worker.rally)
            workers += 1


@entry_kernel
def _populate(
    game: Record,
    resource_types: np.ndarray,
    positions: np.ndarray,
    starting_types: np.ndarray,
    starts: np.ndarray,
) -> None:
    for index in range(len(resource_types)):
        x, y = positions[index]
        resource = game.bodies[spawn(game, resource_types[index], int8(NEUTRAL), x, y)]
        resource.contents, resource.remembered_by = _CONTENTS[resource.type], 0b11
        resource.remembered_progress[:] = 1
        game.neutral_slots += 1
    for owner in range(2):
        hall_type, worker_type = starting_types[owner]
        _settle(game, int8(owner), hall_type, worker_type, starts[owner, 0], starts[owner, 1])
    take_stock(game)
    update_vision(game)


def found_game(game: Record, observations: np.ndarray, setup: GameSetup, record: bool) -> None:
    """Reset a GAME, and the unchanging part of its two observations."""
    for race in setup.races:
        if race not in STARTING_UNITS:
            raise UsageError(f"The built-in engine plays {', '.join(STARTING_UNITS)}, not {race}.")
    layout = generate_map(setup.map, setup.seed)
    _forget_last_game(game, observations)
    _lay_terrain(game, layout)
    game["time_limit"], game["running"], game["recording"] = setup.time_limit_loops, True, record
    races = [RACES.index(race) for race in setup.races]
    players = game["sides"]["player"]
    players["minerals"], players["race"], players["enemy_race"] = STARTING_MINERALS, races, races[::-1]
    _populate(
        game,
        layout.resource_types.astype(np.int16),
        layout.resource_positions.astype(np.float32),
        np.array([[UNITS[name] for name in STARTING_UNITS[race]] for race in setup.races], np.int16),
        layout.starts.astype(np.float32),
    )
    observations["map"] = game["map"]
    observations["map"]["start"], observations["map"]["enemy_start"] = layout.starts, layout.starts[::-1]
