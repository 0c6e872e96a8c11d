"""Placement, pathing and ability queries, answered from what the side knows."""

import math
from functools import cached_property

import numpy as np
from jaxtyping import Int

from alphastar.game.action import Result
from alphastar.game.geometry import on_grid
from alphastar.game.jit import Record, entry_kernel, scratch
from alphastar.game.observation import Alliance
from alphastar.game.placement import SURVEY, is_legal_site, survey_ground
from alphastar.game.production import check_product, next_product
from alphastar.game.rules import CASTS, FUNCTION_RULES, UNIT_RULES, Kind, Target
from alphastar.game.vocabulary import FUNCTION_COUNT
from alphastar.sc2.ids import Ids, Message
from alphastar.server import grids
from alphastar.server.abilities import specific_ability
from alphastar.server.distances import Distances
from alphastar.server.units import UNIT_IDS, Unit, listed_units
from alphastar.sim.roster import SUPPORTED, VERBS, Verb

_IDS = Ids()
_SHORTAGES = (Result.NOT_ENOUGH_MINERALS, Result.NOT_ENOUGH_VESPENE, Result.NOT_ENOUGH_FOOD)
_MAKES = FUNCTION_RULES["makes"][:, 0]


@entry_kernel
def _check_products(player: Record, tech: Record) -> Int[np.ndarray, " F"]:
    results = np.full(FUNCTION_COUNT, Result.SUCCESS.value)
    for function in range(FUNCTION_COUNT):
        if FUNCTION_RULES[function].makes[0]:
            results[function] = check_product(next_product(function, player), player, tech).value
    return results


@entry_kernel
def _fits(observation: Record, survey: Record, unit_type: int, x: float, y: float) -> bool:
    if not (0 < x < observation.map.width and 0 < y < observation.map.height):
        return False
    survey_ground(observation, survey)
    x, y = on_grid(unit_type, x, y)
    return is_legal_site(observation, survey, unit_type, x, y)


class Oracle:
    """Answers one `RequestQuery`. `tech` is the side's TECH."""

    def __init__(self, request: Message, observation: Record, tech: Record) -> None:
        self._request, self._observation, self._survey = request, observation, scratch(SURVEY)
        self._units = {unit.tag: unit for unit in listed_units(observation)}
        self._results = _check_products(observation["player"], tech)
        if request.ignore_resource_requirements:
            self._results[np.isin(self._results, _SHORTAGES)] = Result.SUCCESS

    def write(self, reply: Message) -> None:
        for query in self._request.pathing:
            reply.pathing.add(distance=self._distance(query))
        for query in self._request.placements:
            reply.placements.add(result=self._placement(query))
        for query in self._request.abilities:
            self._write_abilities(query.unit_tag, reply.abilities.add(unit_tag=query.unit_tag))

    @cached_property
    def _distances(self) -> Distances:
        return Distances(grids.walkable(self._observation))

    def _distance(self, query: Message) -> float:
        end = (query.end_pos.x, query.end_pos.y)
        if query.HasField("start_pos"):
            return self._distances.between((query.start_pos.x, query.start_pos.y), end)
        if (unit := self._units.get(query.unit_tag)) is None:
            return 0.0
        start = (unit.x, unit.y)
        return math.dist(start, end) if unit.is_flying else self._distances.between(start, end)

    def _placement(self, query: Message) -> int:
        function, point = _IDS.function(query.ability_id, Target.POINT), query.target_pos
        if VERBS[function] != Verb.BUILD:
            return Result.NOT_SUPPORTED
        if self._results[function] in _SHORTAGES:
            return int(self._results[function])
        building = int(_MAKES[function])
        if UNIT_RULES["kind"][building] == Kind.GAS:
            fits = self._kinds_at(point) == {Kind.GEYSER}
        else:
            fits = _fits(self._observation, self._survey, building, point.x, point.y)
        return Result.SUCCESS if fits else Result.CANT_BUILD_LOCATION_INVALID

    def _kinds_at(self, point: Message) -> set[int]:
        near = [unit for unit in self._units.values() if math.dist((unit.x, unit.y), (point.x, point.y)) < 1]
        return {int(UNIT_RULES["kind"][unit.type]) for unit in near} & {Kind.GEYSER, Kind.GAS}

    def _write_abilities(self, tag: int, answer: Message) -> None:
        if (unit := self._units.get(tag)) is None:
            return
        answer.unit_type_id = UNIT_IDS[unit.type]
        needs_point: dict[int, bool] = {}
        for function in self._functions_of(unit) if unit.alliance == Alliance.SELF else ():
            ability = specific_ability(function, self._observation["player"])
            takes_point = bool(FUNCTION_RULES["target"][function] == Target.POINT)
            needs_point[ability] = needs_point.get(ability, False) or takes_point
        for ability, requires_point in needs_point.items():
            answer.abilities.add(ability_id=ability, requires_point=requires_point)

    def _functions_of(self, unit: Unit) -> list[int]:
        usable = SUPPORTED & CASTS[:, unit.type] & (self._results == Result.SUCCESS)
        if unit.build_progress < 1:
            usable &= np.isin(VERBS, (Verb.CANCEL, Verb.RALLY, Verb.SMART))
        elif not unit.order_count:
            usable &= VERBS != Verb.CANCEL
        if UNIT_RULES["needs_power"][unit.type] and not unit.is_powered:
            usable &= _MAKES == 0
        return np.flatnonzero(usable).tolist()
