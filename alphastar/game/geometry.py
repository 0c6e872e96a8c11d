"""Distances, footprints and pylon power."""

import math

from alphastar.game.jit import Record, kernel
from alphastar.game.rules import UNIT_RULES

_CLIFF_ELEVATION = 8  # Half a cliff level.


@kernel
def distance(x: float, y: float, other_x: float, other_y: float) -> float:
    return math.sqrt((x - other_x) * (x - other_x) + (y - other_y) * (y - other_y))


@kernel
def between(unit: Record, other: Record) -> float:
    return distance(unit.x, unit.y, other.x, other.y)


@kernel
def footprint(unit_type: int, x: float, y: float) -> tuple[int, int, int, int]:
    """Left, bottom, right and top of the tiles covered when centred as near to (x, y) as the grid allows."""
    rule = UNIT_RULES[unit_type]
    left = math.floor(x - rule.footprint_width / 2 + 0.5)
    bottom = math.floor(y - rule.footprint_height / 2 + 0.5)
    return left, bottom, left + rule.footprint_width, bottom + rule.footprint_height


@kernel
def on_grid(unit_type: int, x: float, y: float) -> tuple[float, float]:
    left, bottom, right, top = footprint(unit_type, x, y)
    return (left + right) / 2, (bottom + top) / 2


@kernel
def powers(game_map: Record, source: Record, x: float, y: float) -> bool:
    """A pylon's field does not reach higher ground."""
    rule, elevation = UNIT_RULES[source.type], game_map.elevation
    if distance(source.x, source.y, x, y) > rule.power:
        return False
    return (
        rule.is_flying
        or elevation[int(y), int(x)] <= elevation[int(source.y), int(source.x)] + _CLIFF_ELEVATION
    )
