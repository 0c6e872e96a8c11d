import numpy as np
import pytest

from alphastar.game.action import Result
from alphastar.game.observation import CLOAKED_ALLIED, CLOAKED_DETECTED, Display
from tests.helpers import gap

EAST, NORTH = np.eye(2)
MIDDLE = np.array([32.0, 32.0])


def test_a_cloaked_unit_shimmers_and_is_safe_until_a_detector_is_near(ground):
    marine, templar = ground.put("Marine", MIDDLE), ground.dummy("DarkTemplar", MIDDLE + 4 * EAST)
    shimmer = ground.run(40).unit(templar)
    assert (shimmer["display"], shimmer["health"], ground.lost(templar)) == (Display.HIDDEN, 0, 0)
    assert ground.unit(templar, side=1)["cloak"] == CLOAKED_ALLIED
    assert ground.order("Attack_unit", marine, target=templar) == Result.CANT_TARGET_THAT_UNIT
    ground.put("Raven", MIDDLE - 9 * EAST), ground.put("PhotonCannon", MIDDLE + 6 * NORTH)
    assert ground.run(40).lost(templar) == 0  # One is too far off, and the other has no power.
    ground.put("Overseer", MIDDLE - 6 * EAST)
    assert ground.run(40).lost(templar) > 0 and ground.unit(templar)["cloak"] == CLOAKED_DETECTED


def test_a_burrowed_unit_is_not_listed_at_all(ground):
    ground.dummy("Marine", MIDDLE, side=0)
    roach = ground.dummy("Roach", MIDDLE + 3 * EAST)
    assert ground.order("BurrowDown_quick", roach, side=1) == Result.BUILD_TECH_REQUIREMENTS_NOT_MET
    ground.grant("Burrow", side=1), ground.order("BurrowDown_quick", roach, side=1)
    assert ground.run(24).unit(roach) is None and ground.unit(roach, side=1)["is_burrowed"]


def test_a_cloak_lasts_as_long_as_its_energy(ground):
    banshee = ground.put("Banshee", MIDDLE)
    ground.dummy("Marine", MIDDLE + 9 * EAST)
    (
        ground.grant("BansheeCloak"),
        ground.set(banshee, energy=34, cooldown=1e9),
        ground.order("Behavior_CloakOn_quick", banshee),
    )
    assert [ground.run(loops).unit(banshee, side=1)["display"] for loops in (152, 24)] == [
        Display.HIDDEN,
        Display.VISIBLE,
    ]


def test_a_mothership_cloaks_others_but_not_itself(ground):
    ship, zealot = ground.dummy("Mothership", MIDDLE), ground.dummy("Zealot", MIDDLE + 3 * EAST)
    ground.put("Overlord", MIDDLE - 5 * EAST)
    assert [ground.run(24).unit(tag)["display"] for tag in (ship, zealot)] == [
        Display.VISIBLE,
        Display.HIDDEN,
    ]
    ground.kill(ship)
    assert ground.run(40).unit(zealot)["display"] == Display.VISIBLE


def test_a_sensor_tower_shows_blips_with_no_type(ground):
    ground.put("SensorTower", (20.5, 32.5))
    near, far = ground.dummy("Thor", (45, 32)), ground.dummy("Thor", (55, 32))
    assert ground.settle().unit(near)[["is_blip", "type"]].item() == (True, 0) and ground.unit(far) is None


@pytest.mark.parametrize("carrier", ["Medivac", "WarpPrism", "OverlordTransport"])
def test_a_transport_lifts_what_fits_over_a_wall(ground, carrier):
    ground.wall(x=32)
    ship = ground.put(carrier, MIDDLE - 6 * EAST)
    riders = [ground.put("Immortal", MIDDLE - 9 * EAST + 2 * place * NORTH) for place in range(3)]
    ground.order("Load_unit", ship, target=riders[0]), ground.order("Smart_unit", riders[1], target=ship)
    assert ground.run(100).order("Load_unit", ship, target=riders[2]) == Result.CANT_TARGET_THAT_UNIT
    assert ground.unit(ship)[["cargo_used", "cargo_max"]].item() == (8, 8)
    assert ground.order("Stop_quick", riders[0]) == Result.ERROR and ground.player()["supply_army"] >= 12
    ground.order("UnloadAllAt_pt", ship, at=MIDDLE + 5 * EAST)
    ground.run(500)
    assert [ground.unit(tag)["x"] > 33 and not ground.unit(tag)["in_cargo"] for tag in riders] == [
        True,
        True,
        False,
    ]


def test_passengers_die_with_their_transport(ground):
    ship, rider = ground.put("Medivac", MIDDLE), ground.put("Marine", MIDDLE)
    ground.order("Load_unit", ship, target=rider), ground.run(8).kill(ship)
    assert ground.run(12).unit(rider) is None and ground.player()["supply_army"] == 0


def test_a_nydus_lets_units_out_at_any_of_its_mouths(ground):
    network, roach = ground.put("NydusNetwork", (12.5, 32.5)), ground.put("Roach", (17, 32))
    ground.fund(50, 50), ground.put("Overlord", (50, 32))
    assert ground.settle().order("Build_NydusWorm_pt", network, at=(50.5, 32.5)) == Result.SUCCESS
    ground.order("Smart_unit", roach, target=network)
    ground.run(340).kill(network)
    ground.run(8).order("UnloadAll_quick", ground.own("NydusCanal")["tag"])
    assert gap(ground.run(8).unit(roach), (50.5, 32.5)) < 3


def test_a_patrol_goes_to_and_fro(ground):
    zealot = ground.put("Zealot", MIDDLE)
    ground.order("Patrol_pt", zealot, at=MIDDLE + 9 * EAST)
    assert [ground.run(64).unit(zealot)["x"] for _ in range(3)] == pytest.approx([41, 32, 41], abs=0.7)
