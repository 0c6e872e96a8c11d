"""The real game's terrain, as the unchanging part of an Observation."""

import numpy as np

from alphastar.errors import UsageError
from alphastar.game import bitmap
from alphastar.game.jit import Record
from alphastar.game.observation import Alliance
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.protocol import Message
from alphastar.protocol.grids import read_ground
from alphastar.sim.maps.layout import reachable_bases


def read_terrain(game_info: Message, game_map: Record) -> None:
    """Fill a MAP from a `ResponseGameInfo`, but for what `survey_bases` adds."""
    start = game_info.start_raw
    width, height, area = start.map_size.x, start.map_size.y, start.playable_area
    if not 0 < max(width, height) <= bitmap.MAX_MAP_SIDE:
        raise UsageError(
            f"The map {game_info.map_name} is {width}x{height}; the limit is {bitmap.MAX_MAP_SIDE}."
        )
    game_map["width"], game_map["height"] = width, height
    game_map["playable"] = area.p0.x, area.p0.y, area.p1.x, area.p1.y
    pathable, buildable, elevation = read_ground(start)
    game_map["pathable"], game_map["buildable"] = bitmap.pack(pathable), bitmap.pack(buildable)
    game_map["elevation"][:height, :width] = elevation


def survey_bases(game_info: Message, observation: Record) -> None:
    """Add the starts and the base sites, from a game's first observation."""
    game_map, units = observation["map"], observation["units"][: observation["unit_count"]]
    kinds, positions = UNIT_RULES["kind"][units["type"]], np.stack([units["x"], units["y"]], 1)
    size = np.array([game_map["width"], game_map["height"]])
    is_own = units["alliance"] == Alliance.SELF
    homes = np.concatenate([positions[is_own & (kinds == Kind.TOWN_HALL)], positions[is_own], [size / 2]])
    candidates = np.array(
        [(point.x, point.y) for point in game_info.start_raw.start_locations] or [size - homes[0]]
    )
    game_map["start"] = homes[0]
    game_map["enemy_start"] = candidates[np.linalg.norm(candidates - homes[0], axis=1).argmax()]
    is_resource = kinds >= Kind.MINERAL
    grids = [bitmap.unpack(game_map[name], *size) for name in ("pathable", "buildable")]
    starts = np.array([homes[0], *candidates]).clip(0, size - 1)
    bases = reachable_bases(grids[0], grids[1], units["type"][is_resource], positions[is_resource], starts)
    game_map["base_count"], game_map["bases"][: len(bases)] = len(bases), bases
