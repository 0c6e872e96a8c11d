import numpy as np
import pytest

from alphastar.game.action import Result
from alphastar.game.vocabulary import FUNCTIONS, UPGRADES
from tests.helpers import MINUTE, Scene, gap


def money(scene):
    player = scene.run(1).player()
    return player["minerals"], player["vespene"]


def powered(scene, *names):
    """A pylon in the field, then these buildings round it."""
    field = scene.field()
    offsets = [(4, 0), (-4, 0), (0, 4), (0, -4)][: len(names)]
    tags = [scene.put("Pylon", field)]
    tags += [scene.put(name, field + offset) for name, offset in zip(names, offsets, strict=True)]
    scene.settle()
    return tags


def test_a_game_opens_as_on_the_ladder():
    scene = Scene()
    for side in (0, 1):
        player = scene.player(side)
        assert (player["minerals"], player["supply_used"], player["supply_cap"]) == (50, 12, 15)
        hall = scene.own("Nexus", side)[0]
        assert (hall["assigned_harvesters"], hall["ideal_harvesters"]) == (12, 16)


def test_a_queue_is_paid_at_once_and_made_one_by_one(scene):
    nexus = scene.own("Nexus")["tag"]
    scene.fund(400)
    assert scene.order("Train_Probe_quick", nexus, repeat=4) == Result.SUCCESS
    assert scene.order("Train_Probe_quick", nexus) == Result.SUCCESS
    assert scene.order("Train_Probe_quick", nexus) == Result.QUEUE_IS_FULL
    assert scene.run(136).player()[["minerals", "supply_used"]].item() == (150, 1)
    assert scene.own("Nexus")[0]["order_progress"] == 0.5
    assert scene.run_until(lambda: len(scene.own("Probe")) == 1) == 136
    assert scene.run_until(lambda: len(scene.own("Probe")) == 2) == 272


def test_what_cannot_be_afforded_is_refused_and_costs_nothing(scene):
    _, gateway, _ = powered(scene, "Gateway", "CyberneticsCore")
    scene.fund(124, 50)
    assert scene.order("Train_Stalker_quick", gateway) == Result.NOT_ENOUGH_MINERALS
    scene.fund(125, 49)
    assert scene.order("Train_Stalker_quick", gateway) == Result.NOT_ENOUGH_VESPENE
    assert money(scene) == (125, 49)


def test_cancelling_a_unit_returns_all_its_cost_and_its_supply(scene):
    _, gateway, _ = powered(scene, "Gateway", "CyberneticsCore")
    scene.fund(125, 50)
    scene.order("Train_Stalker_quick", gateway)
    assert money(scene.run(300)) == (0, 0)
    scene.order("Cancel_Last_quick", gateway)
    assert money(scene) == (125, 50)
    assert scene.player()["supply_used"] == 0


def test_a_building_rises_from_a_tenth_of_its_health_in_its_build_time(scene):
    field = scene.field()
    scene.fund(100)
    scene.order("Build_Pylon_pt", scene.put("Probe", field + 3), at=field)
    scene.run_until(lambda: len(scene.own("Pylon")))
    assert scene.own("Pylon")[0]["health"] == pytest.approx(20, abs=2)
    assert scene.run_until(lambda: scene.player()["supply_cap"] == 23) == pytest.approx(400, abs=4)
    assert scene.own("Pylon")[0]["health"] == pytest.approx(200, abs=0.01)


def test_cancelling_a_building_returns_three_quarters_and_frees_its_site(scene):
    field = scene.field()
    probe = scene.put("Probe", field + 3)
    scene.fund(200)
    scene.order("Build_Pylon_pt", probe, at=field)
    assert scene.run(100).order("Build_Pylon_pt", probe, at=field) == Result.CANT_BUILD_LOCATION_INVALID
    scene.order("Cancel_quick", scene.own("Pylon")["tag"])
    assert money(scene) == (175, 0)
    assert scene.order("Build_Pylon_pt", probe, at=field) == Result.SUCCESS


@pytest.mark.parametrize("mishap", ["stopped", "killed", "site taken"])
def test_a_building_that_is_never_begun_is_refunded_in_full(scene, mishap):
    field = scene.field()
    probe = scene.put("Probe", field + 7)
    scene.fund(100)
    scene.order("Build_Pylon_pt", probe, at=field)
    assert money(scene) == (0, 0)
    if mishap == "stopped":
        scene.order("Stop_quick", probe)
    elif mishap == "killed":
        scene.kill(probe)
    else:
        scene.put("Pylon", field, side=1)
    assert money(scene.run(200)) == (100, 0)


def test_a_supply_block_refuses_orders_and_holds_the_queue(scene):
    nexus, field = scene.own("Nexus")["tag"], scene.field()
    for place in range(7):
        scene.put("Zealot", field + place)
    scene.fund(500)
    scene.settle().order("Train_Probe_quick", nexus)
    assert scene.order("Train_Probe_quick", nexus) == Result.NOT_ENOUGH_FOOD
    scene.order("Cancel_Last_quick", nexus)
    pylon = scene.put("Pylon", field - 4)
    scene.settle().order("Train_Probe_quick", nexus, repeat=2)
    scene.kill(pylon)
    assert len(scene.run(MINUTE).own("Probe")) == 1
    scene.put("Pylon", field - 4)
    assert len(scene.run(280).own("Probe")) == 2


def test_power_reaches_six_and_a_half_from_a_pylon_of_ones_own(scene):
    field = scene.field()
    probe = scene.put("Probe", field - 2)
    scene.put("Pylon", field + 3, side=1)
    scene.fund(1000)
    near, far = np.add(field, [(5.5, 0.5), (6.5, 0.5)])
    assert scene.settle().order("Build_Gateway_pt", probe, at=near) == Result.CANT_BUILD_LOCATION_INVALID
    scene.put("Pylon", field)
    assert scene.settle().order("Build_Gateway_pt", probe, at=far) == Result.CANT_BUILD_LOCATION_INVALID
    assert scene.order("Build_Gateway_pt", probe, at=near) == Result.SUCCESS


def test_production_pauses_without_power(scene):
    field = scene.field()
    pylon, gateway = powered(scene, "Gateway")
    scene.fund(200)
    scene.order("Train_Zealot_quick", gateway)
    scene.run(300).kill(pylon)
    paused = scene.run(MINUTE).unit(gateway)
    assert not paused["is_powered"] and paused["order_progress"] == 0.5
    assert scene.order("Train_Zealot_quick", gateway) != Result.SUCCESS
    scene.put("Pylon", field)
    assert len(scene.run(312).own("Zealot")) == 1


def test_tech_counts_only_while_its_building_is_finished_and_standing(scene):
    field = scene.field()
    _, gateway = powered(scene, "Gateway")
    scene.fund(2000, 2000)
    scene.order("Build_CyberneticsCore_pt", scene.put("Probe", field - 6), at=field - 3)
    assert scene.run(700).order("Train_Stalker_quick", gateway) == Result.BUILD_TECH_REQUIREMENTS_NOT_MET
    assert scene.run(200).order("Train_Stalker_quick", gateway) == Result.SUCCESS
    scene.kill(scene.own("CyberneticsCore")[0]["tag"])
    assert scene.settle().order("Train_Stalker_quick", gateway) == Result.BUILD_TECH_REQUIREMENTS_NOT_MET


def test_the_least_busy_of_several_producers_takes_an_order(scene):
    _, *gateways = powered(scene, "Gateway", "Gateway")
    scene.fund(300)
    scene.order("Train_Zealot_quick", gateways, repeat=3)
    assert scene.run(1).own("Gateway")["order_count"].tolist() == [2, 1]


def test_new_units_go_to_the_rally_point(scene):
    point = scene.field() - 6
    _, gateway = powered(scene, "Gateway")
    scene.fund(100)
    scene.order("Rally_Units_pt", gateway, at=point)
    scene.order("Train_Zealot_quick", gateway)
    assert gap(scene.run(800).own("Zealot")[0], point) < 0.5


def test_new_workers_mine_unasked(scene):
    scene.order("Train_Probe_quick", scene.own("Nexus")["tag"])
    assert scene.run(280).own("Probe")[0]["orders"][0] == FUNCTIONS["Harvest_Gather_unit"]
    assert scene.run(200).player()["collected_minerals"] > 0


def test_upgrade_levels_come_in_turn_and_the_second_needs_a_twilight_council(scene):
    research, field = "Research_ProtossGroundWeapons_quick", scene.field()
    _, forge, other_forge = powered(scene, "Forge", "Forge")
    zealot, phoenix = scene.put("Zealot", field + 5), scene.put("Phoenix", field + 5)
    scene.fund(250, 250)
    assert scene.order(research, forge) == Result.SUCCESS
    assert scene.order(research, other_forge) != Result.SUCCESS
    assert not scene.run(2876).player()["upgrades"].any()
    assert scene.run(4).player()["upgrades"][UPGRADES["ProtossGroundWeaponsLevel1"]]
    assert (scene.unit(zealot)["attack_level"], scene.unit(phoenix)["attack_level"]) == (1, 0)
    assert scene.order(research, forge) == Result.BUILD_TECH_REQUIREMENTS_NOT_MET
    scene.put("TwilightCouncil", field - 4)
    assert scene.settle().order(research, forge) == Result.SUCCESS
    assert money(scene) == (0, 0)


def test_a_town_hall_keeps_its_distance_from_resources(scene):
    probe, base = scene.put("Probe", scene.field()), scene.map["bases"][1].astype(float)
    towards = (scene.nearest("MineralField", base)[["x", "y"]].item() - base) / 3
    scene.fund(400)
    assert scene.order("Build_Nexus_pt", probe, at=base + towards) == Result.CANT_BUILD_LOCATION_INVALID
    assert scene.order("Build_Nexus_pt", probe, at=base) == Result.SUCCESS
