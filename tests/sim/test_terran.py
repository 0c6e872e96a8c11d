import numpy as np
import pytest

from alphastar.game.action import Result
from alphastar.game.observation import Display
from alphastar.game.vocabulary import UNITS
from tests.helpers import MINUTE, Scene, gap

EAST, NORTH = np.eye(2)
MIDDLE = np.array([32.0, 32.0])
SITE, BESIDE = MIDDLE + 0.5, MIDDLE + np.array([3, 0])


@pytest.fixture
def base():
    return Scene(races=("Terran", "Terran")).without_workers()


def test_a_building_rises_only_while_an_scv_tends_it(ground):
    first, second = ground.put("SCV", MIDDLE - 3 * EAST), ground.put("SCV", MIDDLE + 9 * EAST)
    ground.fund(100), ground.order("Build_SupplyDepot_pt", first, at=MIDDLE)
    ground.run(240).order("Halt_quick", first)
    (halted,) = ground.run(8).own("SupplyDepot")
    assert ground.run(200).unit(halted["tag"])["build_progress"] == halted["build_progress"] < 0.6
    assert ground.order("Smart_unit", second, target=halted["tag"]) == Result.SUCCESS
    assert ground.run(300).unit(halted["tag"])["build_progress"] == 1
    assert (
        ground.player()[["minerals", "supply_cap"]].item() == (0, 8)
        and ground.unit(second)["order_count"] == 0
    )


def test_the_scv_that_builds_a_refinery_goes_on_to_work_it(base):
    scv = base.put("SCV", base.home + 4)
    (
        base.fund(75),
        base.order("Build_Refinery_pt", scv, target=base.nearest("VespeneGeyser", base.home)["tag"]),
    )
    assert base.run(800).player()["vespene"] > 0


def test_a_reactor_trains_two_at_once_and_a_tech_lab_unlocks_more(ground):
    ground.put("SupplyDepot", (10, 20)), ground.fund(1000, 1000)
    barracks = ground.put("Barracks", SITE)
    assert ground.order("Train_Marauder_quick", barracks) == Result.ERROR
    ground.order("Build_Reactor_quick", barracks)
    assert ground.order("Train_Marine_quick", barracks) == Result.ERROR
    assert ground.run(816).unit(barracks)["add_on_type"] == UNITS["BarracksReactor"]
    assert ground.order("Build_TechLab_quick", barracks) == Result.ERROR
    ground.order("Train_Marine_quick", barracks, repeat=3)
    assert [len(ground.run(404).own("Marine")) for _ in "12"] == [2, 3]


def test_buildings_swap_add_ons_by_lifting_and_landing(ground):
    barracks, factory = ground.put("Barracks", SITE), ground.put("Factory", SITE + 6 * NORTH)
    lab = ground.put("TechLab", BESIDE)
    (
        ground.put("SupplyDepot", (10, 20)),
        ground.fund(1000, 1000),
        ground.order("Lift_quick", [barracks, factory]),
    )
    assert ground.run(40).unit(lab)["type"] == UNITS["TechLab"] and not ground.obstacles()[32, 32]
    assert ground.order("Land_pt", factory, at=BESIDE) == Result.CANT_BUILD_LOCATION_INVALID
    assert ground.order("Land_pt", factory, at=SITE) == Result.SUCCESS
    assert ground.run(160).unit(lab)["type"] == UNITS["FactoryTechLab"] and ground.obstacles()[32, 32]
    assert ground.order("Train_SiegeTank_quick", factory) == Result.SUCCESS
    assert ground.order("Build_Reactor_pt", barracks, at=SITE - 6 * NORTH) == Result.SUCCESS
    assert ground.run(1100).unit(barracks)["add_on_type"] == UNITS["BarracksReactor"]


def test_a_snapshot_stays_where_a_building_was_last_seen(ground):
    barracks, scout = ground.put("Barracks", SITE, side=1), ground.put("Observer", MIDDLE)
    ground.put("CommandCenter", (50.5, 12.5), side=1)
    ground.settle().kill(scout)
    ground.run(16).order("Lift_quick", barracks, side=1)
    ground.run(40).order("Move_pt", barracks, side=1, at=(55, 45))
    remembered = ground.run(400).unit(barracks)
    assert (remembered["type"], remembered["display"], gap(remembered, SITE)) == (
        UNITS["Barracks"],
        Display.SNAPSHOT,
        0,
    )
    ground.put("Observer", MIDDLE)
    assert ground.settle().unit(barracks) is None


def test_a_raised_depot_closes_a_wall_and_attackers_break_through_it(ground):
    ground.wall(x=32, gap=(31, 33))
    depot, zealot = (
        ground.put("SupplyDepotLowered", MIDDLE, side=1),
        ground.put("Zealot", MIDDLE - 12 * EAST + 9 * NORTH),
    )
    bait = ground.dummy("Marine", MIDDLE + 2 * EAST + 2 * NORTH)
    ground.order("Move_pt", zealot, at=MIDDLE + 9 * EAST)
    assert ground.run(240).unit(zealot)["x"] > 40
    ground.order("Move_pt", zealot, at=MIDDLE - 12 * EAST)
    ground.run(240).order("Morph_SupplyDepot_Raise_quick", depot, side=1)
    ground.run(24).order("Attack_pt", zealot, at=MIDDLE + 9 * EAST)
    assert ground.run(240).lost(depot) > 0 and ground.lost(bait) == 0
    assert ground.run(MINUTE).unit(bait, side=1) is None


def test_a_mule_brings_about_225_minerals_and_expires(base):
    orbital = base.put("OrbitalCommand", base.field())
    patch = base.nearest("MineralField", base.home)["tag"]
    assert base.order("Effect_CalldownMULE_unit", orbital, target=patch) == Result.SUCCESS
    assert len(base.run(1400).own("MULE")) == 1 and not len(base.run(200).own("MULE"))
    assert base.player()["collected_minerals"] == pytest.approx(225, abs=25)


def test_a_scan_shows_and_detects_for_a_while(ground):
    orbital, templar = ground.put("OrbitalCommand", (12.5, 20.5)), ground.dummy("DarkTemplar", (45, 40))
    ground.order("Effect_Scan_pt", orbital, at=(40, 40))
    assert ground.run(16).unit(templar)["display"] == Display.VISIBLE
    assert ground.run(200).unit(templar) is None


def test_repair_goes_at_the_pace_of_construction_for_a_quarter_of_the_price(ground):
    scv, tank = ground.put("SCV", MIDDLE), ground.put("SiegeTankSieged", MIDDLE + 1.5 * EAST)
    ground.set(tank, health=175 / 2), ground.fund(100, 100), ground.order("Smart_unit", scv, target=tank)
    assert ground.run_until(lambda: ground.lost(tank) == 0) == pytest.approx(720 / 2, abs=16)
    assert ground.run(16).player()[["minerals", "vespene"]].item() == (100 - 18, 100 - 15)
    assert ground.unit(scv)["order_count"] == 0


def test_stim_costs_health_and_fires_half_as_fast_again(ground):
    marine, target = ground.put("Marine", MIDDLE), ground.dummy("CommandCenter", MIDDLE + 6 * EAST)
    ground.grant("Stimpack", "ShieldWall"), ground.settle().order("Effect_Stim_quick", marine)
    assert ground.run(240).lost(target) == pytest.approx(5 * 240 / (13.77 / 1.5), abs=6)
    assert ground.unit(marine)[["health", "health_max"]].item() == (45, 55)
    ground.set(marine, health=10)
    assert ground.order("Effect_Stim_quick", marine) == Result.NOT_ENOUGH_LIFE


def test_a_sieged_tank_splashes_friends_too_and_cannot_fire_at_its_feet(ground):
    tank = ground.put("SiegeTank", MIDDLE - 10 * EAST)
    ground.order("Morph_SiegeMode_quick", tank)
    ground.run(72).set(tank, cooldown=12)
    close = ground.dummy("Ultralisk", MIDDLE - 10 * EAST + 3 * NORTH)
    target, half = ground.dummy("SupplyDepot", MIDDLE), ground.dummy("Bunker", MIDDLE + np.array([2.5, 0.5]))
    friend = ground.dummy("Marauder", MIDDLE + 1.7 * NORTH, side=0)
    ground.settle().order("Attack_unit", tank, target=target)
    ground.run(16)
    assert [ground.lost(tag) for tag in (target, half, friend, close)] == [69, 34, 16.5, 0]
    assert ground.order("Move_pt", tank, at=MIDDLE) == Result.ERROR


def test_a_medivac_heals_nine_a_second_for_a_third_as_much_energy(ground):
    medivac, marauder = ground.put("Medivac", MIDDLE), ground.put("Marauder", MIDDLE + 3 * EAST)
    ground.set(marauder, health=35)
    assert ground.run_until(lambda: ground.lost(marauder) == 0) == pytest.approx(160, abs=8)
    assert ground.unit(medivac)["energy"] == pytest.approx(50 - 30 + 5.6, abs=1)


def test_a_bunker_shelters_four_who_fire_farther_and_outlive_it(ground):
    bunker = ground.put("Bunker", SITE)
    marines = [ground.put("Marine", SITE - (4 + place) * EAST) for place in range(5)]
    assert (
        ground.order("Smart_unit", ground.put("Hellion", SITE + 9 * NORTH), target=bunker) == Result.SUCCESS
    )
    ground.order("Smart_unit", marines, target=bunker)
    assert ground.run(100).unit(bunker)["cargo_used"] == ground.own("Marine")["in_cargo"].sum() == 4
    ground.kill(
        *ground.own("Hellion")["tag"], *ground.own("Marine")["tag"][~ground.own("Marine")["in_cargo"]]
    )
    target = ground.dummy("Immortal", SITE + 8.2 * EAST)
    assert ground.run(16).lost(target) == 4 * 6 and len(ground.units("Marine", side=1)) == 0
    ground.kill(bunker)
    assert ground.run(8).own("Marine")["in_cargo"].tolist() == [False] * 4


def test_a_mine_strikes_from_hiding_and_is_seen_while_it_reloads(ground):
    mine = ground.put("WidowMine", MIDDLE)
    ground.order("BurrowDown_quick", mine)
    ground.run(56)
    target, beside = ground.dummy("Thor", MIDDLE + 5 * EAST), ground.dummy("Archon", MIDDLE + 7.2 * EAST)
    assert [ground.run(48).lost(target), ground.lost(beside)] == [125, 65]
    assert ground.unit(mine, side=1)["is_burrowed"] and ground.run(600).lost(target) == 125
    assert ground.run(100).lost(target) == 250


def test_a_liberator_fires_only_into_its_zone(ground):
    liberator = ground.put("Liberator", MIDDLE)
    inside, outside = ground.dummy("Ultralisk", MIDDLE + 8 * EAST), ground.dummy("Thor", MIDDLE - 2 * EAST)
    ground.order("Morph_LiberatorAGMode_pt", liberator, at=MIDDLE + 5 * EAST)
    assert ground.run(80).lost(inside) == pytest.approx(73, abs=0.5) and ground.lost(outside) == 0


def test_a_planetary_fortress_fires_while_it_trains(ground):
    fortress, target = ground.put("PlanetaryFortress", SITE), ground.dummy("Thor", SITE + 7 * EAST)
    ground.fund(50), ground.order("Train_SCV_quick", fortress)
    assert ground.run(280).lost(target) > 300 and len(ground.own("SCV")) == 1


@pytest.mark.parametrize("survives", [True, False])
def test_a_nuke_lands_only_if_its_ghost_lives(ground, survives):
    ghost, target = ground.dummy("Ghost", MIDDLE - 11 * EAST, side=0), ground.dummy("Factory", SITE)
    assert ground.order("Effect_NukeCalldown_pt", ghost, at=SITE) == Result.BUILD_TECH_REQUIREMENTS_NOT_MET
    ground.put("Nuke", MIDDLE)
    assert ground.order("Effect_NukeCalldown_pt", ghost, at=SITE) == Result.SUCCESS
    if not survives:
        ground.kill(ghost)
    assert ground.run(328).lost(target) == 500 * survives


def test_a_battlecruiser_fires_faster_than_the_world_ticks(ground):
    ground.put("Battlecruiser", MIDDLE)
    target = ground.dummy("CommandCenter", MIDDLE + 6 * EAST)
    assert ground.settle().run(360).lost(target) == pytest.approx(7 * 100, abs=14)
