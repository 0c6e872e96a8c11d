"""Writing what one side sees into its Observation, with the real game's gaps."""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.geometry import between
from alphastar.game.jit import Record, kernel
from alphastar.game.observation import (
    CLOAKED,
    CLOAKED_ALLIED,
    CLOAKED_DETECTED,
    MAX_EFFECTS,
    MAX_UNITS,
    NOT_CLOAKED,
    UNIT,
    Alliance,
    Display,
)
from alphastar.game.rules import (
    BASE_RADIUS,
    FUNCTION_RULES,
    PRODUCTS,
    WORKERS_PER_GEYSER,
    WORKERS_PER_MINERAL,
    Kind,
    Target,
)
from alphastar.game.situation import RETURN
from alphastar.game.vocabulary import BUFFS, EFFECTS
from alphastar.sim import stats, traits
from alphastar.sim.figures import rule_of
from alphastar.sim.mining import source_of
from alphastar.sim.order_queue import verb_of
from alphastar.sim.pulses import step_of
from alphastar.sim.roster import ZONE_RADIUS, Verb
from alphastar.sim.state import MAX_STATUSES, NEUTRAL, NOBODY
from alphastar.sim.statuses import status_at
from alphastar.sim.tags import body_of, is_alive, slot_of
from alphastar.sim.vision import BLIP, SHIMMER, build_progress

_RESOURCE_HEALTH = 10_000  # As the real game reports it.
_BLANK = np.zeros(1, UNIT)
_ZONE = EFFECTS["LiberatorTargetMorphPersistent"]
_CARRY_MINERALS = BUFFS["CarryMineralFieldMinerals"]
_CARRY_GAS_BY_RACE = tuple(
    BUFFS[f"CarryHarvestableVespeneGeyserGas{suffix}"] for suffix in ("", "", "Zerg", "Protoss")
)


@kernel
def _describe_buffs(body: Record, unit: Record) -> None:
    count = int(body.carrying > 0)
    if body.carrying:
        unit.buffs[0] = _CARRY_GAS_BY_RACE[rule_of(body).race] if body.carrying_gas else _CARRY_MINERALS
    for place in range(MAX_STATUSES if body.needs_upkeep else 0):
        if status_at(body, place).buff and count < len(unit.buffs):
            unit.buffs[count] = status_at(body, place).buff
            count += 1


@kernel
def _describe_visible(game: Record, body: Record, unit: Record) -> None:
    unit.display, unit.cloak = Display.VISIBLE.value, NOT_CLOAKED
    unit.build_progress, unit.contents = build_progress(body), source_of(game, body).contents
    if body.owner == NEUTRAL:
        unit.health = unit.health_max = _RESOURCE_HEALTH
        return
    unit.health, unit.health_max, unit.energy = body.health, body.health_max, body.energy
    unit.shields, unit.shields_max, unit.is_powered = body.shields, body.shields_max, body.powered
    unit.is_flying, unit.is_burrowed = body.traits & traits.FLYING, body.traits & traits.BURROWED
    unit.attack_level, unit.armor_level = body.stats[stats.ATTACK_LEVEL], body.stats[stats.ARMOR_LEVEL]
    unit.shield_level = body.stats[stats.SHIELD_LEVEL]
    if body.traits & (traits.CLOAKED | traits.BURROWED):
        unit.cloak = CLOAKED_ALLIED if unit.alliance == Alliance.SELF else CLOAKED_DETECTED
    _describe_buffs(body, unit)


@kernel
def _describe_own(game: Record, body: Record, unit: Record) -> None:
    unit.cooldown, unit.order_count = max(body.cooldown, 0), body.order_count
    unit.add_on_type = body.add_on_type
    unit.cargo_used, unit.cargo_max = body.cargo_used, body.stats[stats.CAPACITY]
    unit.is_hallucination = body.traits & traits.HALLUCINATED
    for place in range(body.order_count):
        unit.orders[place] = body.orders[place].function
    order, verb = body.orders[0], verb_of(body)
    if verb == Verb.PRODUCE:
        unit.order_progress = order.progress / PRODUCTS[order.product].loops
    elif verb == Verb.GATHER and body.carrying:
        hall = source_of(game, body_of(game, order.target_tag)).town_hall[body.owner]
        unit.orders[0], unit.order_target = RETURN, 0 if hall == NOBODY else game.bodies[hall].tag
    elif verb != Verb.NONE and order.target_tag:
        unit.order_target = order.target_tag
    elif verb != Verb.NONE and FUNCTION_RULES[order.function].target == Target.POINT:
        unit.order_x, unit.order_y = order.x, order.y


@kernel
def _describe_passenger(carrier: Record, body: Record, unit: Record) -> None:
    """The real game gives only a passenger's vitals."""
    unit.x, unit.y, unit.in_cargo, unit.build_progress = carrier.x, carrier.y, True, 1
    unit.alliance, unit.display, unit.cloak = Alliance.SELF.value, Display.VISIBLE.value, NOT_CLOAKED
    unit.health, unit.health_max, unit.energy = body.health, body.health_max, body.energy
    unit.shields, unit.shields_max = body.shields, body.shields_max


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
        kind = rule_of(body).kind
        if not body.alive:
            continue
        if kind == Kind.MINERAL:
            hall = _served_by(game, owner, slot)
            if hall != NOBODY and places[hall] != NOBODY:
                units[places[hall]].ideal_harvesters += WORKERS_PER_MINERAL
        elif body.owner == owner and kind == Kind.WORKER and verb_of(body) == Verb.GATHER:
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
    if body.carrier_tag and body.owner == owner:
        _describe_passenger(body_of(game, body.carrier_tag), body, unit)
        return
    if body.owner == owner:
        unit.alliance = Alliance.SELF.value
        _describe_own(game, body, unit)
    else:
        unit.alliance = Alliance.NEUTRAL.value if body.owner == NEUTRAL else Alliance.ENEMY.value
    if body.seen_by >> owner & 1:
        _describe_visible(game, body, unit)
    elif body.remembered_by >> owner & 1:
        memory = body.memories[owner]
        unit.display, unit.build_progress = Display.SNAPSHOT.value, memory.progress
        unit.type, unit.x, unit.y = memory.type, memory.x, memory.y
    elif body.glimpsed_by >> owner & SHIMMER:
        unit.display, unit.cloak = Display.HIDDEN.value, CLOAKED
    else:
        unit.display, unit.type, unit.is_blip = Display.HIDDEN.value, 0, True


@kernel
def _list_effect(game: Record, owner: int, source: Record, x: float, y: float, observation: Record) -> Record:
    """The record to fill in. It counts only if the side can see it and there is room."""
    effect = observation.effects[min(observation.effect_count, MAX_EFFECTS - 1)]
    effect.x, effect.y = x, y
    effect.alliance = Alliance.SELF.value if source.owner == owner else Alliance.ENEMY.value
    is_seen = source.owner == owner or bitmap.is_set(game.sides[owner].visible, int(x), int(y))
    observation.effect_count += is_seen and observation.effect_count < MAX_EFFECTS - 1
    return effect


@kernel
def _list_effects(game: Record, owner: int, observation: Record) -> None:
    observation.effect_count = 0
    for index in range(game.pulse_count):
        pulse = game.pulses[index]
        if step_of(pulse).shown:
            effect = _list_effect(game, owner, pulse, pulse.x, pulse.y, observation)
            effect.type, effect.radius = step_of(pulse).shown, pulse.radius
    for slot in range(game.neutral_slots, game.used_slots):
        body = game.bodies[slot]
        if body.alive and body.traits & traits.ZONED:
            effect = _list_effect(game, owner, body, body.anchor_x, body.anchor_y, observation)
            effect.type, effect.radius = _ZONE, ZONE_RADIUS


@kernel
def observe(game: Record, owner: int, observation: Record) -> None:
    """Own units come first, then enemies, then resources, which are the first to go if there is no room."""
    side = game.sides[owner]
    observation.loop, observation.player, observation.unit_count = game.loop, side.player, 0
    bitmap.copy(side.visible, observation.visible, game.map.height)
    bitmap.copy(side.explored, observation.explored, game.map.height)
    if game.has_creep:
        bitmap.copy(side.creep, observation.creep, game.map.height)
    game.crowd.slots[: game.used_slots] = NOBODY
    for listed in (owner, 1 - owner, NEUTRAL):
        for slot in (
            range(game.neutral_slots) if listed == NEUTRAL else range(game.neutral_slots, game.used_slots)
        ):
            body = game.bodies[slot]
            is_known = (body.seen_by | body.remembered_by) >> owner & 1 or body.glimpsed_by >> owner & (
                SHIMMER | BLIP
            )
            is_out = not body.indoors or (listed == owner and is_alive(game, body.carrier_tag))
            if body.owner == listed and is_known and is_out and observation.unit_count < MAX_UNITS:
                if listed == owner:
                    game.crowd.slots[slot] = observation.unit_count
                _list(game, owner, body, observation)
    _count_harvesters(game, owner, observation)
    _list_effects(game, owner, observation)
