import numpy as np
import pytest

from alphastar.game.action import Result
from alphastar.game.vocabulary import EFFECTS
from tests.helpers import gap, life

EAST, NORTH = np.eye(2)
MIDDLE = np.array([32.0, 32.0])


def test_chrono_boost_works_half_as_fast_again_for_twenty_seconds(scene):
    (nexus,) = scene.own("Nexus")["tag"]
    scene.fund(200)
    scene.order("Train_Probe_quick", nexus, repeat=4)
    assert scene.order("Effect_ChronoBoostEnergyCost_unit", nexus, target=nexus) == Result.SUCCESS
    assert scene.order("Effect_ChronoBoostEnergyCost_unit", nexus, target=nexus) == Result.NOT_ENOUGH_ENERGY
    assert scene.run_until(lambda: len(scene.own("Probe")) == 4) == pytest.approx(4 * 272 - 448 / 2, abs=12)


def test_gateways_turn_into_warp_gates_which_warp_in_at_power_and_then_rest(ground):
    ground.put("Pylon", MIDDLE), ground.put("Pylon", MIDDLE + 20 * EAST)
    gates = [ground.put("Gateway", MIDDLE + side * 4 * NORTH) for side in (-1, 1)]
    ground.fund(1000), ground.grant("WarpGateResearch")
    assert ground.run_until(lambda: len(ground.own("WarpGate")) == 2) == pytest.approx(160, abs=12)
    assert (
        ground.order("TrainWarp_Zealot_pt", gates, at=MIDDLE + 10 * EAST)
        == Result.CANT_BUILD_LOCATION_INVALID
    )
    results = [ground.order("TrainWarp_Zealot_pt", gates, at=MIDDLE + far * EAST) for far in (3, 17, 4)]
    assert results == [Result.SUCCESS, Result.SUCCESS, Result.COOLDOWN]
    assert sorted(ground.run(80).own("Zealot")["build_progress"]) == pytest.approx([80 / 256, 1])
    assert ground.player()["supply_used"] == 4 + 1 and ground.player()["minerals"] == 800
    assert ground.run(448 - 80).order("TrainWarp_Zealot_pt", gates, at=MIDDLE + 4 * EAST) == Result.SUCCESS
    ground.order("Morph_Gateway_quick", gates)
    assert len(ground.run(600).own("Gateway")) == 2


def test_a_battery_restores_three_shields_for_each_point_of_energy(ground):
    ground.put("Pylon", MIDDLE)
    battery, immortal = (
        ground.put("ShieldBattery", MIDDLE + 3 * EAST),
        ground.put("Immortal", MIDDLE + 6 * EAST),
    )
    ground.set(immortal, shields=10, last_hit=ground.loop - 20)
    assert ground.run_until(lambda: ground.unit(immortal) and ground.unit(immortal)["shields"] == 100) <= 48
    assert ground.unit(battery)["energy"] == pytest.approx(100 - 90 / 3, abs=2)


def test_blink_needs_its_upgrade_goes_eight_tiles_and_must_recharge(ground):
    stalker = ground.put("Stalker", MIDDLE)
    assert ground.order("Effect_Blink_pt", stalker, at=(60, 32)) == Result.BUILD_TECH_REQUIREMENTS_NOT_MET
    ground.grant("BlinkTech")
    assert [ground.order("Effect_Blink_pt", stalker, at=(60, 32)) for _ in "12"] == [
        Result.SUCCESS,
        Result.COOLDOWN,
    ]
    assert gap(ground.run(4).unit(stalker), MIDDLE + 8 * EAST) < 0.01


def test_charge_closes_the_gap_sooner_and_hits_harder_once(ground):
    ground.grant("Charge")
    zealot = ground.put("Zealot", MIDDLE)
    target = ground.dummy("Thor", MIDDLE + 5.4 * EAST)
    ground.settle().order("Attack_unit", zealot, target=target)
    assert ground.run_until(lambda: ground.lost(target) > 0) <= 20  # A walk would take 28.
    assert ground.lost(target) == 2 * 7 + 8 and ground.run(20).lost(target) == 4 * 7 + 8


def test_storms_deal_eighty_to_friend_and_foe_and_do_not_stack(ground):
    ground.grant("PsiStormTech")
    templars = [ground.dummy("HighTemplar", MIDDLE - 6 * EAST + side * NORTH, side=0) for side in (-1, 1)]
    inside = [ground.dummy("Thor", MIDDLE + NORTH), ground.dummy("Medivac", MIDDLE, side=0)]
    outside = ground.dummy("Thor", MIDDLE + 4 * EAST)
    ground.settle()
    for templar in templars:
        ground.set(templar, energy=75)
        assert ground.order("Effect_PsiStorm_pt", templar, at=MIDDLE) == Result.SUCCESS
    seen = ground.run(8).sim.observations[1]
    assert seen["effects"]["type"][: seen["effect_count"]].tolist() == [EFFECTS["PsiStormPersistent"]] * 2
    ground.run(100)
    assert [ground.lost(tag) for tag in (*inside, outside)] == [80, 80, 0]


@pytest.mark.parametrize(("walker", "is_held"), [("Zealot", True), ("Archon", False)])
def test_a_force_field_closes_a_gap_for_a_while_to_all_but_the_massive(ground, walker, is_held):
    ground.wall(x=32, gap=(31, 34))
    sentry, unit = ground.dummy("Sentry", MIDDLE + 8 * EAST + NORTH), ground.put(walker, MIDDLE - 6 * EAST)
    ground.order("Effect_ForceField_pt", sentry, side=1, at=(32.5, 32.5))
    ground.run(8).order("Move_pt", unit, at=MIDDLE + 4 * EAST)
    assert (ground.run(200).unit(unit)["x"] < 32) == is_held
    ground.run(40).order("Move_pt", unit, at=MIDDLE + 4 * EAST)
    assert ground.run(100).unit(unit)["x"] > 35


def test_templars_of_either_kind_merge_in_pairs(ground):
    names = ("HighTemplar", "DarkTemplar", "HighTemplar")
    tags = [ground.put(name, MIDDLE + 3 * place * EAST) for place, name in enumerate(names)]
    assert ground.order("Morph_Archon_quick", tags[0]) == Result.ERROR
    assert ground.order("Morph_Archon_quick", tags) == Result.SUCCESS
    (archon,) = ground.run(240).own("Archon")
    assert (life(archon), archon["build_progress"], len(ground.own("HighTemplar"))) == (360, 1, 1)
    assert ground.player()["supply_army"] == 6


def test_a_carrier_buys_interceptors_which_fight_for_it_and_die_with_it(ground):
    carrier = ground.put("Carrier", MIDDLE)
    ground.fund(100)
    assert ground.run(5 * 192).player()["minerals"] == 100 - 4 * 15 and not len(ground.own("Interceptor"))
    target = ground.dummy("CommandCenter", MIDDLE + 9 * EAST)
    ground.run_until(lambda: ground.lost(target) >= 8 * 2 * 4, limit=60)
    assert len(ground.own("Interceptor")) == 8 and ground.lost(target) == 8 * 2 * 4
    ground.kill(carrier)
    assert not len(ground.run(12).own("Interceptor"))


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_an_adept_follows_its_shade_unless_that_is_cancelled(ground, is_cancelled):
    adept = ground.put("Adept", MIDDLE)
    ground.order("Effect_AdeptPhaseShift_pt", adept, at=MIDDLE + 20 * EAST)
    (shade,) = ground.run(100).own("AdeptPhaseShift")["tag"]
    if is_cancelled:
        ground.order("Cancel_quick", shade)
    assert gap(ground.run(80).unit(adept), MIDDLE + 20 * EAST * (not is_cancelled)) < 1


def test_a_barrier_soaks_a_hundred(ground):
    immortal, tank = ground.dummy("Immortal", MIDDLE), ground.put("SiegeTankSieged", MIDDLE + 8 * EAST)
    (
        ground.put("Marine", MIDDLE + 4 * NORTH),
        ground.set(tank, cooldown=20),
        ground.set(immortal, autocasts=True),
    )
    assert ground.run(44).lost(immortal) == 6


def test_a_lifted_unit_is_helpless_and_only_air_weapons_reach_it(ground):
    phoenix, tank = ground.put("Phoenix", MIDDLE), ground.put("SiegeTank", MIDDLE + 3 * EAST, side=1)
    assert ground.settle().order("Effect_GravitonBeam_unit", phoenix, target=tank) == Result.SUCCESS
    zealot = ground.run(8).put("Zealot", MIDDLE + 5 * EAST)
    assert ground.run(100).lost(tank) == ground.lost(zealot) == 0 and ground.unit(tank)["is_flying"]
    ground.kill(phoenix)
    assert ground.run(40).lost(tank) > 0 and ground.lost(zealot) > 0


def test_a_hallucination_takes_no_supply_does_no_harm_and_fools_the_enemy(ground):
    sentry, target = ground.dummy("Sentry", MIDDLE, side=0), ground.dummy("Thor", MIDDLE + 4 * EAST)
    ground.set(sentry, energy=75), ground.order("Hallucination_Immortal_quick", sentry)
    (fake,) = ground.run(200).own("Immortal")
    assert fake["is_hallucination"] and not ground.unit(fake["tag"], side=1)["is_hallucination"]
    assert ground.lost(target) == 0 and ground.player()["supply_army"] == 2
    assert not len(ground.run(800).own("Immortal"))


def test_recall_brings_units_home(ground):
    nexus, zealot = ground.put("Nexus", (15.5, 15.5)), ground.put("Zealot", (50, 40))
    ground.order("Effect_MassRecall_pt", nexus, at=(50, 41))
    assert (
        gap(ground.run(76).unit(zealot), (50, 40)) == 0 and gap(ground.run(8).unit(zealot), (15.5, 15.5)) < 5
    )


def test_an_oracle_fires_only_while_its_beam_has_energy(ground):
    oracle, target = ground.put("Oracle", MIDDLE), ground.dummy("CommandCenter", MIDDLE + 5 * EAST)
    assert ground.run(32).lost(target) == 0
    ground.set(oracle, energy=25 + 14), ground.order("Behavior_PulsarBeamOn_quick", oracle)
    assert ground.run(400).lost(target) == 14 * 12  # Ten seconds at 1.4 energy, and a shot each 0.86.
