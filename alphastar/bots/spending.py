"""What a teacher buys next: supply, workers, its build order, then more of its style."""

import numpy as np
from jaxtyping import Bool

from alphastar.bots.making import find_maker, make
from alphastar.bots.prerequisites import IS_BUILT, next_step
from alphastar.bots.races import kit_of
from alphastar.bots.siting import home_spot, unpowered_building
from alphastar.bots.view import AIR, HIDDEN, HITS, had, types
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.production import next_product
from alphastar.game.rules import LOOPS_PER_SECOND, MAX_SUPPLY, PRODUCTS, UNIT_RULES, WORKERS_PER_GEYSER
from alphastar.game.statistic import LOOKAHEAD, ORDER_LENGTH, list_outstanding, wanted_by
from alphastar.game.vocabulary import UNIT_COUNT, UPGRADE_COUNT

_MAX_WISHES = 48
WISHES = np.dtype([("count", "i8"), ("products", "i8", (_MAX_WISHES,)), ("outstanding", "i2", (LOOKAHEAD,))])

_WORKERS_PER_BASE = 17 + 2 * WORKERS_PER_GEYSER
_SPARE_MINERALS = 350
_IDLE_MINERALS = 2 * _SPARE_MINERALS
_SCARCE_GAS = 100
_ORDER_LOOPS = 5 * 60 * LOOPS_PER_SECOND  # After this, what is left of the order holds nothing else up.
_RIVALS_WORKERS = types("CommandCenter Larva")[PRODUCTS["maker"]]


@kernel
def _wish(wishes: Record, product: int) -> None:
    if product and wishes.count < _MAX_WISHES:
        wishes.products[wishes.count] = product
        wishes.count += 1


@kernel
def _wish_for_supply(observation: Record, view: Record, wishes: Record) -> None:
    player, situation = observation.player, view.situation
    future_cap = player.supply_cap + situation.supply_coming
    margin = max(3 * situation.producers - 2, player.supply_used / 6 - 1)
    if future_cap < MAX_SUPPLY and future_cap - player.supply_used <= margin:
        _wish(wishes, kit_of(observation).supply)


@kernel
def _wish_for_workers(observation: Record, view: Record, style: Record, wishes: Record) -> None:
    kit = kit_of(observation)
    bases = min(had(view, kit.hall), view.home_bases)
    workers = style.workers + _WORKERS_PER_BASE // 2 * max(bases - style.bases, 0)
    count = observation.player.supply_workers + view.census.pending[kit.worker]
    if count < min(workers, _WORKERS_PER_BASE * bases):
        _wish(wishes, kit.worker)
    if bases == 0:
        _wish(wishes, kit.hall)


@kernel
def _wish_for_answers(observation: Record, view: Record, wishes: Record) -> None:
    """To what is cloaked, and to what flies and either shoots or keeps the game going."""
    kit, layers = kit_of(observation), 0
    for place in range(view.foe_count):
        unit_type = observation.units[view.foes[place]].type
        if HITS[unit_type] or UNIT_RULES[unit_type].is_structure:
            layers |= view.foe_layers[place]
    if layers & HIDDEN and not had(view, kit.detector):
        _wish(wishes, next_step(observation, view, kit.detector))
    if layers & AIR:
        _wish(wishes, next_step(observation, view, kit.anti_air))


@kernel
def _wish_for_extras(
    observation: Record, view: Record, goal: Record, allowed: Bool[np.ndarray, " F"], wishes: Record
) -> None:
    kit = kit_of(observation)
    if had(view, kit.attendant) < view.situation.hall_count:
        _wish(wishes, kit.attendant)
    for upgrade in range(UPGRADE_COUNT):
        product = UNIT_COUNT + upgrade
        function = PRODUCTS[product].function
        is_wanted = goal.upgrades[upgrade] and allowed[function]
        if is_wanted and next_product(function, observation.player) == product:
            _wish(wishes, product)


@kernel
def _wish_for_growth(observation: Record, view: Record, style: Record, wishes: Record) -> None:
    kit, player = kit_of(observation), observation.player
    if unpowered_building(observation) >= 0 and not view.census.pending[kit.supply]:
        _wish(wishes, kit.supply)
    bases = had(view, kit.hall)
    if bases < view.home_bases and (bases < style.bases or player.minerals >= _IDLE_MINERALS):
        _wish(wishes, kit.hall)
    if player.vespene < _SCARCE_GAS and PRODUCTS[style.army[0]].gas:
        _wish(wishes, kit.gas)
    if had(view, style.producer) < style.producers and view.census.pending[style.producer] < 2:
        _wish(wishes, style.producer)


@kernel
def _awaits_unit(goal: Record, census: Record) -> bool:
    """Whether a unit in training comes before the first item not yet begun."""
    for place in range(ORDER_LENGTH):
        unit_type = goal.order[place]
        lacking = wanted_by(goal.order, place) - census.in_any_form[unit_type] if unit_type else 0
        if lacking > census.pending[unit_type]:
            return False
        if lacking > 0 and not UNIT_RULES[unit_type].is_structure:
            return True
    return False


@kernel
def _wish_for_order(observation: Record, view: Record, goal: Record, is_strict: bool, wishes: Record) -> bool:
    """Whether any of it is still to do.

    A human's z lists buildings as they start and units as they finish. So to keep it strictly, units are
    begun early, and a building waits for all that comes before it.
    """
    has_work, may_build = False, not (is_strict and _awaits_unit(goal, view.census))
    for unit_type in wishes.outstanding:
        step = next_step(observation, view, int64(unit_type))
        has_work |= step != 0
        _wish(wishes, step * (may_build or not IS_BUILT[step]))
        may_build &= not is_strict
    return has_work


@kernel
def list_wishes(
    observation: Record,
    view: Record,
    style: Record,
    goal: Record,
    allowed: Bool[np.ndarray, " F"],
    wishes: Record,
) -> None:
    wishes.count = 0
    list_outstanding(goal.order, view.census, wishes.outstanding)
    _wish_for_answers(observation, view, wishes)
    for unit_type in style.army:
        _wish(wishes, unit_type * (view.situation.enemy_strength > view.situation.army_strength))
    _wish_for_supply(observation, view, wishes)
    first = int64(wishes.outstanding[0])
    _wish(wishes, first * _RIVALS_WORKERS[first])  # Else workers would never leave its maker free.
    _wish_for_workers(observation, view, style, wishes)
    is_late = observation.loop >= _ORDER_LOOPS
    is_strict = style.is_strict and not is_late and observation.player.minerals < _IDLE_MINERALS
    is_free = not _wish_for_order(observation, view, goal, is_strict, wishes) or is_late
    if is_free:
        _wish_for_extras(observation, view, goal, allowed, wishes)
    elif is_strict:
        return
    for unit_type in style.army:
        _wish(wishes, next_step(observation, view, unit_type) if is_free else unit_type)
    if observation.player.minerals >= _SPARE_MINERALS:
        _wish_for_growth(observation, view, style, wishes)


@kernel
def spend(observation: Record, view: Record, wishes: Record, action: Record) -> bool:
    """Buy the first wish that can be met.

    Minerals are saved for a wish that lacks nothing else, and gas for the build order's next item.
    Supply is finished before any other building is begun, which keeps an opening in its order.
    """
    player, kit = observation.player, kit_of(observation)
    spare_gas = int64(player.vespene)
    for place in range(wishes.count):
        product = wishes.products[place]
        if IS_BUILT[product] and not view.census.in_any_form[kit.supply] and view.situation.hall_count:
            product = 0 if view.situation.supply_coming else kit.supply
        maker = find_maker(observation, view, product)
        if maker < 0:
            continue
        if spare_gas < PRODUCTS[product].gas:
            spare_gas *= product != wishes.outstanding[0]
            continue
        if player.minerals < PRODUCTS[product].minerals:
            return False
        x, y = home_spot(observation, view, product * (product < UNIT_COUNT))
        if make(observation, view, product, maker, x, y, action):
            return True
        if IS_BUILT[product] and UNIT_RULES[product].needs_power and not view.census.pending[kit.supply]:
            x, y = home_spot(observation, view, kit.supply)
            if make(observation, view, kit.supply, maker, x, y, action):
                return True
    return False
