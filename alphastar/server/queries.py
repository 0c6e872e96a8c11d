"""Pathing, placement and ability queries, answered from what the side knows."""

import math
from functools import cached_property

import numpy as np
from jaxtyping import Bool

from alphastar.game.action import Result
from alphastar.game.jit import Record
from alphastar.game.observation import Alliance
from alphastar.game.rules import FUNCTION_RULES, Target
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.protocol import Message
from alphastar.server import grids
from alphastar.server.abilities import specific_ability
from alphastar.server.distances import Distances, distances_over
from alphastar.server.placements import Surveyor
from alphastar.server.units import UNIT_IDS, Unit, listed_units
from alphastar.sim.inquiries import check_functions
from alphastar.sim.roster import VERBS, Verb
from alphastar.sim.traits import STRUCTURE, TUNNEL

_SHORTAGES = (
    *(Result.NOT_ENOUGH_MINERALS, Result.NOT_ENOUGH_VESPENE, Result.NOT_ENOUGH_FOOD),
    *(Result.NOT_ENOUGH_ENERGY, Result.COOLDOWN),
)
_CANCEL, _CANCEL_LAST = FUNCTIONS["Cancel_quick"], FUNCTIONS["Cancel_Last_quick"]


def _has_a_button(body: Record) -> Bool[np.ndarray, " F"]:
    """The real game leaves out what there is nothing to do for."""
    shown, first = VERBS != Verb.TOGGLE, body["orders"]["function"][0]
    is_making = body["order_count"] > 0 and VERBS[first] in (Verb.PRODUCE, Verb.ATTACH)
    has_queue = is_making and body["traits"] & STRUCTURE and not FUNCTION_RULES["is_exclusive"][first]
    shown[_CANCEL_LAST] = has_queue
    shown[_CANCEL] = not body["finished"] or body["expires_at"] or (is_making and not has_queue)
    shown[VERBS == Verb.RETURN] = body["carrying"]
    shown[VERBS == Verb.UNLOAD] = body["cargo_used"] or body["traits"] & TUNNEL
    return shown


class Oracle:
    """Answers one `RequestQuery`, for the side whose observation of the GAME this is."""

    def __init__(self, request: Message, observation: Record, game: Record) -> None:
        self._request, self._observation, self._game = request, observation, game

    def write(self, reply: Message) -> None:
        for query in self._request.pathing:
            reply.pathing.add(distance=self._distance(query))
        for query in self._request.placements:
            reply.placements.add(result=self._surveyor.answer(query))
        for query in self._request.abilities:
            self._write_abilities(query.unit_tag, reply.abilities.add(unit_tag=query.unit_tag))

    @cached_property
    def _units(self) -> dict[int, Unit]:
        return {unit.tag: unit for unit in listed_units(self._observation) if not unit.in_cargo}

    @cached_property
    def _surveyor(self) -> Surveyor:
        return Surveyor(self._observation, self._units, self._request.ignore_resource_requirements)

    @cached_property
    def _distances(self) -> Distances:
        return distances_over(grids.walkable(self._observation))

    def _distance(self, query: Message) -> float:
        end = (query.end_pos.x, query.end_pos.y)
        if query.HasField("start_pos"):
            return self._distances.between((query.start_pos.x, query.start_pos.y), end)
        if (unit := self._units.get(query.unit_tag)) is None:
            return 0.0
        start = (unit.x, unit.y)
        return math.dist(start, end) if unit.is_flying else self._distances.between(start, end)

    def _write_abilities(self, tag: int, answer: Message) -> None:
        if (unit := self._units.get(tag)) is None:
            return
        answer.unit_type_id = UNIT_IDS[unit.type]
        user = unit.type if unit.build_progress >= 1 else 0
        needs_point: dict[int, bool] = {}
        for function in self._functions_of(unit) if unit.alliance == Alliance.SELF else ():
            ability = specific_ability(
                function, user if function == _CANCEL else unit.type, self._observation["player"]
            )
            takes_point = bool(FUNCTION_RULES["target"][function] == Target.POINT)
            needs_point[ability] = needs_point.get(ability, False) or takes_point
        for ability, requires_point in needs_point.items():
            answer.abilities.add(ability_id=ability, requires_point=requires_point)

    def _functions_of(self, unit: Unit) -> list[int]:
        slot = int((self._game["bodies"]["tag"] == unit.tag).argmax())
        results = check_functions(self._game, slot)
        usable = results == Result.SUCCESS
        if self._request.ignore_resource_requirements:
            usable |= np.isin(results, _SHORTAGES)
        return np.flatnonzero(usable & _has_a_button(self._game["bodies"][slot])).tolist()
