"""Recorded output of the real game, through the whole agent and back to the protocol."""

import gzip

import numpy as np
import pytest
import torch

from alphastar.game import bitmap
from alphastar.game.commands import to_commands
from alphastar.game.controller import SEAT
from alphastar.game.masks import ALL_FUNCTIONS
from alphastar.game.observation import MAX_UNITS, OBSERVATION, Alliance, Display
from alphastar.game.rules import Target
from alphastar.game.vocabulary import BUFFS, FUNCTIONS, RACES, UNITS
from alphastar.model.config import ModelConfig
from alphastar.model.features import featurise
from alphastar.model.network import Network
from alphastar.protocol import messages
from alphastar.protocol.grids import read_image
from alphastar.sc2.actions import to_messages
from alphastar.sc2.ids import Ids
from alphastar.sc2.observations import Observer

LADDER_MAPS = [
    f"maps/{name}"
    for name in (
        *("AcropolisLE", "CactusValleyLE", "CyberForestLE", "KairosJunctionLE"),
        *("KingsCoveLE", "NewRepugnancyLE", "ThunderbirdLE", "Triton"),
    )
]
ALL_UNITS = ["all_units/Equilibrium513AIE", "all_units/PylonAIE_v4"]
MIDGAME = "midgame/protoss_loop849"


def parse(kind, path):
    return getattr(messages(), kind).FromString(gzip.decompress(path.read_bytes()))


def open_ground(size):
    """The midgame capture comes with no game info."""
    info = messages().ResponseGameInfo()
    start = info.start_raw
    start.map_size.CopyFrom(size)
    start.playable_area.p1.x, start.playable_area.p1.y = size.x, size.y
    for image, bits in ((start.pathing_grid, 1), (start.placement_grid, 1), (start.terrain_height, 8)):
        image.size.CopyFrom(size)
        image.bits_per_pixel, image.data = bits, b"\xff" * (size.x * size.y * bits // 8)
    return info


class Capture:
    def __init__(self, shared_data, name):
        folder = shared_data / "protocol"
        self.message = parse("ResponseObservation", folder / f"{name}.observation.pb.gz").observation
        self.data = parse(
            "ResponseData", folder / (f"{name}.data.pb.gz" if name in ALL_UNITS else "data_4.10.pb.gz")
        )
        if name == MIDGAME:
            self.info = open_ground(self.message.raw_data.map_state.visibility.size)
        else:
            self.info = parse("ResponseGameInfo", folder / f"{name}.game_info.pb.gz")
        self.read()

    def read(self):
        self.ids, self.observations = Ids(self.data), np.zeros(1, OBSERVATION)
        self.observation = self.observations[0]
        Observer(self.info, self.ids, self.observation).read(self.message)
        self.units = self.observation["units"][: self.observation["unit_count"]]

    def features(self, copies=1, config=None):
        sides = np.zeros(copies, np.int64)
        return featurise(self.observations, np.zeros(1, SEAT), sides, ALL_FUNCTIONS, config or ModelConfig())

    def legal_functions(self):
        return {FUNCTIONS.names[index] for index in np.flatnonzero(self.features().frames["legal"][0])}


@pytest.mark.parametrize("pointer", ["recurrent", "one_pass"])
@pytest.mark.parametrize("name", [*LADDER_MAPS, *ALL_UNITS, MIDGAME])
def test_every_capture_comes_out_of_the_network_as_a_well_formed_raw_action(shared_data, name, pointer):
    capture, config, copies = Capture(shared_data, name), ModelConfig(pointer=pointer), 48
    torch.manual_seed(0)
    network = Network(config)
    with torch.no_grad():
        lengths, state = np.ones(copies, int), network.core.initial_state(copies)
        actions = network(
            capture.features(copies, config), lengths, state, torch.Generator().manual_seed(1)
        ).actions
    commands = to_commands(capture.observations, np.zeros(copies, np.int64), actions)
    sent = [
        messages().Action.FromString(one.SerializeToString())
        for command in commands
        for one in to_messages(command)
    ]

    listed = capture.message.raw_data.units
    own = {unit.tag for unit in listed if unit.alliance == Alliance.SELF}
    area, kinds = capture.info.start_raw.playable_area, messages("data").AbilityData
    abilities = {ability.ability_id: ability for ability in capture.data.abilities}
    assert len(sent) > copies // 2
    for raw in (action.action_raw for action in sent):
        kind = raw.WhichOneof("action")
        if kind == "camera_move":
            point = raw.camera_move.center_world_space
            assert area.p0.x <= point.x <= area.p1.x and area.p0.y <= point.y <= area.p1.y
            continue
        command = getattr(raw, kind)
        assert command.ability_id in abilities
        assert command.unit_tags and len(set(command.unit_tags)) == len(command.unit_tags)
        assert set(command.unit_tags) <= own
        if kind == "unit_command" and command.HasField("target_unit_tag"):
            assert command.target_unit_tag in {unit.tag for unit in listed}
        elif kind == "unit_command" and command.HasField("target_world_space_pos"):
            point = command.target_world_space_pos
            assert area.p0.x <= point.x <= area.p1.x and area.p0.y <= point.y <= area.p1.y
        elif kind == "unit_command":
            assert abilities[command.ability_id].target not in (kinds.Point, kinds.Unit, kinds.PointOrUnit)


@pytest.mark.parametrize("name", LADDER_MAPS)
def test_a_first_observation_reads_as_a_terran_start(shared_data, name):
    capture = Capture(shared_data, name)
    observation, game_map = capture.observation, capture.observation["map"]
    own = [UNITS.names[index] for index in capture.units["type"][capture.units["alliance"] == Alliance.SELF]]
    assert sorted(own) == ["CommandCenter"] + ["SCV"] * 12
    assert RACES[observation["player"]["race"]] == "Terran" and observation["player"]["minerals"] == 50
    bases = game_map["bases"][: game_map["base_count"]].tolist()
    assert game_map["start"].tolist() in bases and game_map["enemy_start"].tolist() in bases
    visible = bitmap.unpack(observation["visible"], game_map["width"], game_map["height"])
    (x, y), (enemy_x, enemy_y) = game_map["start"].astype(int), game_map["enemy_start"].astype(int)
    assert visible[y, x] and not visible[enemy_y, enemy_x]
    legal = capture.legal_functions()
    assert {"Train_SCV_quick", "Harvest_Gather_unit", "Attack_pt"} <= legal
    assert not {"Build_SupplyDepot_pt", "Train_Marine_quick", "Train_Probe_quick"} & legal


def test_the_midgame_capture_keeps_its_orders_buffs_and_orientation(shared_data):
    capture = Capture(shared_data, MIDGAME)
    (nexus,) = capture.units[capture.units["type"] == UNITS["Nexus"]]
    assert [FUNCTIONS.names[order] for order in nexus["orders"][: nexus["order_count"]]] == [
        "Train_Probe_quick"
    ] * 2
    assert BUFFS.names[nexus["buffs"][0]] == "ChronoBoostEnergyCost"
    probe_orders = {
        FUNCTIONS.names[order]
        for order in capture.units["orders"][capture.units["type"] == UNITS["Probe"], 0]
    }
    assert probe_orders == {"Harvest_Gather_unit", "Harvest_Return_quick", "Move_pt"}
    assert bitmap.unpack(capture.observation["visible"], 184, 184)[int(nexus["y"]), int(nexus["x"])]
    # The person's own command in this capture was a chrono boost, which has just taken the energy.
    boost = FUNCTIONS.names[capture.ids.function(3755, Target.UNIT)]
    assert boost not in capture.legal_functions()
    capture.units["energy"][capture.units["type"] == UNITS["Nexus"]] += 50
    assert boost in capture.legal_functions()


@pytest.mark.parametrize("name", ALL_UNITS)
def test_later_builds_resolve_by_name(shared_data, name):
    capture = Capture(shared_data, name)
    names = {unit.unit_id: unit.name for unit in capture.data.units}
    expected = {unit.tag: names[unit.unit_type] for unit in capture.message.raw_data.units}
    for unit in capture.units[~capture.units["in_cargo"]]:
        wanted = expected[unit["tag"]]
        assert UNITS.names[unit["type"]] == (wanted if wanted in UNITS else "Unknown")
    assert len(set(capture.units["type"][capture.units["alliance"] == Alliance.SELF])) > 50
    assert (
        capture.ids.units[next(key for key, value in names.items() if value == "AssimilatorRich")]
        == UNITS["AssimilatorRich"]
    )


def test_a_later_builds_specific_ability_goes_by_its_own_remapping(shared_data):
    ids = Capture(shared_data, ALL_UNITS[1]).ids
    assert FUNCTIONS.names[ids.function(3847, Target.NONE)] == "BurrowDown_quick"


def test_an_old_builds_terrain_reads_as_a_new_ones(shared_data):
    capture = Capture(shared_data, "maps/KairosJunctionLE")
    new, start = capture.observation["map"].copy(), capture.info.start_raw
    heights = (read_image(start.terrain_height) - 127.0) / 8
    for image, pixels in (
        (start.pathing_grid, 255 * (1 - read_image(start.pathing_grid))),
        (start.placement_grid, 255 * read_image(start.placement_grid)),
        (start.terrain_height, np.rint((heights + 100) * 255 / 200)),
    ):
        image.bits_per_pixel, image.data = 8, pixels[::-1].astype(np.uint8).tobytes()
    capture.read()
    old = capture.observation["map"]
    assert all(np.array_equal(old[name], new[name]) for name in ("pathable", "buildable", "bases"))
    assert np.abs(old["elevation"].astype(int) - new["elevation"]).max() <= 4


def add_enemies(capture, **places):
    for tag, (name, (x, y)) in enumerate(places.items(), 1):
        unit_type, is_flying = int(UNITS.rows[UNITS[name]]["id"]), name == "Mutalisk"
        capture.message.raw_data.units.add(
            tag=tag, unit_type=unit_type, alliance="Enemy", pos={"x": x, "y": y}, is_flying=is_flying
        )
    capture.read()


def test_a_random_opponents_race_is_unknown_until_it_is_seen_even_in_a_replay(shared_data):
    capture = Capture(shared_data, LADDER_MAPS[0])
    assert RACES[capture.observation["player"]["enemy_race"]] == "Zerg"
    opponent = capture.info.player_info[1]
    opponent.race_requested, opponent.race_actual = 4, RACES.index("Zerg")
    capture.info.player_info.add(player_id=3, type="Observer", race_requested="Protoss")
    capture.read()
    assert RACES[capture.observation["player"]["enemy_race"]] == "Unknown"
    add_enemies(capture, Drone=capture.observation["map"]["start"])
    assert RACES[capture.observation["player"]["enemy_race"]] == "Zerg"


def test_a_ground_unit_that_shoots_from_the_fog_is_not_in_sight(shared_data):
    capture = Capture(shared_data, LADDER_MAPS[0])
    home, away = capture.observation["map"]["start"], capture.observation["map"]["enemy_start"]
    add_enemies(capture, Zergling=home, Roach=away, Mutalisk=away)
    displays = capture.units["display"][capture.units["alliance"] == Alliance.ENEMY]
    assert displays.tolist() == [Display.VISIBLE, Display.SNAPSHOT, Display.VISIBLE]


def test_unknown_ids_take_their_slot_and_are_counted(shared_data):
    capture = Capture(shared_data, MIDGAME)
    stranger = next(unit for unit in capture.message.raw_data.units if unit.orders)
    stranger.unit_type, stranger.orders[0].ability_id = 60_000, 60_001
    capture.read()
    (unit,) = capture.units[capture.units["tag"] == stranger.tag]
    assert (UNITS.names[unit["type"]], FUNCTIONS.names[unit["orders"][0]]) == ("Unknown", "unknown")
    assert capture.ids.unknown["unit", 60_000] == capture.ids.unknown["ability", 60_001] == 1


def test_past_the_unit_cap_neutrals_go_first(shared_data):
    capture = Capture(shared_data, LADDER_MAPS[0])
    units = capture.message.raw_data.units
    worker = next(unit for unit in units if unit.orders)
    for tag in range(1, 451):
        units.add().CopyFrom(worker)
        units[-1].tag, units[-1].alliance, units[-1].display_type = tag, Alliance.ENEMY, Display.VISIBLE
    capture.read()
    counts = np.bincount(capture.units["alliance"])
    assert (len(capture.units), counts[Alliance.SELF], counts[Alliance.ENEMY]) == (MAX_UNITS, 13, 450)
