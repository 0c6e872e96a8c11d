"""Snapping a rough location to a legal building site, from the observation alone.

A site with a free tile all round it, off the mining lanes, the base sites and the room for add-ons, is taken
before a nearer one without, so that a rough aim does not wall units in.
"""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.bitmap import BITMAP
from alphastar.game.census import TECH_LAB, is_own, ordered_structure
from alphastar.game.geometry import distance, footprint, on_grid, powers
from alphastar.game.jit import Record, int16, kernel
from alphastar.game.observation import MAX_UNITS, Alliance
from alphastar.game.rules import ADD_ON_OFFSET, BASE_RADIUS, UNIT_RULES, Kind
from alphastar.game.vocabulary import UNITS

SNAP_RADIUS = 14
MINERAL_CLEARANCE = 6.0
GEYSER_CLEARANCE = 7.0

SURVEY = np.dtype(
    [
        ("occupied", *BITMAP),
        ("reserved", *BITMAP),
        ("pylon_count", "i8"),
        ("pylons", "i2", (MAX_UNITS,)),
    ],
    align=True,
)

_HATCHERY = UNITS["Hatchery"]
_STANDS_ANYWHERE = np.isin(UNITS.names, ("Hatchery", "NydusCanal", "AutoTurret", "OracleStasisTrap"))
_OFFSETS = np.array(
    sorted(
        (
            (dx, dy)
            for dx in range(-SNAP_RADIUS, SNAP_RADIUS + 1)
            for dy in range(-SNAP_RADIUS, SNAP_RADIUS + 1)
            if dx * dx + dy * dy <= SNAP_RADIUS**2
        ),
        key=lambda offset: offset[0] ** 2 + offset[1] ** 2,
    )
)


@kernel
def crowds_town_hall(unit: Record, x: float, y: float) -> bool:
    """Whether the unit is a resource too near for a town hall at (x, y)."""
    kind, gap = UNIT_RULES[unit.type].kind, distance(unit.x, unit.y, x, y)
    return (kind == Kind.MINERAL and gap < MINERAL_CLEARANCE) or (
        kind == Kind.GEYSER and gap < GEYSER_CLEARANCE
    )


@kernel
def suits_creep(creep: bitmap.Bitmap, unit_type: int, x: float, y: float) -> bool:
    rule = UNIT_RULES[unit_type]
    needed = rule.footprint_width * rule.footprint_height if rule.needs_creep else 0
    return _STANDS_ANYWHERE[unit_type] or bitmap.count(creep, *footprint(unit_type, x, y)) == needed


@kernel
def _cover(tiles: bitmap.Bitmap, unit_type: int, x: float, y: float) -> None:
    left, bottom, right, top = footprint(unit_type, x, y)
    bitmap.fill(tiles, left, bottom, right, top)


@kernel
def _reserve_lane(game_map: Record, resource: Record, survey: Record) -> None:
    for base in range(game_map.base_count):
        x, y = game_map.bases[base, 0], game_map.bases[base, 1]
        if distance(x, y, resource.x, resource.y) <= BASE_RADIUS:
            left, right = int(min(x, resource.x)), int(max(x, resource.x)) + 1
            bitmap.fill(survey.reserved, left, int(min(y, resource.y)), right, int(max(y, resource.y)) + 1)


@kernel
def _reserve_add_on(survey: Record, x: float, y: float) -> None:
    left, bottom, right, top = footprint(int16(TECH_LAB), x + ADD_ON_OFFSET[0], y + ADD_ON_OFFSET[1])
    bitmap.fill(survey.reserved, left, bottom - 1, right + 1, top + 1)


@kernel
def survey_ground(observation: Record, survey: Record) -> None:
    game_map = observation.map
    bitmap.clear(survey.occupied, game_map.height)
    bitmap.clear(survey.reserved, game_map.height)
    survey.pylon_count = 0
    for base in range(game_map.base_count):
        _cover(survey.reserved, int16(_HATCHERY), game_map.bases[base, 0], game_map.bases[base, 1])
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if UNIT_RULES[unit.type].footprint_width and not unit.is_flying:
            _cover(survey.occupied, unit.type, unit.x, unit.y)
        if UNIT_RULES[unit.type].takes_add_on:
            _reserve_add_on(survey, unit.x, unit.y)
        if UNIT_RULES[ordered_structure(unit)].takes_add_on:
            _reserve_add_on(survey, unit.order_x, unit.order_y)
        if UNIT_RULES[unit.type].kind >= Kind.MINERAL:
            _reserve_lane(game_map, unit, survey)
        if unit.alliance == Alliance.SELF and ordered_structure(unit) and unit.order_x > 0:
            _cover(survey.occupied, ordered_structure(unit), unit.order_x, unit.order_y)
        if UNIT_RULES[unit.type].power and is_own(unit) and unit.build_progress >= 1:
            survey.pylons[survey.pylon_count] = index
            survey.pylon_count += 1


@kernel
def _is_open(observation: Record, survey: Record, left: int, bottom: int, right: int, top: int) -> bool:
    area = (right - left) * (top - bottom)
    return (
        bitmap.count(observation.map.buildable, left, bottom, right, top) == area
        and bitmap.count(survey.occupied, left, bottom, right, top) == 0
    )


@kernel
def _has_power(observation: Record, survey: Record, x: float, y: float) -> bool:
    for place in range(survey.pylon_count):
        if powers(observation.map, observation.units[survey.pylons[place]], x, y):
            return True
    return False


@kernel
def is_legal_site(observation: Record, survey: Record, unit_type: int, x: float, y: float) -> bool:
    """For a building, or for a unit that is warped in."""
    rule = UNIT_RULES[unit_type]
    if not rule.is_structure:
        tile = int(x), int(y), int(x) + 1, int(y) + 1
        is_free = bitmap.count(observation.map.pathable, *tile) > bitmap.count(survey.occupied, *tile)
        return is_free and _has_power(observation, survey, x, y)
    left, bottom, right, top = footprint(unit_type, x, y)
    if not _is_open(observation, survey, left, bottom, right, top):
        return False
    if not suits_creep(observation.creep, unit_type, x, y):
        return False
    if rule.kind == Kind.TOWN_HALL:
        return _clears_resources(observation, x, y)
    return not rule.needs_power or _has_power(observation, survey, x, y)


@kernel
def _clears_resources(observation: Record, x: float, y: float) -> bool:
    for index in range(observation.unit_count):
        if crowds_town_hall(observation.units[index], x, y):
            return False
    return True


@kernel
def _is_roomy(observation: Record, survey: Record, unit_type: int, x: float, y: float) -> bool:
    left, bottom, right, top = footprint(unit_type, x, y)
    right += 2 * UNIT_RULES[unit_type].takes_add_on
    return bitmap.count(survey.reserved, left, bottom, right, top) == 0 and _is_open(
        observation, survey, left - 1, bottom - 1, right + 1, top + 1
    )


@kernel
def nearest_free_base(
    observation: Record, survey: Record, unit_type: int, x: float, y: float
) -> tuple[int, float]:
    """The base site and its distance; (-1, infinity) if all are taken."""
    bases = observation.map.bases
    nearest, least = -1, np.inf
    for base in range(observation.map.base_count):
        base_x, base_y = float(bases[base, 0]), float(bases[base, 1])
        gap = distance(base_x, base_y, x, y)
        if gap < least and is_legal_site(observation, survey, unit_type, base_x, base_y):
            nearest, least = base, gap
    return nearest, least


@kernel
def snap(
    observation: Record, survey: Record, unit_type: int, x: float, y: float
) -> tuple[bool, float, float]:
    """Whether there is a site within SNAP_RADIUS, and its centre. `survey` is of this observation."""
    if UNIT_RULES[unit_type].kind == Kind.TOWN_HALL:
        base, gap = nearest_free_base(observation, survey, unit_type, x, y)
        if gap <= SNAP_RADIUS:
            return True, float(observation.map.bases[base, 0]), float(observation.map.bases[base, 1])
    x, y = on_grid(unit_type, x, y)
    cramped = (False, x, y)
    for offset in range(len(_OFFSETS)):
        site_x, site_y = x + _OFFSETS[offset, 0], y + _OFFSETS[offset, 1]
        if is_legal_site(observation, survey, unit_type, site_x, site_y):
            if not UNIT_RULES[unit_type].is_structure or _is_roomy(
                observation, survey, unit_type, site_x, site_y
            ):
                return True, site_x, site_y
            if not cramped[0]:
                cramped = (True, site_x, site_y)
    return cramped
