"""The real game's observations as Observations."""

from operator import attrgetter

import numpy as np

from alphastar.game import bitmap
from alphastar.game.jit import Record
from alphastar.game.observation import MAX_EFFECTS, MAX_UNITS, UNIT, Alliance
from alphastar.game.rules import QUEUE_LENGTH, UNIT_RULES, Kind, Target
from alphastar.game.vocabulary import RACES
from alphastar.sc2.ids import Ids, Message
from alphastar.sc2.maps import read_image, read_terrain, survey_bases

_FOGGED, _VISIBLE = 1, 2
_MOST_CONTENTS = np.iinfo(UNIT["contents"]).max
_ORDER_TARGETS = {None: Target.NONE, "target_world_space_pos": Target.POINT, "target_unit_tag": Target.UNIT}

# Our field, then the protocol's.
_PLAIN_FIELDS = {
    "tag": "tag",
    "x": "pos.x",
    "y": "pos.y",
    "alliance": "alliance",
    "display": "display_type",
    "cloak": "cloak",
    "build_progress": "build_progress",
    "health": "health",
    "health_max": "health_max",
    "shields": "shield",
    "shields_max": "shield_max",
    "energy": "energy",
    "cooldown": "weapon_cooldown",
    "assigned_harvesters": "assigned_harvesters",
    "ideal_harvesters": "ideal_harvesters",
    "attack_level": "attack_upgrade_level",
    "armor_level": "armor_upgrade_level",
    "shield_level": "shield_upgrade_level",
    "cargo_used": "cargo_space_taken",
    "cargo_max": "cargo_space_max",
    "is_flying": "is_flying",
    "is_burrowed": "is_burrowed",
    "is_powered": "is_powered",
    "is_hallucination": "is_hallucination",
    "is_blip": "is_blip",
}
_read_plain_fields = attrgetter(*_PLAIN_FIELDS.values())
_PLAIN = np.dtype([(name, UNIT[name]) for name in _PLAIN_FIELDS])


def _race(player: Message) -> int:
    race = player.race_actual or player.race_requested
    return race if race < len(RACES) else 0  # Random, until it is seen.


def _rank(units: np.ndarray) -> np.ndarray:
    """Own units, then other players', then resources, then scenery: the last are the first to be left out."""
    is_neutral = units["alliance"] == Alliance.NEUTRAL
    is_scenery = is_neutral & (UNIT_RULES["kind"][units["type"]] < Kind.MINERAL)
    return (units["alliance"] != Alliance.SELF).astype(np.int8) + is_neutral + is_scenery


class Observer:
    """Reads one side's observations through one game, into one OBSERVATION record."""

    def __init__(self, game_info: Message, ids: Ids, observation: Record) -> None:
        self._game_info, self._ids, self._observation = game_info, ids, observation
        self._is_first = True
        read_terrain(game_info, observation["map"])

    def read(self, message: Message) -> None:
        """`message` is the `observation` of a `ResponseObservation`."""
        self._observation["loop"] = message.game_loop
        self._read_player(message)
        self._read_units(message.raw_data.units)
        self._read_effects(message.raw_data.effects)
        self._read_planes(message.raw_data.map_state)
        if self._is_first:
            self._is_first = False
            survey_bases(self._game_info, self._observation)

    def _read_player(self, message: Message) -> None:
        player, common, score = (
            self._observation["player"],
            message.player_common,
            message.score.score_details,
        )
        player["minerals"], player["vespene"] = common.minerals, common.vespene
        player["supply_used"], player["supply_cap"] = common.food_used, common.food_cap
        player["supply_army"], player["supply_workers"] = common.food_army, common.food_workers
        player["collected_minerals"], player["collected_vespene"] = (
            score.collected_minerals,
            score.collected_vespene,
        )
        for other in self._game_info.player_info:
            player["race" if other.player_id == common.player_id else "enemy_race"] = _race(other)
        player["upgrades"] = 0
        player["upgrades"][
            [self._ids.upgrades[upgrade] for upgrade in message.raw_data.player.upgrade_ids]
        ] = 1

    def _read_orders(self, orders: Message, unit: Record) -> None:
        unit["order_count"] = min(len(orders), QUEUE_LENGTH)
        for place, order in enumerate(orders[:QUEUE_LENGTH]):
            target = _ORDER_TARGETS[order.WhichOneof("target")]
            unit["orders"][place] = self._ids.function(order.ability_id, target)
        first, point = orders[0], orders[0].target_world_space_pos
        unit["order_target"], unit["order_progress"] = first.target_unit_tag, first.progress
        unit["order_x"], unit["order_y"] = point.x, point.y

    def _passengers(self, message: Message, carrier: Record) -> np.ndarray:
        riders = np.zeros(len(message.passengers), UNIT)
        for name in ("x", "y", "alliance", "display", "cloak"):
            riders[name] = carrier[name]
        riders["in_cargo"], riders["build_progress"] = True, 1
        riders["type"] = [self._ids.units[rider.unit_type] for rider in message.passengers]
        for name in ("tag", "health", "health_max", "shields", "shields_max", "energy"):
            riders[name] = [getattr(rider, _PLAIN_FIELDS[name]) for rider in message.passengers]
        return riders

    def _read_units(self, messages: Message) -> None:
        messages, ids = list(messages), self._ids
        units, riders = np.zeros(len(messages), UNIT), []
        units[list(_PLAIN_FIELDS)] = np.array(list(map(_read_plain_fields, messages)), _PLAIN)
        units["type"] = [ids.units[message.unit_type] for message in messages]
        units["contents"] = [
            min(message.mineral_contents or message.vespene_contents, _MOST_CONTENTS) for message in messages
        ]
        for index in np.flatnonzero(units["alliance"] != Alliance.NEUTRAL).tolist():
            message, unit = messages[index], units[index]
            if message.orders:
                self._read_orders(message.orders, unit)
            for place, buff in enumerate(message.buff_ids[: len(unit["buffs"])]):
                unit["buffs"][place] = ids.buffs[buff]
            if message.add_on_tag:
                unit["add_on_type"] = units["type"][units["tag"] == message.add_on_tag].max(initial=0)
            if message.passengers:
                riders.append(self._passengers(message, unit))
        units = np.concatenate([units, *riders], dtype=UNIT) if riders else units
        kept = np.argsort(_rank(units), kind="stable")[:MAX_UNITS]
        self._observation["unit_count"] = len(kept)
        self._keep_on_map(units.take(kept, out=self._observation["units"][: len(kept)]))

    def _read_effects(self, messages: Message) -> None:
        effects = [
            (point.x, point.y, effect.radius, self._ids.effects[effect.effect_id], effect.alliance)
            for effect in messages
            for point in effect.pos
        ][:MAX_EFFECTS]
        self._observation["effect_count"] = len(effects)
        self._observation["effects"][: len(effects)] = effects
        self._keep_on_map(self._observation["effects"][: len(effects)])

    def _keep_on_map(self, things: np.ndarray) -> None:
        """Kernels index the map by these, unchecked."""
        for axis, extent in (("x", "width"), ("y", "height")):
            things[axis] = things[axis].clip(0, self._observation["map"][extent] - 0.01)

    def _read_planes(self, state: Message) -> None:
        visibility, creep = read_image(state.visibility), read_image(state.creep) > 0
        if state.creep.bits_per_pixel == 8:  # Early 4.x builds, whose grids are upside down.
            visibility, creep = visibility[::-1], creep[::-1]
        self._observation["visible"] = bitmap.pack(visibility == _VISIBLE)
        self._observation["explored"] = bitmap.pack((visibility == _VISIBLE) | (visibility == _FOGGED))
        self._observation["creep"] = bitmap.pack(creep)
