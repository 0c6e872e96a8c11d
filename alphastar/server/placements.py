"""Placement queries, answered from what the side sees and remembers."""

import math

from alphastar.game.abilities import ABILITIES, ABILITY_INDICES, USES
from alphastar.game.action import Result
from alphastar.game.geometry import on_grid
from alphastar.game.jit import Record, entry_kernel, scratch
from alphastar.game.observation import Alliance
from alphastar.game.placement import SURVEY, is_legal_site, survey_ground
from alphastar.game.rules import ADD_ON_OFFSET, FUNCTION_RULES, PRODUCTS, UNIT_RULES, Kind, Target
from alphastar.game.vocabulary import UNITS
from alphastar.protocol import Message
from alphastar.sc2.ids import Ids
from alphastar.server.abilities import FORMS
from alphastar.server.units import Unit
from alphastar.sim.roster import VERBS, Verb

_IDS = Ids()
_BARRACKS = UNITS["Barracks"]
_ZERG_BUILD_CREEP_TUMOR = 1153  # No unit has it, and bots ask by it where a tumour may go.


def _placed_types() -> dict[int, int]:
    """By ability id, for those that are cast on a site: landing, rooting, tumours, turrets and wards."""
    placed = {_ZERG_BUILD_CREEP_TUMOR: UNITS["CreepTumor"]}
    for (_, function, caster, _), unit_type in zip(USES, ABILITIES["places"][1:].tolist(), strict=True):
        for ability in FORMS[function, [caster, 0]].tolist() if unit_type else ():
            placed.setdefault(ability, unit_type)
    return placed


_PLACED_TYPES = _placed_types()


@entry_kernel
def _survey(observation: Record, survey: Record) -> None:
    survey_ground(observation, survey)


@entry_kernel
def _fits(observation: Record, survey: Record, unit_type: int, x: float, y: float) -> bool:
    if not (1 <= x < observation.map.width - 1 and 1 <= y < observation.map.height - 1):
        return False
    if UNIT_RULES[unit_type].is_structure:
        x, y = on_grid(unit_type, x, y)
    return is_legal_site(observation, survey, unit_type, x, y)


class Surveyor:
    """For one observation, whose units are given by tag."""

    def __init__(self, observation: Record, units: dict[int, Unit], is_free: bool) -> None:
        self._observation, self._units, self._is_free = observation, units, is_free
        self._survey = scratch(SURVEY)
        _survey(observation, self._survey)

    def answer(self, query: Message) -> Result:
        """To a `RequestQueryBuildingPlacement`. As in the real game, tech is not asked for."""
        function, placer = (
            _IDS.function(query.ability_id, Target.POINT),
            self._units.get(query.placing_unit_tag),
        )
        point = query.target_pos if query.HasField("target_pos") or placer is None else placer
        if VERBS[function] in (Verb.BUILD, Verb.ATTACH, Verb.WARP):
            unit_type = int(FUNCTION_RULES["makes"][function, 0])
            if shortage := self._shortage(unit_type):
                return shortage
        elif query.ability_id in _PLACED_TYPES:
            own = placer and ABILITIES["places"][ABILITY_INDICES[function, placer.type]]
            unit_type = int(own or _PLACED_TYPES[query.ability_id])
        else:
            return Result.NOT_SUPPORTED
        return (
            Result.SUCCESS if self._suits(unit_type, point.x, point.y) else Result.CANT_BUILD_LOCATION_INVALID
        )

    def _shortage(self, product: int) -> Result | None:
        player = self._observation["player"]
        if not self._is_free and player["minerals"] < PRODUCTS["minerals"][product]:
            return Result.NOT_ENOUGH_MINERALS
        if not self._is_free and player["vespene"] < PRODUCTS["gas"][product]:
            return Result.NOT_ENOUGH_VESPENE
        return None

    def _suits(self, unit_type: int, x: float, y: float) -> bool:
        if UNIT_RULES["kind"][unit_type] == Kind.GAS:
            kinds = {int(UNIT_RULES["kind"][unit.type]) for unit in self._near(x, y)}
            return kinds & {Kind.GEYSER, Kind.GAS} == {Kind.GEYSER}
        if UNIT_RULES["is_add_on"][unit_type]:
            return self._suits_add_on(unit_type, x, y)
        return _fits(self._observation, self._survey, unit_type, x, y)

    def _suits_add_on(self, add_on: int, x: float, y: float) -> bool:
        """The point is where its building stands, or would land."""
        for unit in self._near(x, y):
            if (
                unit.alliance == Alliance.SELF
                and UNIT_RULES["takes_add_on"][unit.type]
                and not unit.is_flying
            ):
                x, y = unit.x, unit.y
                break
        else:
            if not self._suits(_BARRACKS, x, y):
                return False
            x, y = math.floor(x) + 0.5, math.floor(y) + 0.5
        return _fits(self._observation, self._survey, add_on, x + ADD_ON_OFFSET[0], y + ADD_ON_OFFSET[1])

    def _near(self, x: float, y: float) -> list[Unit]:
        return [unit for unit in self._units.values() if abs(unit.x - x) <= 0.5 and abs(unit.y - y) <= 0.5]
