"""What a benchmark bot buys: the steps of its plan, workers, and an army that suits the enemy's."""

import numpy as np

from alphastar.bots.benchmark.plans import MAX_MIX, MAX_STEPS
from alphastar.bots.benchmark.worth import DANGER, TRADES, TYPICAL_ARMY
from alphastar.bots.making import find_maker, make
from alphastar.bots.prerequisites import IS_BUILT, next_step
from alphastar.bots.races import kit_of
from alphastar.bots.siting import home_spot, unpowered_building
from alphastar.bots.view import had
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.production import next_product
from alphastar.game.rules import LOOPS_PER_SECOND, MAX_SUPPLY, PRODUCTS, UNIT_RULES
from alphastar.game.vocabulary import UNIT_COUNT

_MAX_ITEMS = MAX_STEPS + 2 * MAX_MIX + 8
AGENDA = np.dtype([("count", "i8"), ("items", "i8", (_MAX_ITEMS,)), ("wants", "f8", (MAX_MIX,))])

_PRIOR_COST = 600.0  # What has been seen outweighs the typical army once it costs more than this.
_LEAST_SHIFT, _MOST_SHIFT = 0.25, 8.0
_RICH_MINERALS = 300
_ALARM = 1.2  # Army comes before all else once the enemy's is known to be so many times as strong.
_WORKERS_PER_BASE = 23
_PROXY_ADVANCE = 0.6
_PROXY_LOOPS = 150 * LOOPS_PER_SECOND


@kernel
def _add(agenda: Record, product: int) -> None:
    agenda.items[agenda.count] = product
    agenda.count += product > 0


@kernel
def counter_shift(unit_type: int, enemy_mix: np.ndarray) -> float:
    """How much better a type trades against this army than against a typical one, squared."""
    dealt = taken = usually_dealt = usually_taken = 1e-9
    for other in range(UNIT_COUNT):
        usual = _PRIOR_COST * TYPICAL_ARMY[other]
        dealt += (usual + enemy_mix[other]) * TRADES[unit_type, other]
        taken += (usual + enemy_mix[other]) * TRADES[other, unit_type]
        usually_dealt += usual * TRADES[unit_type, other]
        usually_taken += usual * TRADES[other, unit_type]
    shift = (dealt / taken * usually_taken / usually_dealt) ** 2
    return min(max(shift, _LEAST_SHIFT), _MOST_SHIFT) if DANGER[unit_type] else 1.0


@kernel
def _add_army(observation: Record, view: Record, plan: Record, memory: Record, agenda: Record) -> None:
    """The types that are furthest below their share first. One far above it waits for spare minerals."""
    for place in range(MAX_MIX):
        unit_type, agenda.wants[place] = plan.mix[place], 0
        if unit_type and view.census.tech.unlocked[PRODUCTS[unit_type].requires]:
            shift = counter_shift(unit_type, memory.enemy_mix) if plan.counters else 1.0
            supply = (had(view, unit_type) + 1) * UNIT_RULES[unit_type].supply
            agenda.wants[place] = plan.weights[place] * shift / supply
    least = 0.0
    for _ in range(MAX_MIX):
        best = 0
        for place in range(MAX_MIX):
            best = place if agenda.wants[place] > agenda.wants[best] else best
        if agenda.wants[best] <= least:
            return
        unit_type = plan.mix[best]
        if had(view, int64(PRODUCTS[unit_type].maker)) and observation.player.minerals < _RICH_MINERALS / 2:
            least = max(least, agenda.wants[best] / 4)
        is_morph = UNIT_RULES[PRODUCTS[unit_type].maker].supply > 0
        _add(agenda, next_step(observation, view, unit_type) if is_morph else unit_type)
        agenda.wants[best] = 0


@kernel
def _add_steps(observation: Record, view: Record, plan: Record, by_hall: bool, agenda: Record) -> None:
    """Those that a town hall makes, or the others."""
    player = observation.player
    for place in range(MAX_STEPS):
        supply, product, count = plan.steps[place, 0], plan.steps[place, 1], plan.steps[place, 2]
        is_by_hall = PRODUCTS[product].maker == kit_of(observation).hall
        if count == 0 or player.supply_used < supply or is_by_hall != by_hall:
            continue
        if product >= UNIT_COUNT:
            is_due = next_product(PRODUCTS[product].function, player) == product
        else:
            is_due = had(view, product) < (
                min(count, view.home_bases) if product == kit_of(observation).hall != plan.producer else count
            )
        if is_due:
            _add(agenda, next_step(observation, view, product))


@kernel
def _guard(observation: Record, plan: Record) -> float:
    home, away = observation.map.start, observation.map.enemy_start
    return plan.guard / max(np.hypot(away[0] - home[0], away[1] - home[1]) / plan.danger_distance, 1.0)


@kernel
def draw_up(
    observation: Record, view: Record, plan: Record, memory: Record, force: Record, agenda: Record
) -> None:
    """List what to buy, the most urgent first."""
    player, situation, kit = observation.player, view.situation, kit_of(observation)
    agenda.count = 0
    room = player.supply_cap + situation.supply_coming - player.supply_used
    margin = max(player.supply_used / 5, 2.5 * situation.producers) - 1.5
    is_dark = unpowered_building(observation) >= 0 and not view.census.pending[kit.supply]
    if (player.supply_used + room < MAX_SUPPLY and room <= margin) or is_dark:
        _add(agenda, kit.supply)
    if plan.counters and memory.fears_cloak and not had(view, kit.detector):
        _add(agenda, next_step(observation, view, kit.detector))
    is_pressed = force.threat_power > force.power / 2 + 15 or (
        plan.scouts and memory.enemy_power > _ALARM * force.power + 15
    )
    bases = min(had(view, kit.hall), view.home_bases)
    workers = player.supply_workers + view.census.pending[kit.worker]
    worker = kit.worker * (workers < min(plan.workers, _WORKERS_PER_BASE * bases))
    is_bare = player.supply_used - workers < _guard(observation, plan) * (workers - 16)
    # Workers from a town hall's queue come early and cheap. Those from larvae compete with everything.
    has_queue = PRODUCTS[kit.worker].maker == kit.hall
    army_turn = 0 if is_pressed else 1 if is_bare else 3
    for turn in range(4):
        if turn == army_turn:
            _add_army(observation, view, plan, memory, agenda)
        if turn < 2:
            _add_steps(observation, view, plan, turn == 0, agenda)
        if turn == (0 if has_queue else 2):
            _add(agenda, worker)
    if player.minerals >= _RICH_MINERALS:
        if situation.mineral_surplus > 4 and not view.census.pending[kit.hall] and bases < view.home_bases:
            _add(agenda, kit.hall)
        if (
            had(view, plan.producer) < plan.producers_per_base * bases
            and view.census.pending[plan.producer] < 2
        ):
            _add(agenda, next_step(observation, view, plan.producer))


@kernel
def _spot_for(observation: Record, view: Record, plan: Record, product: int) -> tuple[float, float]:
    """A proxy's producers, and the Pylon that they need, stand on the way to the enemy."""
    is_power = UNIT_RULES[product].power > 0 and not had(view, product)
    if plan.is_proxy and observation.loop < _PROXY_LOOPS and (product == plan.producer or is_power):
        home, away = observation.map.start, observation.map.enemy_start
        return home[0] + _PROXY_ADVANCE * (away[0] - home[0]), home[1] + _PROXY_ADVANCE * (away[1] - home[1])
    return home_spot(observation, view, product)


@kernel
def buy(observation: Record, view: Record, plan: Record, agenda: Record, action: Record) -> bool:
    """The first item that can be paid for once the prices of those before it are put by."""
    minerals, gas = int64(observation.player.minerals), int64(observation.player.vespene)
    for place in range(agenda.count):
        product = agenda.items[place]
        price, maker = PRODUCTS[product], find_maker(observation, view, product)
        if maker < 0:
            continue
        has_gas = price.gas <= max(gas, 0)
        if has_gas and price.minerals <= minerals:
            x, y = _spot_for(observation, view, plan, product * IS_BUILT[product])
            if make(observation, view, product, maker, x, y, action):
                return True
        else:
            minerals -= price.minerals * has_gas
            gas -= price.gas
    return False
