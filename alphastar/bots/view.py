"""What every bot reads from an observation before it decides, and how it fills in an action."""

import numpy as np

from alphastar.game.action import MAX_SELECTED
from alphastar.game.census import CENSUS, FINISHED, take_census
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, kernel
from alphastar.game.observation import MAX_UNITS, Alliance, Display
from alphastar.game.placement import SURVEY
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.situation import SITUATION, advance, assess
from alphastar.game.vocabulary import UNITS

GROUND, AIR, BUILDING, HIDDEN = 1, 2, 4, 8
"""What an enemy is as a target, as bits. A building that flies is AIR."""
TROOPS = GROUND | AIR
HOME_ADVANCE = 0.55  # A base site is on our side of the map up to here.

VIEW = np.dtype(
    [
        ("census", CENSUS),
        ("situation", SITUATION),
        ("survey", SURVEY),  # Taken only when something is to be placed.
        ("home_bases", "i8"),
        ("foe_count", "i8"),
        ("foes", "i8", (MAX_UNITS,)),  # Indices of the enemies in sight that are worth a shot.
        ("foe_layers", "i8", (MAX_UNITS,)),
    ],
    align=True,
)


def types(names: str) -> np.ndarray:
    """A mask over the unit types."""
    mask = np.zeros(len(UNITS), bool)
    mask[[UNITS[name] for name in names.split()]] = True
    return mask


LAYERS = np.select(
    [
        types("Unknown Larva Egg ForceField AdeptPhaseShift DisruptorPhased Changeling Interceptor"),
        UNIT_RULES["is_flying"],
        UNIT_RULES["is_structure"],
        UNIT_RULES["is_tall"],
    ],
    [0, AIR, BUILDING, TROOPS],
    GROUND,
)
HITS = (GROUND | BUILDING) * (UNIT_RULES["ground"]["attacks"] > 0) | AIR * (UNIT_RULES["air"]["attacks"] > 0)
"""The layers that each type can fire on, in this form or after a change of form."""
HITS[types("LurkerMP")] = GROUND | BUILDING
HITS[types("WidowMine WidowMineBurrowed Liberator LiberatorAG Bunker")] = TROOPS


@kernel
def look(observation: Record, view: Record) -> None:
    take_census(observation, view.census)
    assess(observation, view.situation)
    view.foe_count = view.home_bases = 0
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if unit.alliance == Alliance.ENEMY and unit.display != Display.SNAPSHOT and LAYERS[unit.type]:
            view.foes[view.foe_count] = index
            view.foe_layers[view.foe_count] = LAYERS[unit.type] if unit.display == Display.VISIBLE else HIDDEN
            view.foe_count += 1
    game_map = observation.map
    for base in range(game_map.base_count):
        view.home_bases += advance(game_map, game_map.bases[base, 0], game_map.bases[base, 1]) <= HOME_ADVANCE


@kernel
def had(view: Record, unit_type: int) -> int:
    """How many are finished, in any form, or begun."""
    return view.census.in_any_form[unit_type] + view.census.pending[unit_type]


@kernel
def is_at_hand(view: Record, index: int) -> bool:
    """Whether a unit is ours, finished, in the open, and not set aside."""
    return view.census.fitness[index] & FINISHED != 0


@kernel
def set_aside(view: Record, index: int) -> None:
    """Keep a unit from all other jobs in this decision."""
    view.census.fitness[index] = 0


@kernel
def is_enemy_building(unit: Record) -> bool:
    """In sight or remembered, and one of those that must fall for a win."""
    rule = UNIT_RULES[unit.type]
    return unit.alliance == Alliance.ENEMY and rule.is_structure and rule.kind != Kind.SPAWN


@kernel
def gap_to(unit: Record, x: float, y: float) -> float:
    return distance(unit.x, unit.y, x, y)


@kernel
def nearest_foe(observation: Record, view: Record, layers: int, x: float, y: float) -> tuple[int, float]:
    """Its index and distance; (-1, infinity) if none of these layers is in sight."""
    nearest, least = -1, np.inf
    for place in range(view.foe_count):
        if view.foe_layers[place] & layers:
            gap = gap_to(observation.units[view.foes[place]], x, y)
            if gap < least:
                nearest, least = view.foes[place], gap
    return nearest, least


@kernel
def select(action: Record, index: int) -> None:
    if action.count < MAX_SELECTED:
        action.selected[action.count] = index
        action.count += 1


@kernel
def order_one(action: Record, function: int, index: int, target: int) -> bool:
    """False, and no action, if the unit or the target is -1."""
    if index < 0 or target < 0:
        return False
    action.function, action.count, action.selected[0], action.target = function, 1, index, target
    return True


@kernel
def order_selected(action: Record, function: int, x: float, y: float) -> bool:
    """False, and no action, if nothing is selected."""
    if action.count:
        action.function, action.x, action.y = function, x, y
    return action.count > 0
