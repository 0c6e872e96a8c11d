"""One pass over an observation's units, which masks, features and bots all start from."""

import numpy as np

from alphastar.game.geometry import between, distance
from alphastar.game.jit import Record, kernel
from alphastar.game.observation import MAX_UNITS, Alliance, Display
from alphastar.game.production import TECH, next_product, reset_tech, unlock
from alphastar.game.rules import FUNCTION_RULES, PRODUCTS, QUEUE_LENGTH, UNIT_RULES, Kind
from alphastar.game.vocabulary import BUFFS, UNIT_COUNT, UNITS

# What a unit is fit for, as bits: for being selected, and for being targeted.
OWNED, FINISHED, CAN_PRODUCE, CAN_USE_LAB, CAN_CHANGE, CAN_ATTACH, CAN_CANCEL, LADEN = (
    1 << n for n in range(8)
)
ANY_TARGET, FOE, RESOURCE, MINERAL, FREE_GEYSER, TROOP, BUILDING, HALL = (1 << n for n in range(8, 16))

TECH_LAB, REACTOR = UNITS["TechLab"], UNITS["Reactor"]
_SCV = UNITS["SCV"]
_WORK_RADIUS = 4.0
_IS_LOAD = np.char.startswith(BUFFS.names, "Carry")

CENSUS = np.dtype(
    [
        ("finished", "i2", (UNIT_COUNT,)),
        ("in_any_form", "i2", (UNIT_COUNT,)),  # Finished, such as a Lair as a Hatchery too.
        ("pending", "i2", (UNIT_COUNT,)),  # Ordered, queued or under construction.
        ("idle", "i2", (UNIT_COUNT,)),
        ("enemy", "i2", (UNIT_COUNT,)),
        ("type_fitness", "u2", (UNIT_COUNT,)),  # Of any own unit of each type.
        ("type_energy", "u1", (UNIT_COUNT,)),  # The most that one has.
        ("fitness", "u2", (MAX_UNITS,)),
        ("any_fitness", "u2"),
        ("has_power", "?"),
        ("tech", TECH),
    ],
    align=True,
)


@kernel
def is_own(unit: Record) -> bool:
    return unit.alliance == Alliance.SELF and unit.display != Display.PLACEHOLDER


@kernel
def is_finished(unit: Record, kind: Kind) -> bool:
    """Whether this is a finished unit of ours, of the given kind."""
    return is_own(unit) and unit.build_progress >= 1 and UNIT_RULES[unit.type].kind == kind


@kernel
def ordered_structure(unit: Record) -> int:
    """The building that a worker is on its way to start, or 0."""
    if unit.order_count == 0 or UNIT_RULES[unit.type].kind != Kind.WORKER:
        return 0
    return FUNCTION_RULES[unit.orders[0]].makes[0]


@kernel
def planned_structure(observation: Record, unit: Record) -> int:
    """As `ordered_structure`, but 0 once it is begun: an SCV keeps its order while it builds."""
    unit_type = ordered_structure(unit)
    for index in range(observation.unit_count if unit_type and unit.type == _SCV else 0):
        site = observation.units[index]
        if site.type == unit_type and site.build_progress < 1 and is_own(site):
            is_at_point = distance(site.x, site.y, unit.order_x, unit.order_y) < 1
            if is_at_point or (unit.order_x == 0 and between(site, unit) < _WORK_RADIUS):
                return 0
    return unit_type


@kernel
def has_add_on(unit: Record, kind: int) -> bool:
    """`kind` is TECH_LAB or REACTOR."""
    return UNIT_RULES[unit.add_on_type].counts_as[0] == kind


@kernel
def _making_fitness(unit: Record) -> int:
    rule = UNIT_RULES[unit.type]
    is_blocked = unit.order_count == QUEUE_LENGTH or (
        unit.order_count > 0 and FUNCTION_RULES[unit.orders[0]].is_exclusive
    )
    is_blocked |= unit.cargo_used > 0 and not rule.is_structure
    if is_blocked or unit.is_hallucination or (rule.needs_power and not unit.is_powered):
        return 0
    fitness = CAN_PRODUCE | CAN_USE_LAB * has_add_on(unit, TECH_LAB)
    if unit.order_count == 0 or rule.is_flying:
        fitness |= CAN_CHANGE | CAN_ATTACH * (unit.add_on_type == 0)
    return fitness


@kernel
def _own_fitness(unit: Record) -> int:
    rule = UNIT_RULES[unit.type]
    if unit.build_progress < 1:
        return OWNED | CAN_CANCEL
    fitness = OWNED | FINISHED | _making_fitness(unit) | (BUILDING if rule.is_structure else TROOP)
    if unit.order_count > 0 or not rule.is_structure:
        fitness |= CAN_CANCEL | LADEN * (_IS_LOAD[unit.buffs[0]] or _IS_LOAD[unit.buffs[1]])
    return fitness | RESOURCE * (rule.kind == Kind.GAS) | HALL * (rule.kind == Kind.TOWN_HALL)


@kernel
def _fitness(unit: Record) -> int:
    if unit.display >= Display.HIDDEN or unit.in_cargo or unit.is_blip:
        return 0
    kind = UNIT_RULES[unit.type].kind
    if unit.alliance == Alliance.SELF:
        return ANY_TARGET | _own_fitness(unit)
    if kind == Kind.MINERAL:
        return ANY_TARGET | RESOURCE | MINERAL
    return ANY_TARGET | (FREE_GEYSER if kind == Kind.GEYSER else FOE)


@kernel
def _count_orders(observation: Record, unit: Record, census: Record) -> None:
    for place in range(unit.order_count):
        product = next_product(unit.orders[place], observation.player)
        if product >= UNIT_COUNT:
            census.tech.researching[product - UNIT_COUNT] = True
            continue
        # A building that has been begun is counted where it stands.
        is_building = place == 0 and unit.type == _SCV and not planned_structure(observation, unit)
        if product and not is_building and not UNIT_RULES[product].is_add_on:
            census.pending[product] += PRODUCTS[product].batch


@kernel
def _count_own(observation: Record, unit: Record, census: Record) -> None:
    rule = UNIT_RULES[unit.type]
    if unit.build_progress < 1:
        census.pending[unit.type] += 1
        return
    census.finished[unit.type] += 1
    census.in_any_form[unit.type] += 1
    for alias in rule.counts_as:
        census.in_any_form[alias] += alias > 0 and rule.kind != Kind.SPAWN
    census.type_energy[unit.type] = max(census.type_energy[unit.type], int(unit.energy))
    census.has_power |= rule.power > 0
    unlock(census.tech, unit.type)
    if unit.order_count == 0 and (unit.is_powered or not rule.needs_power):
        census.idle[unit.type] += 1
    _count_orders(observation, unit, census)


@kernel
def _claim_geysers(observation: Record, census: Record) -> None:
    """A geyser stays listed under its gas building, and while a worker walks to it."""
    units = observation.units
    for index in range(observation.unit_count):
        claimant = units[index]
        is_built = UNIT_RULES[claimant.type].kind == Kind.GAS
        if not is_built and UNIT_RULES[ordered_structure(claimant)].kind != Kind.GAS:
            continue
        for other in range(observation.unit_count):
            if census.fitness[other] & FREE_GEYSER and (
                between(claimant, units[other]) < 1 if is_built else claimant.order_target == units[other].tag
            ):
                census.fitness[other] = ANY_TARGET


@kernel
def take_census(observation: Record, census: Record) -> None:
    for unit_type in range(UNIT_COUNT):
        census.finished[unit_type] = census.in_any_form[unit_type] = census.pending[unit_type] = 0
        census.idle[unit_type] = census.enemy[unit_type] = 0
        census.type_fitness[unit_type] = census.type_energy[unit_type] = 0
    census.has_power = False
    reset_tech(census.tech)
    for index in range(observation.unit_count):
        unit = observation.units[index]
        census.fitness[index] = _fitness(unit)
        if unit.alliance == Alliance.ENEMY:
            census.enemy[unit.type] += 1
        elif is_own(unit):
            census.type_fitness[unit.type] |= census.fitness[index]
            if not unit.is_hallucination:
                _count_own(observation, unit, census)
    _claim_geysers(observation, census)
    census.any_fitness = 0
    for index in range(observation.unit_count):
        census.any_fitness |= census.fitness[index]
