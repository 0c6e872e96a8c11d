"""Workers' trips between resources and town halls. A resource serves one worker at a time."""

import numpy as np

from alphastar.game.geometry import between, distance
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import BASE_RADIUS, Kind
from alphastar.sim.bodies import remove
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.movement import approach
from alphastar.sim.order_queue import aim_at, finish_order, harvest_loops, leave_line
from alphastar.sim.roster import GAS_HARVEST_LOOPS, MULE_HARVEST_LOOPS, TURNAROUND_LOOPS
from alphastar.sim.state import NOBODY
from alphastar.sim.tags import is_alive, is_known, slot_of

_PATIENCE_LOOPS = 16  # A worker who would wait longer looks for another patch, once a trip.
_MINERAL_REACH = 1.2


@kernel
def least_busy_mineral(game: Record, x: float, y: float) -> int:
    chosen, earliest = NOBODY, np.inf
    for slot in range(game.neutral_slots):
        patch = game.bodies[slot]
        is_near = distance(patch.x, patch.y, x, y) <= BASE_RADIUS
        if patch.alive and is_near and rule_of(patch).kind == Kind.MINERAL and patch.busy_until < earliest:
            chosen, earliest = slot, patch.busy_until
    return chosen


@kernel
def source_of(game: Record, resource: Record) -> Record:
    """The mineral patch itself, or the geyser under a gas building."""
    return resource if resource.geyser == NOBODY else game.bodies[resource.geyser]


@kernel
def _better_patch(game: Record, worker: Record, own: Record) -> int:
    """The nearest free patch that the worker can reach before its turn comes at its own."""
    if worker.changed_patch or own.busy_until <= game.loop + _PATIENCE_LOOPS:
        return NOBODY
    chosen, least = NOBODY, min(_MINERAL_REACH + (own.busy_until - game.loop) * worker.speed, BASE_RADIUS)
    for slot in range(game.neutral_slots):
        patch = game.bodies[slot]
        is_free = patch.alive and patch.busy_until <= game.loop and rule_of(patch).kind == Kind.MINERAL
        if is_free and between(worker, patch) < least:
            chosen, least = slot, between(worker, patch)
    return chosen


@kernel
def _change_patch(game: Record, worker: Record, slot: int) -> bool:
    if slot != NOBODY:
        aim_at(worker.orders[0], game.bodies[slot], worker.owner)
        worker.changed_patch, worker.replan_at, worker.harvested_at = True, 0, 0
    return slot != NOBODY


@kernel
def _pause(game: Record, worker: Record) -> None:
    worker.busy_until, worker.replan_at = game.loop + TURNAROUND_LOOPS, 0


@kernel
def _bank_load(game: Record, worker: Record) -> None:
    side, kind = game.sides[worker.owner], int(worker.carrying_gas)
    side.crumbs[kind] += worker.carrying * (1 + game.mining_surplus)
    amount = int(side.crumbs[kind])
    side.crumbs[kind] -= amount
    if worker.carrying_gas:
        side.player.vespene += amount
        side.player.collected_vespene += amount
    else:
        side.player.minerals += amount
        side.player.collected_minerals += amount


@kernel
def _deliver(game: Record, worker: Record, source: Record) -> None:
    if source.town_hall[worker.owner] == NOBODY:
        return
    hall = game.bodies[source.town_hall[worker.owner]]
    reach = hall.radius + worker.radius
    if approach(game, worker, hall.x, hall.y, reach) and between(worker, hall) <= reach + 1:
        _bank_load(game, worker)
        worker.carrying, worker.changed_patch = 0, False
        _pause(game, worker)


@kernel
def _harvest(game: Record, worker: Record, source: Record, is_gas: bool) -> None:
    worker.indoors = is_gas and worker.harvested_at - GAS_HARVEST_LOOPS <= game.loop < worker.harvested_at
    if game.loop < worker.harvested_at:
        return
    load = figures_of(worker).load or figures_of(source).load
    worker.carrying, worker.carrying_gas = min(load, source.contents), is_gas
    worker.harvested_at, worker.resource_tag = 0, worker.orders[0].target_tag
    source.contents -= worker.carrying
    if is_gas:  # A worker comes out of a gas building already facing home.
        worker.replan_at = 0
        return
    _pause(game, worker)
    if source.contents == 0:
        remove(game, source)


@kernel
def _join_line(game: Record, worker: Record, resource: Record, is_gas: bool) -> None:
    reach = resource.radius + worker.radius if is_gas else _MINERAL_REACH
    if not approach(game, worker, resource.x, resource.y, reach) or between(worker, resource) > reach + 1:
        return
    if figures_of(worker).load:  # A MULE mines beside the line.
        worker.harvested_at = game.loop + MULE_HARVEST_LOOPS
    elif resource.finished and (
        is_gas or not _change_patch(game, worker, _better_patch(game, worker, resource))
    ):
        resource.busy_until = max(resource.busy_until, game.loop) + harvest_loops(resource)
        worker.harvested_at = resource.busy_until


@kernel
def gather(game: Record, worker: Record) -> None:
    if game.loop < worker.busy_until:
        return
    slot = slot_of(worker.orders[0].target_tag)
    resource, is_gas = game.bodies[slot], slot >= game.neutral_slots
    exists = is_alive(game, worker.orders[0].target_tag)
    if is_gas and not exists:
        finish_order(worker)
    elif worker.carrying:
        _deliver(game, worker, source_of(game, resource))
    elif worker.order_count > 1 or (is_gas and source_of(game, resource).contents == 0):
        leave_line(game, worker)
        finish_order(worker)
    elif not exists:
        if is_known(game, worker.owner, worker.orders[0].target_tag):  # It ran out under the fog.
            approach(game, worker, resource.x, resource.y, _MINERAL_REACH)
        elif not _change_patch(
            game, worker, least_busy_mineral(game, worker.orders[0].x, worker.orders[0].y)
        ):
            finish_order(worker)
    elif worker.harvested_at:
        _harvest(game, worker, source_of(game, resource), is_gas)
    else:
        _join_line(game, worker, resource, is_gas)
