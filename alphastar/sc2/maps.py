"""The real game's terrain, as the unchanging part of an Observation."""

import numpy as np
from jaxtyping import UInt8

from alphastar.errors import UsageError
from alphastar.game import bitmap
from alphastar.game.bases import find_bases
from alphastar.game.jit import Record
from alphastar.game.observation import MAX_BASES, Alliance
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.sc2.ids import Message


def read_image(image: Message) -> UInt8[np.ndarray, "H W"]:
    """A raw grid, indexed [y, x] in world coordinates. Rows are not padded, and bits come high first."""
    pixels = np.frombuffer(image.data, np.uint8)
    if image.bits_per_pixel == 1:
        pixels = np.unpackbits(pixels, count=image.size.x * image.size.y)
    return pixels.reshape(image.size.y, image.size.x)


def _grids(start: Message) -> tuple[UInt8[np.ndarray, "H W"], ...]:
    """Pathing, placement and height, as 4.10 gives them."""
    pathing, placement, height = map(
        read_image, (start.pathing_grid, start.placement_grid, start.terrain_height)
    )
    if start.pathing_grid.bits_per_pixel == 1:
        return pathing, placement, height
    # Builds before 4.9 start at the top row, mark what is blocked, and span heights from -100 to 100.
    levels = np.rint((height * (200 / 255) - 100) * 8 + 127).clip(0, 255).astype(np.uint8)
    return (pathing == 0).view(np.uint8)[::-1], placement[::-1], levels[::-1]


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
    pathing, placement, elevation = _grids(start)
    buildable = placement > 0
    # The pathing grid has holes for the buildings in view. The placement grid has none, and fills them.
    game_map["pathable"] = bitmap.pack((pathing > 0) | buildable)
    game_map["buildable"] = bitmap.pack(buildable)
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
    buildable = bitmap.unpack(game_map["buildable"], *size)
    bases = find_bases(positions[is_resource], kinds[is_resource] == Kind.GEYSER, buildable)[:MAX_BASES]
    game_map["base_count"], game_map["bases"][: len(bases)] = len(bases), bases
