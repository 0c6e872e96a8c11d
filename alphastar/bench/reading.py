"""How long the real game's observation takes to become arrays."""

import numpy as np

from alphastar.bench.timing import median_rate
from alphastar.game.observation import NOT_CLOAKED, OBSERVATION, Alliance, Display
from alphastar.game.vocabulary import BUFFS, FUNCTIONS, UNITS, UPGRADES, Table
from alphastar.protocol import Message, messages
from alphastar.sc2.ids import ABILITIES, Ids
from alphastar.sc2.observations import Observer

_WIDTH, _HEIGHT = 176, 184  # As a ladder map's.
_CENSUS = (
    (Alliance.SELF, "Probe", 70),
    (Alliance.SELF, "Stalker", 60),
    (Alliance.SELF, "Gateway", 20),
    (Alliance.ENEMY, "Marine", 50),
    (Alliance.NEUTRAL, "MineralField", 100),
)


def _game_id(table: Table, name: str) -> int:
    return int(table.rows[table[name]]["id"])


def _fill_image(image: Message, bits: int, byte: int) -> None:
    image.size.x, image.size.y, image.bits_per_pixel = _WIDTH, _HEIGHT, bits
    image.data = bytes([byte]) * (_WIDTH * _HEIGHT * bits // 8)


def _game_info() -> Message:
    info = messages().ResponseGameInfo(
        player_info=[{"player_id": 1, "race_actual": "Protoss"}, {"player_id": 2, "race_requested": "Terran"}]
    )
    start = info.start_raw
    start.map_size.x = start.playable_area.p1.x = _WIDTH
    start.map_size.y = start.playable_area.p1.y = _HEIGHT
    for image, bits in ((start.pathing_grid, 1), (start.placement_grid, 1), (start.terrain_height, 8)):
        _fill_image(image, bits, 0xFF)
    return info


def _add_unit(raw: Message, alliance: Alliance, name: str) -> None:
    """With the fields that the real game sets, whether or not we read them."""
    index = len(raw.units)
    point = {"x": 10.5 + index % 20 * 8, "y": 10.5 + index // 20 * 11, "z": 12}
    unit = raw.units.add(tag=(1 << 32) + (index << 18), unit_type=_game_id(UNITS, name), pos=point)
    unit.alliance, unit.owner, unit.display_type, unit.cloak = alliance, 1, Display.VISIBLE, NOT_CLOAKED
    unit.facing = unit.radius = unit.build_progress = unit.detect_range = unit.radar_range = 1
    unit.health = unit.health_max = unit.shield = unit.shield_max = unit.energy = unit.energy_max = 80
    unit.is_selected = unit.is_on_screen = unit.is_blip = unit.is_powered = unit.is_active = False
    unit.is_flying = unit.is_burrowed = unit.is_hallucination = False
    unit.attack_upgrade_level = unit.armor_upgrade_level = unit.shield_upgrade_level = 1
    unit.buff_duration_remain = unit.buff_duration_max = unit.weapon_cooldown = 0
    if alliance == Alliance.NEUTRAL:
        unit.mineral_contents = 1500
    elif name == "Probe":
        unit.orders.add(ability_id=ABILITIES[FUNCTIONS["Harvest_Gather_unit"]], target_unit_tag=unit.tag + 1)
        unit.buff_ids.append(_game_id(BUFFS, "CarryMineralFieldMinerals"))
    elif alliance == Alliance.SELF:
        for _ in range(2):
            unit.orders.add(ability_id=ABILITIES[FUNCTIONS["Attack_pt"]], target_world_space_pos=point)


def _serialized_response() -> bytes:
    response = messages().Response()
    observation = response.observation.observation
    observation.game_loop, observation.player_common.player_id = 13_000, 1
    raw = observation.raw_data
    raw.player.upgrade_ids.append(_game_id(UPGRADES, "WarpGateResearch"))
    _fill_image(raw.map_state.visibility, 8, 2)
    _fill_image(raw.map_state.creep, 1, 0)
    for alliance, name, count in _CENSUS:
        for _ in range(count):
            _add_unit(raw, alliance, name)
    return response.SerializeToString()


def measure() -> dict[str, float]:
    """Parsing and reading an observation of 300 units, of which 150 are our own and have orders."""
    serialized, observer = _serialized_response(), Observer(_game_info(), Ids(), np.zeros(1, OBSERVATION)[0])

    def read() -> int:
        observer.read(messages().Response.FromString(serialized).observation.observation)
        return 1

    return {"sc2_observation_ms": 1000 / median_rate(read)}
