"""One pass over an observation's units, which masks, features and bots all start from."""

import numpy as np

from alphastar.game.geometry import between
from alphastar.game.jit import Record, kernel
from alphastar.game.observation import MAX_UNITS, Alliance, Display
from alphastar.game.production import TECH, next_product, reset_tech, unlock
from alphastar.game.rules import FUNCTION_RULES, QUEUE_LENGTH, UNIT_RULES, Kind
from alphastar.game.vocabulary import UNIT_COUNT

# What a unit is fit for, as bits. The first four are for selecting it, the rest for targeting it.
OWNED, FINISHED, CAN_PRODUCE, CAN_CANCEL, ANY_TARGET, FOE, RESOURCE, FREE_GEYSER = (1 << n for n in range(8))

CENSUS = np.dtype(
    [
        ("finished", "i2", (UNIT_COUNT,)),
        ("pending", "i2", (UNIT_COUNT,)),  # Ordered, queued or under construction.
        ("idle", "i2", (UNIT_COUNT,)),
        ("enemy", "i2", (UNIT_COUNT,)),
        ("type_fitness", "u1", (UNIT_COUNT,)),  # Of any own unit of each type.
        ("fitness", "u1", (MAX_UNITS,)),
        ("any_fitness", "u1"),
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
def _own_fitness(unit: Record) -> int:
    rule = UNIT_RULES[unit.type]
    if unit.build_progress < 1:
        return OWNED | CAN_CANCEL
    fitness = OWNED | FINISHED
    if unit.order_count > 0 or not rule.is_structure:
        fitness |= CAN_CANCEL
    if (unit.is_powered or not rule.needs_power) and unit.order_count < QUEUE_LENGTH:
        fitness |= CAN_PRODUCE
    return fitness | RESOURCE if rule.kind == Kind.GAS else fitness


@kernel
def _fitness(unit: Record) -> int:
    if unit.display >= Display.HIDDEN or unit.in_cargo or unit.is_blip:
        return 0
    kind = UNIT_RULES[unit.type].kind
    if unit.alliance == Alliance.SELF:
        return ANY_TARGET | _own_fitness(unit)
    if kind == Kind.MINERAL:
        return ANY_TARGET | RESOURCE
    return ANY_TARGET | (FREE_GEYSER if kind == Kind.GEYSER else FOE)


@kernel
def _count_own(unit: Record, player: Record, census: Record) -> None:
    if unit.build_progress < 1:
        census.pending[unit.type] += 1
        return
    census.finished[unit.type] += 1
    unlock(census.tech, unit.type)
    if unit.order_count == 0 and (unit.is_powered or not UNIT_RULES[unit.type].needs_power):
        census.idle[unit.type] += 1
    for place in range(unit.order_count):
        product = next_product(unit.orders[place], player)
        if product >= UNIT_COUNT:
            census.tech.researching[product - UNIT_COUNT] = True
        elif product:
            census.pending[product] += 1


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
        census.finished[unit_type] = census.pending[unit_type] = 0
        census.idle[unit_type] = census.enemy[unit_type] = census.type_fitness[unit_type] = 0
    reset_tech(census.tech)
    for index in range(observation.unit_count):
        unit = observation.units[index]
        census.fitness[index] = _fitness(unit)
        if unit.alliance == Alliance.ENEMY:
            census.enemy[unit.type] += 1
        elif is_own(unit):
            census.type_fitness[unit.type] |= census.fitness[index]
            _count_own(unit, observation.player, census)
    _claim_geysers(observation, census)
    census.any_fitness = 0
    for index in range(observation.unit_count):
        census.any_fitness |= census.fitness[index]
