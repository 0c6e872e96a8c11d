"""An Observation's units as raw `Unit` messages, with the fields that the real game sets for each kind."""

from types import SimpleNamespace
from typing import TypeAlias

from alphastar.game.jit import Record
from alphastar.game.observation import Alliance, Display
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import BUFFS, UNITS
from alphastar.sc2.ids import Message
from alphastar.server.abilities import specific_ability

NEUTRAL_PLAYER_ID = 16
UNIT_IDS = tuple(int(row["id"]) for row in UNITS.rows)

_BUFF_IDS = tuple(int(row["id"]) for row in BUFFS.rows)
_RADII, _KINDS = UNIT_RULES["radius"].tolist(), UNIT_RULES["kind"].tolist()
_IS_ARMED = (UNIT_RULES["ground"]["attacks"] + UNIT_RULES["air"]["attacks"] > 0).tolist()
_FLYING_HEIGHT = 3.75

Unit: TypeAlias = SimpleNamespace
"""A UNIT as a plain object, whose fields Python reads much faster than a record's."""


def listed_units(observation: Record) -> list[Unit]:
    units = observation["units"][: observation["unit_count"]]
    return [Unit(**dict(zip(units.dtype.names, row, strict=True))) for row in units.tolist()]


def owner_id(alliance: int, side: int) -> int:
    return (
        side + 1
        if alliance == Alliance.SELF
        else 2 - side
        if alliance == Alliance.ENEMY
        else NEUTRAL_PLAYER_ID
    )


class UnitWriter:
    """For one observation. The GAME gives what that leaves out: rallies, and later orders' targets."""

    def __init__(self, game: Record, observation: Record, side: int) -> None:
        self._side, self._player = side, observation["player"]
        self._elevation, self._bodies = observation["map"]["elevation"], game["bodies"][: game["used_slots"]]
        self._slots = {tag: slot for slot, tag in enumerate(self._bodies["tag"].tolist())}

    def write(self, unit: Unit, message: Message) -> None:
        message.tag, message.unit_type, message.radius = unit.tag, UNIT_IDS[unit.type], _RADII[unit.type]
        message.display_type, message.alliance, message.cloak = unit.display, unit.alliance, unit.cloak
        message.owner, message.build_progress = owner_id(unit.alliance, self._side), unit.build_progress
        message.facing, message.is_on_screen = 0, False
        message.is_blip, message.is_powered = unit.is_blip, unit.is_powered
        self.place(message.pos, unit.x, unit.y)
        if unit.display == Display.VISIBLE:
            self._write_visible(unit, message)
        if unit.alliance == Alliance.SELF:
            self._write_own(unit, message)

    def place(self, point: Message, x: float, y: float) -> None:
        point.x, point.y, point.z = x, y, (int(self._elevation[int(y), int(x)]) - 127) / 8

    def _write_visible(self, unit: Unit, message: Message) -> None:
        message.health, message.health_max = unit.health, unit.health_max
        message.shield, message.shield_max = unit.shields, unit.shields_max
        message.energy, message.energy_max = unit.energy, 0
        message.is_flying, message.is_burrowed = unit.is_flying, unit.is_burrowed
        message.is_hallucination, message.is_selected = unit.is_hallucination, False
        message.is_active = unit.order_count > 0
        message.armor_upgrade_level, message.shield_upgrade_level = unit.armor_level, unit.shield_level
        message.buff_ids.extend(_BUFF_IDS[buff] for buff in unit.buffs.tolist() if buff)
        if unit.is_flying:
            message.pos.z += _FLYING_HEIGHT
        if _IS_ARMED[unit.type]:
            message.attack_upgrade_level = unit.attack_level
        if _KINDS[unit.type] == Kind.MINERAL:
            message.mineral_contents = unit.contents
        elif _KINDS[unit.type] in (Kind.GEYSER, Kind.GAS):
            message.vespene_contents = unit.contents

    def _write_own(self, unit: Unit, message: Message) -> None:
        message.assigned_harvesters, message.ideal_harvesters = (
            unit.assigned_harvesters,
            unit.ideal_harvesters,
        )
        if _IS_ARMED[unit.type]:
            message.weapon_cooldown = unit.cooldown
        body = self._bodies[self._slots[unit.tag]]
        if unit.order_count:
            first = (unit.order_target, unit.order_x, unit.order_y, unit.order_progress)
            self._add_order(message, unit.orders[0], *first)
        for order in body["orders"][1 : unit.order_count]:
            self._add_order(message, order["function"], order["target_tag"], order["x"], order["y"], 0)
        rally = body["rally"]
        if UNIT_RULES["is_structure"][unit.type] and rally["function"]:
            target = message.rally_targets.add(tag=rally["target_tag"] or None)
            target.point.x, target.point.y = rally["x"], rally["y"]

    def _add_order(
        self, message: Message, function: int, tag: int, x: float, y: float, progress: float
    ) -> None:
        order = message.orders.add(ability_id=specific_ability(function, self._player))
        if tag:
            order.target_unit_tag = tag
        elif x or y:
            self.place(order.target_world_space_pos, x, y)
        else:
            order.progress = progress
