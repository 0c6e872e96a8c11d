"""All that follows from which units exist: supply, tech, power, add-ons, and where resources go."""

from alphastar.game.census import REACTOR, TECH_LAB
from alphastar.game.geometry import between, distance, powers
from alphastar.game.jit import Record, float32, int16, kernel
from alphastar.game.production import reset_tech, unlock
from alphastar.game.rules import ADD_ON_OFFSET, FUNCTION_RULES, MAX_SUPPLY, PRODUCTS, UNIT_RULES, Kind
from alphastar.game.vocabulary import UNIT_COUNT, UNITS
from alphastar.sim import stats
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.state import NOBODY
from alphastar.sim.statuses import refresh
from alphastar.sim.tags import body_of, is_alive
from alphastar.sim.traits import HALLUCINATED

_BUILD_TECH_LAB, _BUILD_REACTOR = (
    int(PRODUCTS["function"][UNITS[name]]) for name in ("BarracksTechLab", "BarracksReactor")
)


@kernel
def has_power(game: Record, owner: int, x: float, y: float) -> bool:
    side = game.sides[owner]
    for place in range(side.source_count):
        if powers(game.map, game.bodies[side.sources[place]], x, y):
            return True
    return False


@kernel
def add_on_for(host: Record, function: int) -> int:
    """The type that this function attaches to this building."""
    for product in FUNCTION_RULES[function].makes:
        if PRODUCTS[product].maker in (host.type, rule_of(host).counts_as[0]):
            return product
    return 0


@kernel
def _attach(game: Record, add_on: Record) -> None:
    """An add-on serves, and is named after, whichever of its side's buildings stands beside it."""
    is_lab = TECH_LAB in (add_on.type, rule_of(add_on).counts_as[0])
    add_on.type = TECH_LAB if is_lab else REACTOR
    x, y = float32(add_on.x - ADD_ON_OFFSET[0]), float32(add_on.y - ADD_ON_OFFSET[1])
    for slot in range(game.neutral_slots, game.used_slots):
        host = game.bodies[slot]
        is_fit = host.alive and host.finished and host.owner == add_on.owner and rule_of(host).takes_add_on
        if is_fit and distance(host.x, host.y, x, y) < 0.5:
            add_on.type = add_on_for(host, int16(_BUILD_TECH_LAB if is_lab else _BUILD_REACTOR))
            host.add_on_type = add_on.type if add_on.finished else 0


@kernel
def _count_supply(player: Record, body: Record) -> None:
    rule = rule_of(body)
    if body.finished:
        player.supply_cap = min(player.supply_cap + rule.provides + body.stats[stats.SUPPLY], MAX_SUPPLY)
    if rule.kind == Kind.WORKER:
        player.supply_workers += rule.supply
    elif rule.kind == Kind.ARMY:
        player.supply_army += rule.supply
    player.supply_used += rule.supply * (rule.kind != Kind.SPAWN)
    for place in range(body.order_count):
        player.supply_used += PRODUCTS[body.orders[place].product].supply * body.orders[place].started


@kernel
def _count(game: Record, slot: int) -> None:
    body = game.bodies[slot]
    side, rule = game.sides[body.owner], rule_of(body)
    side.buildings += rule.is_structure and rule.kind != Kind.SPAWN
    side.town_halls += Kind.TOWN_HALL.value in (rule.kind, UNIT_RULES[rule.counts_as[0]].kind)
    side.fighters += rule.kind in (Kind.WORKER.value, Kind.ARMY.value)
    _count_supply(game.sides[body.home].player, body)
    if not body.finished:
        return
    unlock(side.tech, body.type)
    game.has_creep |= body.stats[stats.CREEP] > 0
    if rule.power:
        side.sources[side.source_count] = slot
        side.source_count += 1
    if rule.detection or figures_of(body).radar:
        side.watchers[side.watcher_count] = slot
        side.watcher_count += 1
    if rule.kind == Kind.TOWN_HALL:
        _offer_town_hall(game, slot)
    for place in range(body.order_count):
        if body.orders[place].product >= UNIT_COUNT:
            side.tech.researching[body.orders[place].product - UNIT_COUNT] = True


@kernel
def _offer_town_hall(game: Record, hall_slot: int) -> None:
    hall = game.bodies[hall_slot]
    for slot in range(game.neutral_slots):
        resource = game.bodies[slot]
        nearest = resource.town_hall[hall.owner]
        if nearest == NOBODY or between(hall, resource) < between(game.bodies[nearest], resource):
            resource.town_hall[hall.owner] = hall_slot


@kernel
def _link(game: Record, body: Record) -> None:
    rule = rule_of(body)
    body.powered = rule.needs_power and has_power(game, body.owner, body.x, body.y)
    if rule.is_add_on:
        _attach(game, body)
    if body.carrier_tag and is_alive(game, body.carrier_tag):
        body_of(game, body.carrier_tag).cargo_used += rule.cargo_size
    if body.parent_tag and is_alive(game, body.parent_tag):
        parent = body_of(game, body.parent_tag)
        parent.brood_count += figures_of(parent).brood == body.type


@kernel
def take_stock(game: Record) -> None:
    for owner in range(2):
        side, player = game.sides[owner], game.sides[owner].player
        side.buildings = side.town_halls = side.fighters = side.source_count = side.watcher_count = 0
        player.supply_used = player.supply_cap = player.supply_workers = player.supply_army = 0
        reset_tech(side.tech)
        for slot in range(game.neutral_slots):
            game.bodies[slot].town_hall[owner] = NOBODY
    for slot in range(game.neutral_slots, game.used_slots):
        body = game.bodies[slot]
        if body.alive and (body.dirty or game.sides[body.home].upgraded):
            refresh(game, body)
        if body.alive and not body.traits & HALLUCINATED:
            body.cargo_used = body.brood_count = body.add_on_type = 0
            _count(game, slot)
    for slot in range(game.neutral_slots, game.used_slots):
        if game.bodies[slot].alive:
            _link(game, game.bodies[slot])
    game.stale = game.sides[0].upgraded = game.sides[1].upgraded = False
