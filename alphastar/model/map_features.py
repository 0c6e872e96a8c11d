"""The minimap as planes of square cells."""

from enum import IntEnum

import numpy as np
from jaxtyping import UInt8

from alphastar.game import bitmap
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, kernel, leaf
from alphastar.game.masks import CREEP, POWERED, mark_legal_cells
from alphastar.game.observation import Alliance
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.situation import strength
from alphastar.model.quantising import ONE, level


class Plane(IntEnum):
    PATHABLE = 0
    BUILDABLE = 1
    VISIBLE = 2
    EXPLORED = 3
    CREEP = 4
    POWERED = 5
    ELEVATION = 6
    NEAR_HOME = 7
    NEAR_ENEMY = 8
    NEAR_MIDDLE = 9
    BASE = 10
    NEUTRALS = 11
    OWN_STRUCTURES = 12  # Each of these three is followed by the enemy's.
    OWN_WORKERS = 14
    OWN_ARMY = 16
    EFFECTS = 18
    ORDERS = 19  # Where the army is bound.
    FROM_HOME_X = 20  # Signed towards the middle, so that a base looks alike in any corner.
    FROM_HOME_Y = 21


PLANE_COUNT = max(Plane) + 1

_NEARNESS_TILES = 12.0
_HOME_TILES = 16.0
_AREA_BITS = np.array([0, 0, 2, 0, 4, 0, 0, 0, 6])  # By cell size. A shift is far cheaper than a division.


@leaf
def _nearness(x: float, y: float, to_x: float, to_y: float) -> int:
    return level(2 * _NEARNESS_TILES / (_NEARNESS_TILES + distance(x, y, to_x, to_y)))


@leaf
def _from_home(place: float, home: float, extent: int) -> int:
    return level(1 + min((place - home) * np.sign(extent / 2 - home) / _HOME_TILES, 2))


@leaf
def _cover(tiles: bitmap.Bitmap, x: int, y: int, size: int) -> int:
    return bitmap.count_cell(tiles, x, y, size) * ONE >> _AREA_BITS[size]


@kernel
def _draw_row(
    observation: Record, y: int, size: int, fit_for: UInt8[np.ndarray, " W"], row: UInt8[np.ndarray, "W C"]
) -> None:
    game_map, middle_y = observation.map, y + size / 2
    (home_x, home_y), (enemy_x, enemy_y) = game_map.start, game_map.enemy_start
    home = game_map.elevation[int(home_y), int(home_x)]
    elevations = game_map.elevation[min(int(middle_y), game_map.height - 1)]
    for column in range(len(fit_for)):
        if not fit_for[column]:
            continue
        x, middle_x = column * size, (column + 0.5) * size
        row[column, Plane.PATHABLE.value] = _cover(game_map.pathable, x, y, size)
        row[column, Plane.BUILDABLE.value] = _cover(game_map.buildable, x, y, size)
        row[column, Plane.VISIBLE.value] = _cover(observation.visible, x, y, size)
        row[column, Plane.EXPLORED.value] = _cover(observation.explored, x, y, size)
        row[column, Plane.CREEP.value] = ONE * (fit_for[column] & CREEP > 0)
        row[column, Plane.POWERED.value] = ONE * (fit_for[column] & POWERED > 0)
        elevation = elevations[min(int(middle_x), game_map.width - 1)]
        row[column, Plane.ELEVATION.value] = level(1 + (np.float64(elevation) - home) / 32)
        row[column, Plane.FROM_HOME_X.value] = _from_home(middle_x, home_x, game_map.width)
        row[column, Plane.FROM_HOME_Y.value] = _from_home(middle_y, home_y, game_map.height)
        row[column, Plane.NEAR_HOME.value] = _nearness(middle_x, middle_y, home_x, home_y)
        row[column, Plane.NEAR_ENEMY.value] = _nearness(middle_x, middle_y, enemy_x, enemy_y)
        row[column, Plane.NEAR_MIDDLE.value] = _nearness(
            middle_x, middle_y, game_map.width / 2, game_map.height / 2
        )


@kernel
def _add(
    planes: UInt8[np.ndarray, "H W C"], size: int, x: float, y: float, plane: int, amount: float
) -> None:
    row, column = int(y) // size, int(x) // size
    planes[row, column, plane] = min(planes[row, column, plane] + level(amount), 255)


@kernel
def _plane_of(unit: Record) -> tuple[int, float]:
    rule, is_enemy = UNIT_RULES[unit.type], unit.alliance == Alliance.ENEMY
    if unit.alliance == Alliance.NEUTRAL:
        return Plane.NEUTRALS.value, 0.5
    if rule.is_structure:
        return Plane.OWN_STRUCTURES.value + is_enemy, 1.0
    if rule.kind == Kind.WORKER:
        return Plane.OWN_WORKERS.value + is_enemy, 0.25
    return Plane.OWN_ARMY.value + is_enemy, 0.25 + strength(unit) / 400


@kernel
def draw_planes(
    observation: Record, size: int, planes: UInt8[np.ndarray, "H W C"], cells: UInt8[np.ndarray, "H W"]
) -> None:
    """`planes` and `cells` start as zeros."""
    game_map = observation.map
    mark_legal_cells(observation, size, cells)
    for row in range(cells.shape[0]):
        _draw_row(observation, row * size, size, cells[row], planes[row])
    for base in range(game_map.base_count):
        x, y = game_map.bases[base]
        _add(planes, size, x, y, Plane.BASE.value, 1.0)
    for index in range(observation.effect_count):
        _add(
            planes, size, observation.effects[index].x, observation.effects[index].y, Plane.EFFECTS.value, 1.0
        )
    for index in range(observation.unit_count):
        unit = observation.units[index]
        plane, amount = _plane_of(unit)
        _add(planes, size, unit.x, unit.y, plane, amount)
        if (
            plane == Plane.OWN_ARMY
            and 0 < unit.order_x < game_map.width
            and 0 < unit.order_y < game_map.height
        ):
            _add(planes, size, unit.order_x, unit.order_y, Plane.ORDERS.value, 0.25)
