"""The real game's observations as Observations."""

import numpy as np
from jaxtyping import Bool

from alphastar.game import bitmap
from alphastar.game.jit import Record
from alphastar.game.observation import MAX_EFFECTS, MAX_UNITS, Alliance, Display
from alphastar.game.rules import QUEUE_LENGTH, UNIT_RULES, Kind
from alphastar.game.vocabulary import BUFFS, RACES, UNITS
from alphastar.protocol import Message, messages
from alphastar.protocol.grids import read_image
from alphastar.sc2.ids import Ids
from alphastar.sc2.maps import read_terrain, survey_bases
from alphastar.sc2.wire import read_units

_FOGGED, _VISIBLE = 1, 2
_FRINGE_TILES = (
    2  # A unit so near to a visible tile may be truly seen, or have walked since vision was updated.
)
_UNIT_RACES = np.array([RACES.index(row["race"] or "Unknown") for row in UNITS.rows])
_IS_HIDDEN_BY_CLIFFS = np.isin(UNIT_RULES["kind"], (Kind.WORKER, Kind.ARMY)) & ~UNIT_RULES["is_tall"]
_SUPPLY_HALVES = UNIT_RULES["supply"] % 1 * (UNIT_RULES["kind"] == Kind.ARMY)
_REVELATION = BUFFS["OracleRevelation"]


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
        self._add_half_supply()
        self._read_effects(message.raw_data.effects)
        self._mark_unseen(self._read_planes(message.raw_data.map_state))
        if self._is_first:
            self._read_races(message.player_common.player_id)
            survey_bases(self._game_info, self._observation)
            self._is_first = False
        if not self._observation["player"]["enemy_race"]:
            self._spot_enemy_race()

    @property
    def _units(self) -> np.ndarray:
        return self._observation["units"][: self._observation["unit_count"]]

    def _read_races(self, player_id: int) -> None:
        """A replay also gives the opponent's actual race, which a player does not know of Random."""
        player = self._observation["player"]
        for other in self._game_info.player_info:
            if other.player_id == player_id:
                player["race"] = (other.race_actual or other.race_requested) % len(RACES)
            elif other.type != messages().Observer:
                player["enemy_race"] = other.race_requested % len(RACES)  # Random becomes Unknown.

    def _spot_enemy_race(self) -> None:
        types = self._units["type"][self._units["alliance"] == Alliance.ENEMY]
        self._observation["player"]["enemy_race"] = _UNIT_RACES[types].max(initial=0)

    def _mark_unseen(self, visible: Bool[np.ndarray, "H W"]) -> None:
        """Before 5.0.4, a unit that shoots from unseen high ground is called Visible."""
        units = self._units
        is_suspect = (units["alliance"] == Alliance.ENEMY) & (units["display"] == Display.VISIBLE)
        is_suspect &= _IS_HIDDEN_BY_CLIFFS[units["type"]] & ~units["is_flying"]
        is_suspect &= (units["buffs"] != _REVELATION).all(1)
        columns, rows = units["x"].astype(int), units["y"].astype(int)
        for index in np.flatnonzero(is_suspect & ~visible[rows, columns]).tolist():
            around = (
                slice(max(at[index] - _FRINGE_TILES, 0), at[index] + _FRINGE_TILES + 1)
                for at in (rows, columns)
            )
            if not visible[tuple(around)].any():
                units["display"][index] = Display.SNAPSHOT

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
        player["upgrades"] = 0
        player["upgrades"][
            [self._ids.upgrades[upgrade] for upgrade in message.raw_data.player.upgrade_ids]
        ] = 1

    def _add_half_supply(self) -> None:
        """The game rounds down what an odd number of Zerglings and Banelings take."""
        units, player = self._units, self._observation["player"]
        half = _SUPPLY_HALVES[units["type"][units["alliance"] == Alliance.SELF]].sum() % 1
        player["supply_used"] += half
        player["supply_army"] += half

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
        # Own units go by tag, so that a passenger keeps its place among them.
        kept = np.lexsort((units["tag"] * (units["alliance"] == Alliance.SELF), _rank(units)))[:MAX_UNITS]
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

    def _read_planes(self, state: Message) -> Bool[np.ndarray, "H W"]:
        """Returns the visible tiles."""
        visibility, creep = read_image(state.visibility), read_image(state.creep) > 0
        if state.creep.bits_per_pixel == 8:  # Builds before 4.9, whose grids are upside down.
            visibility, creep = visibility[::-1], creep[::-1]
        visible = visibility == _VISIBLE
        self._observation["visible"] = bitmap.pack(visible)
        self._observation["explored"] = bitmap.pack(visible | (visibility == _FOGGED))
        self._observation["creep"] = bitmap.pack(creep)
        return visible
