"""Writing what one side sees into its Observation, with the real game's gaps."""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.geometry import between
from alphastar.game.jit import Record, kernel
from alphastar.game.observation import MAX_UNITS, NOT_CLOAKED, UNIT, Alliance, Display
from alphastar.game.rules import (
    BASE_RADIUS,
    PRODUCTS,
    UNIT_RULES,
    WORKERS_PER_GEYSER,
    WORKERS_PER_MINERAL,
    Kind,
    Stat,
)
from alphastar.game.situation import RETURN
from alphastar.game.vocabulary import BUFFS
from alphastar.sim.bodies import slot_of, verb_of
from alphastar.sim.combat import bonus_of
from alphastar.sim.mining import source_of
from alphastar.sim.roster import Verb
from alphastar.sim.state import NEUTRAL, NOBODY
from alphastar.sim.vision import build_progress

_RESOURCE_HEALTH = 10_000  # As the real game reports it.
_BLANK = np.zeros(1, UNIT)
_CARRY_MINERALS, _CARRY_GAS = (
    BUFFS["CarryMineralFieldMinerals"],
    BUFFS["CarryHarvestableVespeneGeyserGasProtoss"],
)


@kernel
def _describe_visible(game: Record, body: Record, unit: Record) -> None:
    rule = UNIT_RULES[body.type]
    unit.display, unit.cloak = Display.VISIBLE.value, NOT_CLOAKED
    unit.build_progress, unit.contents = build_progress(body), source_of(game, body).contents
    if body.owner == NEUTRAL:
        unit.health = unit.health_max = _RESOURCE_HEALTH
        return
    unit.health, unit.health_max = body.health, rule.health
    unit.shields, unit.shields_max = body.shields, rule.shields
    unit.is_flying, unit.is_powered = rule.is_flying, body.powered
    unit.attack_level = bonus_of(game, body, Stat.ATTACK_LEVEL)
    unit.armor_level = bonus_of(game, body, Stat.ARMOR_LEVEL)
    unit.shield_level = bonus_of(game, body, Stat.SHIELD_LEVEL)
    if body.carrying:
        unit.buffs[0] = _CARRY_GAS if body.carrying_gas else _CARRY_MINERALS


@kernel
def _describe_orders(game: Record, body: Record, unit: Record) -> None:
    unit.cooldown, unit.order_count = max(body.cooldown, 0), body.order_count
    for place in range(body.order_count):
        unit.orders[place] = body.orders[place].function
    order, verb = body.orders[0], verb_of(body)
    if verb == Verb.PRODUCE:
        unit.order_progress = body.progress / PRODUCTS[order.product].loops
    elif verb == Verb.GATHER and body.carrying:
        hall = source_of(game, game.bodies[slot_of(order.target_tag)]).town_hall[body.owner]
        unit.orders[0], unit.order_target = RETURN, 0 if hall == NOBODY else game.bodies[hall].tag
    elif verb != Verb.NONE and order.target_tag:
        unit.order_target = order.target_tag
    elif verb != Verb.NONE:
        unit.order_x, unit.order_y = order.x, order.y


@kernel
def _served_by(game: Record, owner: int, slot: int) -> int:
    """The building whose harvester counts cover the resource in this slot, or NOBODY."""
    resource = game.bodies[slot]
    if slot >= game.neutral_slots:
        return slot
    hall = resource.town_hall[owner]
    return hall if hall != NOBODY and between(game.bodies[hall], resource) <= BASE_RADIUS else NOBODY


@kernel
def _count_harvesters(game: Record, owner: int, observation: Record) -> None:
    """`crowd.slots` holds each own slot's place in the observation, or NOBODY."""
    places, units = game.crowd.slots, observation.units
    for slot in range(game.used_slots):
        body = game.bodies[slot]
        kind = UNIT_RULES[body.type].kind
        if not body.alive:
            continue
        if kind == Kind.MINERAL:
            hall = _served_by(game, owner, slot)
            if hall != NOBODY and places[hall] != NOBODY:
                units[places[hall]].ideal_harvesters += WORKERS_PER_MINERAL
        elif body.owner == owner and verb_of(body) == Verb.GATHER:
            building = _served_by(game, owner, slot_of(body.orders[0].target_tag))
            if building != NOBODY and places[building] != NOBODY:
                units[places[building]].assigned_harvesters += 1
        elif kind == Kind.GAS and places[slot] != NOBODY and body.finished and source_of(game, body).contents:
            units[places[slot]].ideal_harvesters = WORKERS_PER_GEYSER


@kernel
def _list(game: Record, owner: int, body: Record, observation: Record) -> None:
    observation.units[observation.unit_count] = _BLANK[0]
    unit = observation.units[observation.unit_count]
    observation.unit_count += 1
    unit.tag, unit.type, unit.x, unit.y = body.tag, body.type, body.x, body.y
    if body.owner == owner:
        unit.alliance = Alliance.SELF.value
        _describe_orders(game, body, unit)
    else:
        unit.alliance = Alliance.NEUTRAL.value if body.owner == NEUTRAL else Alliance.ENEMY.value
    if body.seen_by >> owner & 1:
        _describe_visible(game, body, unit)
    else:
        unit.display, unit.build_progress = Display.SNAPSHOT.value, body.remembered_progress[owner]


@kernel
def observe(game: Record, owner: int, observation: Record) -> None:
    """Own units come first, then enemies, then resources, which are the first to go if there is no room."""
    side = game.sides[owner]
    observation.loop, observation.player, observation.unit_count = game.loop, side.player, 0
    bitmap.copy(side.visible, observation.visible, game.map.height)
    bitmap.copy(side.explored, observation.explored, game.map.height)
    game.crowd.slots[: game.used_slots] = NOBODY
    for listed in (owner, 1 - owner, NEUTRAL):
        for slot in (
            range(game.neutral_slots) if listed == NEUTRAL else range(game.neutral_slots, game.used_slots)
        ):
            body = game.bodies[slot]
            is_known = (body.seen_by | body.remembered_by) >> owner & 1 and not body.indoors
            if body.owner == listed and is_known and observation.unit_count < MAX_UNITS:
                if listed == owner:
                    game.crowd.slots[slot] = observation.unit_count
                _list(game, owner, body, observation)
    _count_harvesters(game, owner, observation)
