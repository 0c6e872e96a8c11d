"""Ways in which an agent could get something for nothing, or jam a unit."""

import numpy as np
import pytest

from alphastar.game.action import Result
from tests.helpers import MINUTE, Scene, gap

EAST, NORTH = np.eye(2)
MIDDLE = np.array([32.0, 32.0])
SITE = MIDDLE + 0.5


def test_a_new_form_drops_the_orders_that_it_cannot_carry_out(ground):
    drone = ground.put("Drone", (10, 20))
    ground.put("Overlord", SITE), ground.grant("Burrow"), ground.fund(300)
    ground.settle().order("BurrowDown_quick", drone)
    assert ground.order("Build_Hatchery_pt", drone, at=SITE, queued=True) == Result.SUCCESS
    assert not len(ground.run(100).own("Hatchery")) and ground.player()["minerals"] == 300


def test_injects_in_one_tick_do_not_add_up(ground):
    hatchery, queen = ground.put("Hatchery", SITE), ground.put("Queen", SITE + 3 * EAST)
    ground.set(queen, energy=100)
    ground.order("Effect_InjectLarva_unit", queen, target=hatchery, repeat=4)
    assert len(ground.run(660).own("Larva")) == 6


def test_a_unit_has_one_healer_at_a_time_and_an_empty_battery_gives_only_what_it_regains(ground):
    marauder = ground.put("Marauder", MIDDLE + 20 * NORTH)
    for place in range(4):
        ground.put("Medivac", MIDDLE + 22 * NORTH + place * EAST)
    ground.put("Pylon", MIDDLE)
    battery, nexus = ground.put("ShieldBattery", MIDDLE + 3 * EAST), ground.put("Nexus", SITE + 7 * EAST)
    ground.set(marauder, health=5), ground.set(battery, energy=0), ground.set(nexus, shields=0, last_hit=9999)
    assert 120 - ground.run(160).lost(marauder) == pytest.approx(90, abs=5)
    assert 1000 - ground.run(160).lost(nexus) == pytest.approx(3 * 20 * 0.5625, abs=18)


def test_motherships_do_not_cloak_each_other(ground):
    ships = [ground.dummy("Mothership", MIDDLE + 3 * place * EAST) for place in range(2)]
    ground.put("Overlord", MIDDLE - 5 * EAST)
    assert all(ground.run(24).unit(ship)["health"] > 0 for ship in ships)


def test_a_channelled_spell_ends_in_a_transport(ground):
    cyclone, medivac = ground.put("Cyclone", MIDDLE), ground.put("Medivac", MIDDLE)
    target = ground.dummy("Ultralisk", MIDDLE + 8 * EAST)
    ground.run_until(lambda: ground.lost(target))
    ground.order("Load_unit", medivac, target=cyclone)
    assert ground.run(200).lost(target) <= 40  # Left alone, it would deal 260.


def test_the_skirmish_sells_nothing_but_its_armies():
    scene = Scene("skirmish")
    assert scene.order("Train_Phoenix_quick", scene.units()["tag"]) == Result.NOT_SUPPORTED


def test_mules_and_blinks_need_sight(scene):
    orbital = scene.put("OrbitalCommand", scene.field())
    assert scene.settle().order("Effect_CalldownMULE_pt", orbital, at=scene.away) == Result.ERROR
    outwards = np.sign(scene.home - scene.away) * EAST
    stalker = scene.put("Stalker", scene.away + 17 * outwards)
    scene.grant("BlinkTech"), scene.settle().order("Effect_Blink_pt", stalker, at=scene.away)
    assert gap(scene.run(8).unit(stalker), scene.away) == 17
    scene.put("Observer", scene.away + 12 * outwards)
    scene.run(160).order("Effect_Blink_pt", stalker, at=scene.away)
    assert gap(scene.run(4).unit(stalker), scene.away) == 9


def test_an_abducted_cocoon_still_hatches_and_a_laden_overlord_does_not_morph(ground):
    ground.put("BanelingNest", (12.5, 20.5)), ground.put("Lair", (12.5, 40.5)), ground.fund(200, 200)
    zergling, viper = ground.put("Zergling", MIDDLE), ground.put("Viper", MIDDLE + 7 * EAST, side=1)
    ground.order("Train_Baneling_quick", zergling), ground.set(viper, energy=75)
    assert ground.settle().order("Effect_Abduct_unit", viper, side=1, target=zergling) == Result.SUCCESS
    ship, roach = ground.put("OverlordTransport", (20, 50)), ground.put("Roach", (20, 50))
    ground.order("Load_unit", ship, target=roach)
    assert len(ground.run(330).own("Baneling")) == 1
    assert ground.order("Morph_Overseer_quick", ship) == Result.ERROR


def test_an_order_does_not_follow_a_passenger(ground):
    hunter = ground.dummy("Zealot", MIDDLE - 7 * EAST, side=0)
    rider, ship = ground.dummy("Marine", MIDDLE), ground.put("Medivac", MIDDLE, side=1)
    ground.settle().order("Attack_unit", hunter, target=rider)
    ground.order("Load_unit", ship, side=1, target=rider)
    assert ground.run(16).unit(hunter)["order_target"] == 0


def test_a_nova_and_a_warp_in_need_their_source_to_live(ground):
    disruptor, target = ground.put("Disruptor", MIDDLE), ground.dummy("Thor", MIDDLE + 8 * EAST)
    ground.order("Effect_PurificationNova_pt", disruptor, at=MIDDLE + 8 * EAST)
    ground.put("Pylon", (12, 20)), ground.fund(100)
    gate, prism = ground.put("WarpGate", (15.5, 20.5)), ground.put("WarpPrismPhasing", (20, 50))
    assert ground.settle().order("TrainWarp_Zealot_pt", gate, at=(21, 50)) == Result.SUCCESS
    ground.run(8).kill(disruptor, prism)
    assert (
        ground.run(100).lost(target) == 0 == len(ground.own("Zealot")) and ground.player()["minerals"] == 100
    )


def test_bile_breaks_a_force_field_and_a_mine_senses_the_cloaked(ground):
    ravager = ground.put("Ravager", MIDDLE - 7 * EAST)
    ground.put("ForceField", SITE, side=1), ground.order("Effect_CorrosiveBile_pt", ravager, at=SITE)
    ground.put("WidowMineBurrowed", (20, 50))
    templar = ground.dummy("DarkTemplar", (24, 50))
    assert not ground.run(60).obstacles()[32, 32] and ground.unit(templar, side=1) is None


def test_repeating_a_workers_order_costs_it_nothing():
    mined = []
    for repeats in (False, True):
        scene = Scene().without_workers()
        probe, patch = scene.put("Probe", scene.home + 4), scene.nearest("MineralField", scene.home)["tag"]
        for turn in range(MINUTE // 32):
            if repeats or turn == 0:
                scene.order("Harvest_Gather_unit", probe, target=patch)
            scene.run(32)
        mined.append(scene.player()["collected_minerals"])
    assert mined[0] == mined[1] > 40
