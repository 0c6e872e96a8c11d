"""The minimap's feature layers. Row 0 is the top, and the map's longer side spans the image."""

import numpy as np

from alphastar.game.jit import Record
from alphastar.game.rules import UNIT_RULES
from alphastar.protocol import Message
from alphastar.server import grids
from alphastar.server.units import Unit, owner_id


def _owner_planes(units: list[Unit], side: int, xs: np.ndarray, ys: np.ndarray) -> dict[str, np.ndarray]:
    """`xs` and `ys` are the world coordinates of the pixels' centres."""
    ids, alliances = np.zeros((2, len(ys), len(xs)), np.uint8)
    for unit in reversed(units):  # Own units are listed first, and drawn last.
        if unit.in_cargo:
            continue
        across, along, radius = np.abs(xs - unit.x), np.abs(ys - unit.y), UNIT_RULES["radius"][unit.type]
        area = np.ix_(along <= max(radius, along.min()), across <= max(radius, across.min()))
        ids[area], alliances[area] = owner_id(unit.alliance, side), unit.alliance
    return {"player_id": ids, "player_relative": alliances}


def write_minimap(
    layers: Message, setup: Message, observation: Record, units: list[Unit], side: int, camera: Message
) -> None:
    """Fill a `FeatureLayersMinimap` as the `SpatialCameraSetup` asks."""
    width, height = observation["map"]["width"], observation["map"]["height"]
    size = setup.minimap_resolution
    tiles_per_pixel = max(width / size.x, height / size.y)
    xs = (np.arange(size.x) + 0.5) * tiles_per_pixel
    ys = height - (np.arange(size.y) + 0.5) * tiles_per_pixel
    on_map = np.outer(ys >= 0, xs < width)
    tiles = np.ix_(ys.clip(0, height - 1).astype(int), xs.clip(0, width - 1).astype(int))
    ground = {
        "height_map": grids.elevation(observation),
        "visibility_map": grids.visibility(observation),
        "creep": grids.unpacked(observation["creep"], observation),
        "buildable": grids.unpacked(observation["map"]["buildable"], observation),
        "pathable": grids.walkable(observation),
    }
    planes = {
        **{name: grid[tiles] * on_map for name, grid in ground.items()},
        **_owner_planes(units, side, xs, ys),
        "camera": np.outer(np.abs(ys - camera.y) < setup.width / 2, np.abs(xs - camera.x) < setup.width / 2),
        "selected": np.zeros_like(on_map),
        "alerts": np.zeros_like(on_map, np.uint8),
    }
    for name, plane in planes.items():
        grids.write_image(getattr(layers, name), plane)
