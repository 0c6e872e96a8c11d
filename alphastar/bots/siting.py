"""Where buildings go, and where to look for an enemy that is not to be seen."""

import numpy as np

from alphastar.bots.races import kit_of
from alphastar.bots.view import HOME_ADVANCE, had, types
from alphastar.game import bitmap
from alphastar.game.census import is_own
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.placement import is_legal_site, snap, survey_ground
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.situation import advance

# Where supply goes in turn, from a town hall, with both axes pointing to the middle of the map.
_SPOTS = np.array([(6.0, 5.0), (9.0, -2.0), (-2.0, 9.0), (4.0, 10.0), (10.0, 4.0), (9.0, -7.0), (-7.0, 9.0)])
_GUARDS = types("PhotonCannon ShieldBattery Bunker SpineCrawler")
_FRONT_DISTANCE = 7.0
_SEARCH_TRIES = 24
_SEARCH_STRIDE = 0.7548776662, 0.5698402910  # The plastic number's sequence covers a square evenly.


@kernel
def front(observation: Record, situation: Record) -> tuple[float, float]:
    """A little in front of the foremost town hall."""
    game_map = observation.map
    x, y = game_map.start[0], game_map.start[1]
    for place in range(situation.hall_count):
        hall = observation.units[situation.halls[place]]
        if advance(game_map, hall.x, hall.y) > advance(game_map, x, y):
            x, y = hall.x, hall.y
    to_x, to_y = game_map.width / 2 - x, game_map.height / 2 - y
    share = _FRONT_DISTANCE / max(distance(to_x, to_y, 0.0, 0.0), _FRONT_DISTANCE)
    return x + to_x * share, y + to_y * share


@kernel
def _spot(observation: Record, situation: Record, number: int) -> tuple[float, float]:
    """The spots of the start location, then those of each further town hall."""
    game_map = observation.map
    x, y = game_map.start[0], game_map.start[1]
    if number >= len(_SPOTS) and situation.hall_count:
        hall = observation.units[situation.halls[number // len(_SPOTS) % situation.hall_count]]
        x, y = hall.x, hall.y
    place = number % len(_SPOTS)
    return (
        x + _SPOTS[place, 0] * np.sign(game_map.width / 2 - x),
        y + _SPOTS[place, 1] * np.sign(game_map.height / 2 - y),
    )


@kernel
def unpowered_building(observation: Record) -> int:
    for index in range(observation.unit_count):
        unit = observation.units[index]
        lacks_power = UNIT_RULES[unit.type].needs_power and not unit.is_powered
        if lacks_power and unit.build_progress >= 1 and is_own(unit):
            return index
    return -1


@kernel
def home_spot(observation: Record, view: Record, product: int) -> tuple[float, float]:
    """Roughly where a building belongs."""
    if _GUARDS[product]:
        return front(observation, view.situation)
    if product != kit_of(observation).supply:
        return _spot(observation, view.situation, int64(0))
    dark = unpowered_building(observation)
    if dark >= 0:
        return float(observation.units[dark].x), float(observation.units[dark].y)
    return _spot(observation, view.situation, had(view, product))


@kernel
def _next_base(observation: Record, survey: Record, hall: int, walker: Record) -> int:
    """The free base site on our side that is the shortest walk away, or -1."""
    game_map, width = observation.map, int64(observation.map.width)
    seen, queue = np.zeros(width * game_map.height, np.int8), np.empty(width * game_map.height, np.int32)
    for base in range(game_map.base_count):
        x, y = game_map.bases[base, 0], game_map.bases[base, 1]
        if advance(game_map, x, y) <= HOME_ADVANCE and is_legal_site(
            observation, survey, hall, np.float64(x), np.float64(y)
        ):
            seen[int(y) * width + int(x)] = -1 - base
    queue[0], head, end = int(walker.y) * width + int(walker.x), 0, 1
    while head < end:
        for step in (1, -1, width, -width):
            tile = queue[head] + step
            if not 0 <= tile < len(seen) or seen[tile] > 0:
                continue
            if seen[tile] < 0:
                return -1 - seen[tile]
            seen[tile] = 1
            if bitmap.is_set(game_map.pathable, tile % width, tile // width) and end < len(queue):
                queue[end] = tile
                end += 1
        head += 1
    return -1


@kernel
def find_site(
    observation: Record, view: Record, product: int, builder: Record, x: float, y: float
) -> tuple[bool, float, float]:
    """Near (x, y), else by any town hall. A town hall takes a base site while one is free."""
    survey_ground(observation, view.survey)
    if UNIT_RULES[product].kind == Kind.TOWN_HALL:
        base = _next_base(observation, view.survey, product, builder)
        if base >= 0:
            x, y = observation.map.bases[base, 0], observation.map.bases[base, 1]
    for place in range(view.situation.hall_count + 1):
        found, x, y = snap(observation, view.survey, product, x, y)
        if found:
            return True, x, y
        x, y = _spot(observation, view.situation, place * len(_SPOTS))
    return False, x, y


@kernel
def unexplored_base(observation: Record) -> int:
    """The one nearest to the enemy's start, or -1."""
    game_map, chosen, best = observation.map, -1, -1.0
    for base in range(game_map.base_count):
        x, y = game_map.bases[base, 0], game_map.bases[base, 1]
        if advance(game_map, x, y) > best and not bitmap.is_set(observation.explored, int(x), int(y)):
            chosen, best = base, advance(game_map, x, y)
    return chosen


@kernel
def search_point(observation: Record, number: int) -> tuple[float, float]:
    """One of a series of points that covers the map: base sites and unexplored ground by turns."""
    game_map = observation.map
    for attempt in range(_SEARCH_TRIES * (number % 2)):
        x = (number * _SEARCH_TRIES + attempt) * _SEARCH_STRIDE[0] % 1 * game_map.width
        y = (number * _SEARCH_TRIES + attempt) * _SEARCH_STRIDE[1] % 1 * game_map.height
        if bitmap.is_set(game_map.pathable, int(x), int(y)) > bitmap.is_set(
            observation.explored, int(x), int(y)
        ):
            return x, y
    base = number // 2 % max(game_map.base_count, 1)
    return float(game_map.bases[base, 0]), float(game_map.bases[base, 1])
