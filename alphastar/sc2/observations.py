"""The real game's observations as Observations."""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.jit import Record
from alphastar.game.observation import MAX_EFFECTS, MAX_UNITS, Alliance
from alphastar.game.rules import QUEUE_LENGTH, UNIT_RULES, Kind
from alphastar.game.vocabulary import RACES
from alphastar.sc2.ids import Ids, Message
from alphastar.sc2.maps import read_image, read_terrain, survey_bases
from alphastar.sc2.wire import read_units

_FOGGED, _VISIBLE = 1, 2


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
        self._read_units(message.raw_data)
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

    def _translate(self, game_ids: np.ndarray, units: np.ndarray) -> None:
        """Fill in the fields that index the vocabulary."""
        ids = self._ids
        units["type"] = [ids.units[unit_type] for unit_type in game_ids["type"].tolist()]
        is_order = np.arange(QUEUE_LENGTH) < units["order_count"][:, None]
        abilities, targets = game_ids["abilities"][is_order], game_ids["targets"][is_order]
        units["orders"][is_order] = list(map(ids.function, abilities.tolist(), targets.tolist()))
        is_buff = game_ids["buffs"] != 0
        units["buffs"][is_buff] = [ids.buffs[buff] for buff in game_ids["buffs"][is_buff].tolist()]
        hosts = np.flatnonzero(game_ids["add_on_tag"])
        is_add_on = game_ids["add_on_tag"][hosts, None] == units["tag"]
        units["add_on_type"][hosts] = (units["type"] * is_add_on).max(1, initial=0)

    def _read_units(self, raw_data: Message) -> None:
        units, game_ids = read_units(raw_data)
        self._translate(game_ids, units)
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
