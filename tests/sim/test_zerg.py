import numpy as np
import pytest

from alphastar.game import bitmap
from alphastar.game.action import Result
from alphastar.game.observation import Alliance
from alphastar.game.vocabulary import FUNCTIONS
from tests.helpers import Scene, gap

EAST, NORTH = np.eye(2)
MIDDLE = np.array([32.0, 32.0])
SITE = MIDDLE + 0.5


@pytest.fixture
def nest():
    return Scene(races=("Zerg", "Zerg"))


def has_creep(scene, point, side=0):
    return bitmap.unpack(scene.sim.observations[side]["creep"], 256, 256)[int(point[1]), int(point[0])]


def test_larvae_come_one_in_eleven_seconds_up_to_three_and_drones_go_to_work(nest):
    assert nest.player()[["supply_used", "supply_cap"]].item() == (12, 14) and len(nest.own("Larva")) == 3
    nest.fund(150)
    results = [nest.order("Train_Drone_quick", nest.own("Larva")["tag"]) for _ in range(3)]
    assert results == [Result.SUCCESS, Result.SUCCESS, Result.NOT_ENOUGH_FOOD]
    assert [len(nest.run(loops).own("Larva")) for loops in (236, 8, 240, 1000)] == [1, 2, 3, 3]
    working = FUNCTIONS["Harvest_Gather_unit"], FUNCTIONS["Harvest_Return_quick"]
    assert np.isin(nest.own("Drone")["orders"][:, 0], working).sum() == 14


def test_an_inject_adds_three_larvae_after_twenty_nine_seconds(nest):
    queen, (hatchery,) = nest.put("Queen", nest.home + 3 * NORTH), nest.own("Hatchery")["tag"]
    nest.set(queen, energy=50)
    assert nest.order("Effect_InjectLarva_unit", queen, target=hatchery) == Result.SUCCESS
    assert (
        nest.run(8).order("Effect_InjectLarva_unit", queen, target=hatchery) == Result.CANT_TARGET_THAT_UNIT
    )
    assert [len(nest.run(loops).own("Larva")) for loops in (624, 16)] == [3, 6]


def test_a_drone_becomes_its_building_and_comes_back_if_that_is_cancelled(nest):
    nest.fund(200)
    inwards, drone = np.sign(nest.away - nest.home), nest.own("Drone")["tag"][0]
    assert nest.order("Build_SpawningPool_pt", drone, at=nest.field()) == Result.CANT_BUILD_LOCATION_INVALID
    assert nest.order("Build_SpawningPool_pt", drone, at=nest.home + 5 * inwards) == Result.SUCCESS
    nest.run_until(lambda: len(nest.own("SpawningPool")))
    assert nest.player()["supply_used"] == 11
    nest.order("Cancel_quick", nest.own("SpawningPool")["tag"])
    player = nest.run(4).player()
    assert (player["supply_used"], player["minerals"] - player["collected_minerals"]) == (12, 150)


def test_creep_spreads_from_tumours_speeds_zerg_and_bars_other_races(ground):
    ground.put("Hatchery", SITE)
    queen, probe = ground.put("Queen", SITE + 9 * EAST), ground.put("Probe", SITE + 8 * NORTH)
    ground.fund(100)
    assert has_creep(ground.run(600), SITE + 11 * EAST) and not has_creep(ground, SITE + 14 * EAST)
    assert not has_creep(ground, SITE, side=1)
    assert ground.order("Build_Pylon_pt", probe, at=SITE + 6 * NORTH) == Result.CANT_BUILD_LOCATION_INVALID
    assert ground.order("Build_CreepTumor_pt", queen, at=SITE + 11 * EAST) == Result.SUCCESS
    (tumour,) = ground.run(800).own("CreepTumorBurrowed")["tag"]
    assert has_creep(ground, SITE + 20 * EAST)
    assert ground.order("Build_CreepTumor_pt", tumour, at=SITE + 19 * EAST) == Result.SUCCESS
    assert ground.run(8).order("Build_CreepTumor_pt", tumour, at=SITE + 17 * EAST) == Result.COOLDOWN
    roaches = [ground.put("Roach", SITE + np.array([-5, north])) for north in (-5, -20)]
    for roach, north in zip(roaches, (-5, -20), strict=True):
        ground.order("Move_pt", roach, at=SITE + np.array([25, north]))
    assert [
        ground.run(32 * (roach == roaches[0]) or 1).unit(roach)["x"] - 27.5 for roach in roaches
    ] == pytest.approx([4.5 * 1.3, 4.5], abs=0.01)


def test_a_morph_goes_through_a_cocoon_that_can_be_cancelled_or_killed(ground):
    (
        ground.put("RoachWarren", (12.5, 20.5)),
        ground.put("Overlord", (12, 20)),
        ground.put("Overlord", (12, 25)),
    )
    roaches = [ground.put("Roach", MIDDLE + 2 * place * EAST) for place in range(3)]
    ground.fund(75, 225), ground.order("Morph_Ravager_quick", roaches, repeat=3)
    assert len(ground.run(8).own("RavagerCocoon")) == 3 and ground.player()["supply_army"] == 6
    ground.order("Cancel_quick", roaches[0]), ground.kill(roaches[1])
    assert [len(ground.run(200).own(name)) for name in ("Roach", "Ravager")] == [1, 1]
    assert ground.player()[["minerals", "vespene", "supply_army"]].item() == (25, 75, 5)


def test_a_baneling_bursts_on_foes_alone_whether_it_strikes_or_is_killed(ground):
    baneling = ground.put("Baneling", MIDDLE)
    near = [ground.dummy("Marine", MIDDLE + NORTH), ground.dummy("Marauder", MIDDLE - NORTH)]
    near += [ground.dummy("SupplyDepot", MIDDLE + 2 * EAST), ground.dummy("Marine", MIDDLE - EAST, side=0)]
    assert [ground.run(24).lost(tag) for tag in near] == [35, 20, 80, 0] and ground.unit(baneling) is None
    ground.kill(ground.put("BanelingBurrowed", MIDDLE))
    assert ground.run(8).lost(near[1]) == 40


def test_bile_lands_late_so_that_it_can_be_dodged(ground):
    ravagers = [ground.dummy("Ravager", MIDDLE - 7 * EAST + side * NORTH, side=0) for side in (-2, 2)]
    slow, quick = ground.dummy("Medivac", MIDDLE - 2 * NORTH), ground.dummy("Medivac", MIDDLE + 2 * NORTH)
    for side in (-2, 2):
        ground.order("Effect_CorrosiveBile_pt", ravagers, at=MIDDLE + side * NORTH)
    ground.run(24).order("Move_pt", quick, side=1, at=MIDDLE + 20 * NORTH)
    assert ground.lost(slow) == 0 and [ground.run(32).lost(slow), ground.lost(quick)] == [60, 0]


def test_transfuse_heals_seventy_five_at_once_and_fifty_over_time(ground):
    queen, ultralisk = ground.put("Queen", MIDDLE), ground.put("Ultralisk", MIDDLE + 4 * EAST)
    ground.set(queen, energy=100, health=10), ground.set(ultralisk, health=100)
    assert ground.order("Effect_Transfusion_unit", queen, target=queen) == Result.CANT_TARGET_THAT_UNIT
    ground.order("Effect_Transfusion_unit", queen, target=ultralisk)
    assert ground.run(4).lost(ultralisk) == pytest.approx(325, abs=0.1)
    assert ground.run(200).lost(ultralisk) == pytest.approx(275 - 204 * 0.2734 / 16, abs=0.1)


def test_fungal_growth_slows_wounds_and_reveals(ground):
    infestor, templar = ground.put("Infestor", MIDDLE), ground.dummy("DarkTemplar", MIDDLE + 8 * EAST)
    ground.set(infestor, energy=75), ground.order("Effect_FungalGrowth_pt", infestor, at=MIDDLE + 8 * EAST)
    ground.run(12).order("Move_pt", templar, side=1, at=MIDDLE + 8 * EAST + 20 * NORTH)
    assert ground.run(32).unit(templar)["y"] - 32 == pytest.approx(2 * 2.8125 / 4, abs=0.01)
    assert ground.unit(templar)["health"] > 0 and ground.run(60).lost(templar) == 30


def test_a_parasite_turns_a_unit_until_its_infestor_dies(ground):
    infestor, thor = ground.put("Infestor", MIDDLE), ground.dummy("Thor", MIDDLE + 6 * EAST)
    ground.grant("NeuralParasite"), ground.set(infestor, energy=100)
    ground.settle().order("Effect_NeuralParasite_unit", infestor, target=thor)
    assert ground.run(16).unit(thor)["alliance"] == Alliance.SELF and ground.player(1)["supply_army"] == 6
    assert ground.order("Move_pt", thor, at=MIDDLE) == Result.SUCCESS
    ground.kill(infestor)
    assert ground.run(24).unit(thor, side=1)[["alliance", "order_count"]].item() == (Alliance.SELF, 0)


def test_a_glaive_bounces_twice_and_a_lurkers_spines_run_in_a_line(ground):
    ground.put("Mutalisk", MIDDLE)
    row = [ground.dummy("Hellion", MIDDLE + (3 + 2 * place) * EAST) for place in range(4)]
    assert [ground.run(16 * (tag == row[0]) or 1).lost(tag) for tag in row] == pytest.approx([9, 3, 1, 0])
    ground.kill(*ground.own("Mutalisk")["tag"]), ground.put("LurkerMPBurrowed", MIDDLE)
    aside = ground.dummy("Hellion", MIDDLE + 5 * EAST + 2 * NORTH)
    ground.run(12)
    assert [ground.lost(tag) for tag in (*row, aside)] == pytest.approx([29, 23, 21, 20, 0])


def test_locusts_fly_land_on_a_target_and_expire(ground):
    host, target = (
        ground.put("SwarmHostMP", MIDDLE - 15 * EAST),
        ground.dummy("CommandCenter", SITE + 8 * EAST),
    )
    ground.order("Effect_SpawnLocusts_pt", host, at=SITE + 8 * EAST)
    assert len(ground.run(240).own("LocustMP")) == 2 and ground.lost(target) > 0
    assert not len(ground.run(180).own("LocustMP"))


def test_a_brood_lord_leaves_broodlings_and_so_does_a_fallen_building(ground):
    ground.put("BroodLord", MIDDLE - 9 * EAST)
    target = ground.dummy("CommandCenter", SITE)
    ground.run_until(lambda: ground.lost(target))
    assert ground.lost(target) == 19 and len(ground.own("Broodling")) == 1
    ground.kill(ground.put("SpawningPool", (12.5, 50.5)))
    assert len(ground.run(8).own("Broodling")) == 7


def test_a_viper_pulls_a_unit_to_it_and_blinds_others(ground):
    viper, tank = ground.put("Viper", MIDDLE), ground.dummy("SiegeTankSieged", MIDDLE + 9 * EAST)
    ground.set(viper, energy=200), ground.settle().order("Effect_Abduct_unit", viper, target=tank)
    assert gap(ground.run(8).unit(tank), MIDDLE) < 2
    ground.order("Effect_BlindingCloud_pt", viper, at=MIDDLE), ground.run(4).set(tank, cooldown=0)
    roach = ground.dummy("Roach", MIDDLE - 8 * EAST, side=0)
    assert ground.run(100).lost(roach) == 0 and ground.run(60).lost(roach) > 0
