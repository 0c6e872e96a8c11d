"""An Observation's units as raw `Unit` messages, with the fields that the real game sets for each kind."""

from types import SimpleNamespace
from typing import TypeAlias

from alphastar.game.jit import Record
from alphastar.game.observation import Alliance, Display
from alphastar.game.rules import ADD_ON_OFFSET, FUNCTION_RULES, UNIT_RULES, Kind, Target
from alphastar.game.vocabulary import BUFFS, UNITS
from alphastar.protocol import Message, messages
from alphastar.server.abilities import specific_ability
from alphastar.sim.figures import FIGURES

NEUTRAL_PLAYER_ID = 16
UNIT_IDS = tuple(int(row["id"]) for row in UNITS.rows)

_BUFF_IDS = tuple(int(row["id"]) for row in BUFFS.rows)
_RADII, _KINDS, _ENERGIES, _DETECTIONS, _IS_ADD_ON, _IS_STRUCTURE = (
    UNIT_RULES[name].tolist()
    for name in ("radius", "kind", "energy", "detection", "is_add_on", "is_structure")
)
_RADARS = FIGURES["radar"].tolist()
_IS_ARMED = (UNIT_RULES["ground"]["attacks"] + UNIT_RULES["air"]["attacks"] > 0).tolist()
_TAKES_POINT = (FUNCTION_RULES["target"] == Target.POINT).tolist()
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


def _write_vitals(unit: Unit, message: Message) -> None:
    message.health, message.health_max = unit.health, unit.health_max
    message.shield, message.shield_max = unit.shields, unit.shields_max
    message.energy, message.energy_max = unit.energy, _ENERGIES[unit.type]


class UnitWriter:
    """For one side of one game. The GAME gives rallies, carriers and later orders' targets."""

    def __init__(self, game: Record, observation: Record, side: int) -> None:
        self._game, self._side, self._player = game, side, observation["player"]
        self._elevation = observation["map"]["elevation"]
        self._resources: dict[int, tuple[tuple[int, int], Message]] = {}

    def write(self, units: list[Unit], listing: Message) -> None:
        """Add to the `units` of an `ObservationRaw`."""
        bodies = self._game["bodies"][: self._game["used_slots"]]
        slots = {tag: slot for slot, tag in enumerate(bodies["tag"].tolist())}
        add_ons = {(unit.x, unit.y): unit.tag for unit in units if _IS_ADD_ON[unit.type]}
        own: dict[int, Message] = {}
        for unit in units:
            if unit.alliance == Alliance.NEUTRAL:
                listing.append(self._resource(unit))
            elif unit.alliance == Alliance.ENEMY:
                self._write_common(unit, listing.add())
            elif not unit.in_cargo:
                message = own[unit.tag] = listing.add()
                self._write_common(unit, message)
                self._write_own(unit, bodies[slots[unit.tag]], message)
                if unit.add_on_type:
                    message.add_on_tag = add_ons.get(
                        (unit.x + ADD_ON_OFFSET[0], unit.y + ADD_ON_OFFSET[1]), 0
                    )
        for unit in units:
            if unit.in_cargo and (carrier := own.get(int(bodies["carrier_tag"][slots[unit.tag]]))):
                _write_vitals(unit, carrier.passengers.add(tag=unit.tag, unit_type=UNIT_IDS[unit.type]))

    def _resource(self, unit: Unit) -> Message:
        """A ladder map has about 200, and few of them change from one observation to the next."""
        state, message = self._resources.get(unit.tag, (None, None))
        if state != (unit.display, unit.contents):
            message = messages("raw").Unit()
            self._write_common(unit, message)
            self._resources[unit.tag] = (unit.display, unit.contents), message
        return message

    def _place(self, point: Message, x: float, y: float) -> None:
        point.x, point.y, point.z = x, y, (int(self._elevation[int(y), int(x)]) - 127) / 8

    def _write_common(self, unit: Unit, message: Message) -> None:
        message.tag, message.unit_type, message.radius = unit.tag, UNIT_IDS[unit.type], _RADII[unit.type]
        message.display_type, message.alliance, message.cloak = unit.display, unit.alliance, unit.cloak
        message.is_on_screen, message.is_blip = False, unit.is_blip
        self._place(message.pos, unit.x, unit.y)
        if unit.display != Display.SNAPSHOT:
            message.is_flying, message.is_burrowed = unit.is_flying, unit.is_burrowed
        if unit.display != Display.HIDDEN:
            message.owner, message.build_progress = owner_id(unit.alliance, self._side), unit.build_progress
            message.facing, message.is_powered = 0, unit.is_powered
        if unit.display == Display.VISIBLE:
            self._write_visible(unit, message)

    def _write_visible(self, unit: Unit, message: Message) -> None:
        _write_vitals(unit, message)
        message.is_hallucination, message.is_selected = unit.is_hallucination, False
        message.is_active = unit.order_count > 0
        message.armor_upgrade_level, message.shield_upgrade_level = unit.armor_level, unit.shield_level
        message.buff_ids.extend(_BUFF_IDS[buff] for buff in unit.buffs.tolist() if buff)
        if unit.is_flying:
            message.pos.z += _FLYING_HEIGHT
        if _IS_ARMED[unit.type] or unit.attack_level:
            message.attack_upgrade_level = unit.attack_level
        if _DETECTIONS[unit.type]:
            message.detect_range = _DETECTIONS[unit.type]
        if _RADARS[unit.type]:
            message.radar_range = _RADARS[unit.type]
        if _KINDS[unit.type] == Kind.MINERAL:
            message.mineral_contents = unit.contents
        elif _KINDS[unit.type] in (Kind.GEYSER, Kind.GAS):
            message.vespene_contents = unit.contents

    def _write_own(self, unit: Unit, body: Record, message: Message) -> None:
        message.assigned_harvesters = unit.assigned_harvesters
        message.ideal_harvesters = unit.ideal_harvesters
        if _IS_ARMED[unit.type] or unit.cooldown:
            message.weapon_cooldown = unit.cooldown
        if unit.cargo_max:
            message.cargo_space_taken, message.cargo_space_max = unit.cargo_used, unit.cargo_max
        if unit.order_count:
            first = (unit.order_target, unit.order_x, unit.order_y, unit.order_progress)
            self._add_order(message, unit.type, int(unit.orders[0]), *first)
        if unit.order_count > 1:
            for later in body["orders"][["function", "target_tag", "x", "y"]][1 : unit.order_count].tolist():
                self._add_order(message, unit.type, *later)
        for rally in (body["rally"], body["worker_rally"]) if _IS_STRUCTURE[unit.type] else ():
            if rally["function"]:
                target = message.rally_targets.add(tag=rally["target_tag"] or None)
                target.point.x, target.point.y = rally["x"], rally["y"]

    def _add_order(
        self,
        message: Message,
        unit_type: int,
        function: int,
        tag: int,
        x: float,
        y: float,
        progress: float = 0,
    ) -> None:
        order = message.orders.add(ability_id=specific_ability(function, unit_type, self._player))
        if tag:
            order.target_unit_tag = tag
        elif _TAKES_POINT[function]:
            self._place(order.target_world_space_pos, x, y)
        else:
            order.progress = progress
