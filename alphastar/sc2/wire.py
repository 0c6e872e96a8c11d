"""The units of an observation, read straight from protobuf's wire format.

Python takes over a millisecond to fetch the fields of 300 units from parsed messages. Serializing them
again and reading the bytes in a kernel is several times faster.
"""

from collections import namedtuple
from typing import Any

import numpy as np
from jaxtyping import Int, UInt8

from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.game.observation import MAX_UNITS, NOT_CLOAKED, UNIT
from alphastar.game.rules import QUEUE_LENGTH, Target
from alphastar.protocol import Message, messages

Bytes = UInt8[np.ndarray, " L"]
Fields = Int[np.ndarray, " K"]

_VARINT, _FIXED_64, _LENGTH_DELIMITED = 0, 1, 2
_MOST_CONTENTS = np.iinfo(UNIT["contents"]).max
_MOST_BUFFS = UNIT["buffs"].shape[0]

GAME_IDS = np.dtype(
    [
        ("type", "i8"),
        ("add_on_tag", "i8"),
        ("abilities", "i8", (QUEUE_LENGTH,)),
        ("targets", "i8", (QUEUE_LENGTH,)),
        ("buffs", "i8", (_MOST_BUFFS,)),
    ]
)
"""What a UNIT holds as indices into the vocabulary, still in the game's own ids."""


def _field_numbers(stem: str, name: str) -> Any:
    """As a named tuple, which a kernel can read."""
    numbers = {field.name: field.number for field in getattr(messages(stem), name).DESCRIPTOR.fields}
    return namedtuple(name, numbers)(**numbers)


_RAW, _UNIT = _field_numbers("raw", "ObservationRaw"), _field_numbers("raw", "Unit")
_ORDER, _RIDER = _field_numbers("raw", "UnitOrder"), _field_numbers("raw", "PassengerUnit")
_POINT = _field_numbers("common", "Point")
_FIELD_COUNT = max(_UNIT) + 1


@kernel
def _varint(data: Bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] >= 0x80:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | (data[at] & 0x7F) << shift, at + 1


@kernel
def _field(data: Bytes, at: int) -> tuple[int, int, int]:
    """Its number, its value and where it ends. A float's value is its bits, and a message's is its start."""
    key, at = _varint(data, at)
    number, kind = key >> 3, key & 7
    if kind == _VARINT:
        value, end = _varint(data, at)
        return number, value, end
    if kind == _LENGTH_DELIMITED:
        length, start = _varint(data, at)
        return number, start, start + length
    bits = 0
    for place in range(4):
        bits |= data[at + place] * (1 << 8 * place)
    return number, bits, at + (8 if kind == _FIXED_64 else 4)


@kernel
def _float(bits: int) -> float:
    return float(np.uint32(bits).view(np.float32))


@kernel
def _scan(data: Bytes, at: int, end: int, fields: Fields) -> None:
    """A message's values by field number, with 0 for those that are absent."""
    fields[:] = 0
    while at < end:
        number, value, at = _field(data, at)
        if number < len(fields):
            fields[number] = value


@kernel
def _point(data: Bytes, at: int, end: int, wanted: int) -> tuple[float, float]:
    """The Point in field `wanted` of a message, or (0, 0)."""
    x = y = 0.0
    while at < end:
        number, inner, at = _field(data, at)
        while number == wanted and inner < at:
            axis, bits, inner = _field(data, inner)
            x, y = _float(bits) if axis == _POINT.x else x, _float(bits) if axis == _POINT.y else y
        if number == wanted:
            break
    return x, y


@kernel
def _read_vitals(fields: Fields, numbers: Any, unit: Record, ids: Record) -> None:
    """What units and passengers both have, under different field numbers."""
    unit.tag, ids.type = fields[numbers.tag], fields[numbers.unit_type]
    unit.health, unit.health_max = _float(fields[numbers.health]), _float(fields[numbers.health_max])
    unit.shields, unit.shields_max = _float(fields[numbers.shield]), _float(fields[numbers.shield_max])
    unit.energy = _float(fields[numbers.energy])


@kernel
def _read_state(fields: Fields, unit: Record) -> None:
    # These two enums start at 1, which is therefore their default.
    unit.alliance, unit.display = max(fields[_UNIT.alliance], 1), max(fields[_UNIT.display_type], 1)
    unit.cloak, unit.build_progress = fields[_UNIT.cloak], _float(fields[_UNIT.build_progress])
    unit.cooldown = _float(fields[_UNIT.weapon_cooldown])
    unit.contents = min(max(fields[_UNIT.mineral_contents], fields[_UNIT.vespene_contents]), _MOST_CONTENTS)
    unit.assigned_harvesters = fields[_UNIT.assigned_harvesters]
    unit.ideal_harvesters = fields[_UNIT.ideal_harvesters]
    unit.attack_level = fields[_UNIT.attack_upgrade_level]
    unit.armor_level = fields[_UNIT.armor_upgrade_level]
    unit.shield_level = fields[_UNIT.shield_upgrade_level]
    unit.cargo_used, unit.cargo_max = fields[_UNIT.cargo_space_taken], fields[_UNIT.cargo_space_max]
    unit.is_flying, unit.is_burrowed = fields[_UNIT.is_flying], fields[_UNIT.is_burrowed]
    unit.is_powered, unit.is_blip = fields[_UNIT.is_powered], fields[_UNIT.is_blip]
    unit.is_hallucination = fields[_UNIT.is_hallucination]


@kernel
def _read_order(data: Bytes, start: int, end: int, fields: Fields, unit: Record, ids: Record) -> None:
    _scan(data, start, end, fields)
    place, tag = unit.order_count, fields[_ORDER.target_unit_tag]
    target = Target.POINT if fields[_ORDER.target_world_space_pos] else Target.UNIT if tag else Target.NONE
    ids.abilities[place], ids.targets[place] = fields[_ORDER.ability_id], target.value
    unit.order_count += 1
    if place == 0:
        unit.order_target, unit.order_progress = tag, _float(fields[_ORDER.progress])
        unit.order_x, unit.order_y = _point(data, start, end, _ORDER.target_world_space_pos)


@kernel
def _seat(rider: Record, carrier: Record) -> None:
    rider.x, rider.y, rider.in_cargo, rider.build_progress = carrier.x, carrier.y, True, 1
    rider.alliance, rider.display, rider.cloak = carrier.alliance, carrier.display, NOT_CLOAKED


@kernel
def _read_unit(
    data: Bytes,
    at: int,
    end: int,
    fields: Fields,
    units: np.ndarray,
    ids: np.ndarray,
    row: int,
    free_row: int,
) -> int:
    """Fill `row`, and rows from `free_row` on with its passengers. Returns the next free row."""
    unit, own_ids, buff_count = units[row], ids[row], 0
    _scan(data, at, end, fields)
    _read_vitals(fields, _UNIT, unit, own_ids)
    _read_state(fields, unit)
    own_ids.add_on_tag = fields[_UNIT.add_on_tag]
    unit.x, unit.y = _point(data, at, end, _UNIT.pos)
    while at < end:
        number, value, at = _field(data, at)
        if number == _UNIT.orders and unit.order_count < QUEUE_LENGTH:
            _read_order(data, value, at, fields, unit, own_ids)
        elif number == _UNIT.buff_ids and buff_count < _MOST_BUFFS:
            own_ids.buffs[buff_count] = value
            buff_count += 1
        elif number == _UNIT.passengers and free_row < len(units):
            _scan(data, value, at, fields)
            _read_vitals(fields, _RIDER, units[free_row], ids[free_row])
            _seat(units[free_row], unit)
            free_row += 1
    return free_row


@entry_kernel
def _read_units(data: Bytes, listed: int, units: np.ndarray, ids: np.ndarray) -> int:
    fields = np.zeros(_FIELD_COUNT, np.int64)
    at, row, free_row = 0, 0, listed
    while row < listed:
        number, start, at = _field(data, at)
        if number == _RAW.units:
            free_row = _read_unit(data, start, at, fields, units, ids, row, free_row)
            row += 1
    return free_row


def read_units(raw_data: Message) -> tuple[np.ndarray, np.ndarray]:
    """A UNIT and its GAME_IDS for each unit of an `ObservationRaw`, and then for each passenger."""
    listed = len(raw_data.units)
    units, ids = np.zeros(listed + MAX_UNITS, UNIT), np.zeros(listed + MAX_UNITS, GAME_IDS)
    # The bytes are protobuf's own and so well formed, whatever the engine sent.
    count = _read_units(np.frombuffer(raw_data.SerializeToString(), np.uint8), listed, units, ids)
    return units[:count], ids[:count]
