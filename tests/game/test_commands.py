import numpy as np
import pytest

from alphastar.game.action import ACTION, Result
from alphastar.game.commands import to_actions, to_commands
from alphastar.game.vocabulary import FUNCTIONS, NO_OP
from tests.helpers import Scene, command, position

FIRST = np.array([0])


@pytest.fixture
def scene():
    scene = Scene()
    scene.fund(5000)
    return scene


def aimed(scene, function, at):
    """The command that comes of a worker being aimed at a point."""
    actions = np.zeros(1, ACTION)
    actions["function"], actions["count"], actions["x"], actions["y"] = FUNCTIONS[function], 1, *at
    actions["selected"][0, 0] = scene.units()["tag"].tolist().index(scene.own("Probe")[-1]["tag"])
    return to_commands(scene.sim.observations, FIRST, actions)


def test_commands_survive_a_round_trip_through_actions(scene):
    probes, patch = scene.own("Probe")["tag"], scene.nearest("MineralField", scene.away)["tag"]
    commands = np.concatenate(
        [
            command("Attack_pt", probes[::-2], at=(30.25, 41.5), queued=True),
            command("Harvest_Gather_unit", probes[3], target=patch),
            command("Train_Probe_quick", scene.own("Nexus")["tag"], repeat=3),
            command("Build_Pylon_pt", probes[0], at=scene.field()),
        ]
    )
    observations, sides = scene.sim.observations, np.zeros(4, np.int64)
    assert (to_commands(observations, sides, to_actions(observations, sides, commands)) == commands).all()


def test_units_out_of_view_drop_out_of_an_action(scene):
    probe, hidden = scene.own("Probe")[0]["tag"], scene.own("Probe", side=1)[0]["tag"]
    commands = np.concatenate(
        [
            command("Stop_quick", [hidden, probe]),
            command("Stop_quick", hidden),
            command("Attack_unit", probe, target=hidden),
        ]
    )
    actions = to_actions(scene.sim.observations, np.zeros(3, np.int64), commands)
    assert actions[["function", "count"]].tolist() == [(FUNCTIONS["Stop_quick"], 1), (NO_OP, 0), (NO_OP, 0)]


def test_a_point_off_the_map_is_brought_inside(scene):
    assert position(aimed(scene, "Move_pt", (-20, 500))[0]).tolist() == [2.5, 109.5]


def test_an_open_site_moves_only_onto_the_grid(scene):
    field = scene.field()
    assert (position(aimed(scene, "Build_Pylon_pt", field + 0.3)[0]) == field).all()


def test_a_town_hall_snaps_to_the_nearest_free_base(scene):
    natural = scene.map["bases"][1]
    assert (position(aimed(scene, "Build_Nexus_pt", natural + 5)[0]) == natural).all()


def test_a_building_with_no_power_near_is_a_no_op(scene):
    assert aimed(scene, "Build_Gateway_pt", scene.field())["function"] == NO_OP


def test_a_building_snaps_into_power_and_leaves_a_way_round(scene):
    field = scene.field()
    scene.put("Pylon", field)
    for aim in (field, field + 9):
        offset = position(aimed(scene.settle(), "Build_Gateway_pt", aim)[0]) - field
        assert np.linalg.norm(offset) <= 6.5 and np.abs(offset).max() >= 3.5


def test_a_site_that_a_worker_is_walking_to_is_taken(scene):
    field = scene.field()
    scene.order("Build_Pylon_pt", scene.own("Probe")[0]["tag"], at=field)
    assert np.abs(position(aimed(scene.settle(), "Build_Pylon_pt", field)[0]) - field).max() == 3


def test_a_building_aimed_at_the_mineral_line_does_not_slow_mining(scene):
    undisturbed = Scene().run(2000).player()["collected_minerals"]
    lane = (scene.home + position(scene.nearest("MineralField", scene.home))) / 2
    scene.put("Pylon", position(aimed(scene, "Build_Pylon_pt", lane)[0]))
    assert scene.run(2000).player()["collected_minerals"] == undisturbed


def test_the_engine_accepts_every_snapped_site(scene):
    for aim in np.random.default_rng(0).uniform(0, 112, (200, 2)):
        for function in ("Build_Pylon_pt", "Build_Nexus_pt"):
            scene.fund(400)
            assert scene.sim.issue(FIRST, aimed(scene, function, aim))[0] == Result.SUCCESS
