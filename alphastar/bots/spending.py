"""What a teacher buys next: supply, workers, its build order, then more of its style."""

from alphastar.bots.making import is_building, make
from alphastar.game.jit import Record, int16, int64, kernel
from alphastar.game.production import has_supply_for, is_unlocked, next_product
from alphastar.game.rules import MAX_SUPPLY, PRODUCTS, PYLON, UNIT_RULES, WORKERS_PER_GEYSER
from alphastar.game.statistic import list_outstanding
from alphastar.game.vocabulary import UNIT_COUNT, UNITS, UPGRADE_COUNT

_PROBE, _NEXUS, _GATEWAY, _ASSIMILATOR = (
    UNITS[name] for name in ("Probe", "Nexus", "Gateway", "Assimilator")
)
_WORKERS_PER_BASE = 17 + 2 * WORKERS_PER_GEYSER
_SPARE_MINERALS = 350
_MOST_GATEWAYS = 8
_LONGEST_TECH_PATH = 8
MAX_WISHES = 32


@kernel
def _had(view: Record, unit_type: int) -> int:
    return view.census.finished[unit_type] + view.census.pending[unit_type]


@kernel
def _wish(view: Record, product: int) -> None:
    if view.wish_count < MAX_WISHES:
        view.wishes[view.wish_count] = product
        view.wish_count += 1


@kernel
def _first_missing_step(view: Record, product: int) -> int:
    """The product itself, or the earliest thing on the way to it that has not been begun.

    0 if there is no way to it, as for another race's units, whose makers go round in a circle.
    """
    for _ in range(_LONGEST_TECH_PATH):
        recipe = PRODUCTS[product]
        if recipe.requires and not _had(view, recipe.requires):
            product = recipe.requires
        elif recipe.maker != _PROBE and not _had(view, recipe.maker):
            product = recipe.maker
        else:
            return _ASSIMILATOR if recipe.gas and not _had(view, int16(_ASSIMILATOR)) else product
    return 0


@kernel
def _wish_for_basics(observation: Record, view: Record, style: Record) -> None:
    player, situation = observation.player, view.situation
    future_cap = player.supply_cap + situation.supply_coming
    if future_cap < MAX_SUPPLY and future_cap - player.supply_used <= 3 * situation.producers - 2:
        _wish(view, int64(PYLON))
    bases = _had(view, int16(_NEXUS))
    workers = style.workers + _WORKERS_PER_BASE // 2 * max(bases - style.bases, 0)
    if player.supply_workers + view.census.pending[_PROBE] < min(workers, _WORKERS_PER_BASE * bases):
        _wish(view, int64(_PROBE))


@kernel
def _wish_for_army(view: Record, style: Record) -> None:
    for unit_type in style.army:
        _wish(view, int64(unit_type))


@kernel
def _wish_for_more(observation: Record, view: Record, style: Record, goal: Record) -> None:
    for upgrade in range(UPGRADE_COUNT if view.outstanding[0] == 0 else 0):
        product = UNIT_COUNT + upgrade
        if goal.upgrades[upgrade] and next_product(PRODUCTS[product].function, observation.player) == product:
            _wish(view, product)
    _wish_for_army(view, style)
    if observation.player.minerals >= _SPARE_MINERALS:
        if _had(view, int16(_NEXUS)) < style.bases or observation.player.minerals >= 2 * _SPARE_MINERALS:
            _wish(view, int64(_NEXUS))
        if _had(view, int16(_GATEWAY)) < _MOST_GATEWAYS and view.census.idle[_GATEWAY] == 0:
            _wish(view, int64(_GATEWAY))


@kernel
def _is_ready_for(observation: Record, view: Record, product: int) -> bool:
    """Whether only money stands in the way."""
    census = view.census
    if not (is_unlocked(product, census.tech) and has_supply_for(product, observation.player)):
        return False
    if product == _ASSIMILATOR:
        return census.finished[PYLON] > 0 and _had(view, product) < 2 * census.finished[_NEXUS]
    if is_building(product):
        return census.finished[PYLON] > 0 or not UNIT_RULES[product].needs_power
    return census.idle[PRODUCTS[product].maker] > 0


@kernel
def spend(observation: Record, view: Record, style: Record, goal: Record, action: Record) -> bool:
    """Buy the first wish that can be met.

    Minerals are saved for a wish that lacks nothing else, and gas for the build order's next item.
    """
    view.wish_count = 0
    if view.situation.enemy_strength > view.situation.army_strength:
        _wish_for_army(view, style)
    _wish_for_basics(observation, view, style)
    list_outstanding(goal.order, view.census, view.outstanding)
    for unit_type in view.outstanding:
        if unit_type:
            _wish(view, int64(_first_missing_step(view, unit_type)))
    _wish_for_more(observation, view, style, goal)
    player, spare_gas = observation.player, int64(observation.player.vespene)
    for product in view.wishes[: view.wish_count]:
        if not _is_ready_for(observation, view, product):
            continue
        if spare_gas < PRODUCTS[product].gas:
            spare_gas *= product != view.outstanding[0]
            continue
        if player.minerals < PRODUCTS[product].minerals:
            return False
        if make(observation, view, product, action):
            return True
        lacks_power = (
            is_building(product) and UNIT_RULES[product].needs_power and not view.census.pending[PYLON]
        )
        if lacks_power and make(observation, view, int16(PYLON), action):
            return True
    return False
