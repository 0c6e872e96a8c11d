import numpy as np
import pytest

from alphastar.game.action import Result
from tests.helpers import MINUTE, Scene, gap, life, position

EAST, NORTH = np.eye(2)


def duel(scene, attacker, victim, distance=1.5):
    """The victim holds its ground and never fires back."""
    field = scene.field()
    first, second = scene.put(attacker, field), scene.put(victim, field + distance * EAST, side=1)
    scene.set(first, cooldown=12)
    scene.set(second, cooldown=1e9)
    scene.order("HoldPosition_quick", second, side=1)
    scene.settle().order("Attack_unit", first, target=second)
    return first, second


def volleys(scene, victim):
    """The loop and the damage of each, until the victim dies."""
    seen = []
    while (before := scene.unit(victim, side=1)) is not None:
        assert scene.loop < 2 * MINUTE
        after = scene.run(4).unit(victim, side=1)
        if after is None or life(after) < life(before):
            seen.append((scene.loop, life(before) - (0 if after is None else life(after))))
    return np.array(seen)


@pytest.mark.parametrize(
    ("attacker", "victim", "count"),
    [
        ("Probe", "Probe", 8),  # 40 / 5
        ("Zealot", "Probe", 3),  # 40 / 16
        ("Adept", "Probe", 2),  # 10, and 12 against light
        ("Zealot", "Zealot", 11),  # Seven blades leave 95 health, which takes 14 more at 7.
        ("Stalker", "Stalker", 10),  # Five shots of 18 leave 71 health, which takes 5 more at 17.
        ("Stalker", "Zealot", 13),  # Four shots of 13 leave 99 health, which takes 9 more at 12.
        ("Immortal", "Stalker", 4),  # Two shots of 50 leave 61 health.
        ("Phoenix", "Phoenix", 9),  # 180 / 20
    ],
)
def test_volleys_to_kill(scene, attacker, victim, count):
    assert len(volleys(scene, duel(scene, attacker, victim)[1])) == count


def test_armour_guards_health_and_the_shield_upgrade_guards_shields(scene):
    scene.grant("ProtossGroundWeaponsLevel1")
    scene.grant("ProtossGroundArmorsLevel1", "ProtossGroundArmorsLevel2", "ProtossShieldsLevel1", side=1)
    damage = volleys(scene, duel(scene, "Immortal", "Stalker")[1])[:, 1]
    # 55 a shot: less 1 on shields, less 1 and 3 as they break, then less 3.
    assert damage[:3].tolist() == [54, 51, 52]


@pytest.mark.parametrize(("upgrades", "period"), [((), 36), (("AdeptPiercingAttack",), 36 / 1.45)])
def test_the_rate_of_fire_is_not_rounded_to_ticks(scene, upgrades, period):
    scene.grant(*upgrades)
    loops = volleys(scene, duel(scene, "Adept", "Pylon", distance=3)[1])[:, 0]
    assert np.diff(loops).mean() == pytest.approx(period, abs=0.15)


@pytest.mark.parametrize(("upgrades", "reach"), [((), 7), (("ExtendedThermalLance",), 9)])
def test_an_attacker_stops_at_its_range_from_edge_to_edge(scene, upgrades, reach):
    scene.grant(*upgrades)
    colossus, pylon = duel(scene, "Colossus", "Pylon", distance=11)
    scene.run(100)
    apart = gap(scene.unit(colossus), position(scene.unit(pylon)))
    assert apart == pytest.approx(min(reach + 1 + 1.125, 11), abs=0.05)


@pytest.mark.parametrize(
    ("attacker", "victim", "hurts"),
    [
        ("Zealot", "VoidRay", False),
        ("Immortal", "Phoenix", False),
        ("Colossus", "VoidRay", False),
        ("Phoenix", "Stalker", False),
        ("Phoenix", "Colossus", True),
        ("Stalker", "VoidRay", True),
        ("VoidRay", "Zealot", True),
    ],
)
def test_weapons_reach_only_their_layer(scene, attacker, victim, hurts):
    _, target = duel(scene, attacker, victim, distance=2)
    before = life(scene.unit(target))
    assert (life(scene.run(60).unit(target)) < before) == hurts


def test_a_colossus_sweeps_enemies_across_its_line_of_fire(scene):
    field = scene.field()
    beside, behind, friend = (
        scene.put("Probe", field + offset, side)
        for offset, side in (((5, 1.2), 1), ((6.2, 0), 1), ((5, -1.2), 0))
    )
    _, target = duel(scene, "Colossus", "Probe", distance=5)
    scene.run(12)
    assert [life(scene.unit(tag)) for tag in (target, beside, behind, friend)] == [10, 10, 40, 40]


def test_shields_return_at_two_a_second_after_ten_seconds_of_peace(scene):
    stalker, zealot = duel(scene, "Stalker", "Zealot")
    scene.run_until(lambda: scene.unit(zealot)["shields"] < 50)
    scene.kill(stalker)
    assert scene.run(156).unit(zealot, side=1)["shields"] == 37
    assert scene.run(32).unit(zealot, side=1)["shields"] == 41


def test_equal_units_kill_each_other(scene):
    field = scene.field()
    tags = [scene.put("Stalker", field + 4 * side * EAST, side) for side in (0, 1)]
    scene.run(400)
    assert [scene.unit(tag, side) for side, tag in enumerate(tags)] == [None, None]


def test_a_cannon_fires_only_with_power(scene):
    field = scene.field()
    scene.put("PhotonCannon", field)
    probe = scene.put("Probe", field + 5 * EAST, side=1)
    assert life(scene.run(100).unit(probe)) == 40
    scene.put("Pylon", field - 3 * EAST)
    assert scene.run(40).unit(probe) is None


@pytest.mark.parametrize("function", ["Attack_unit", "Attack_pt", "Smart_pt"])
def test_a_cannon_stays_on_its_site_whatever_it_is_told(scene, function):
    field = scene.field()
    scene.put("Pylon", field - 3 * EAST)
    cannon, probe = scene.put("PhotonCannon", field), scene.put("Probe", field + 10 * EAST, side=1)
    assert scene.settle().order(function, cannon, at=field + 10 * EAST, target=probe) == Result.SUCCESS
    assert gap(scene.run(40).unit(cannon), field) == 0


def test_a_new_unit_is_not_shot_in_place_of_an_enemy_that_just_died(scene):
    field = scene.field()
    enemy, _ = scene.put("Probe", field + 8 * NORTH, side=1), scene.put("Stalker", field)
    scene.settle().kill(enemy)
    newcomer = scene.run(4).put("Probe", field + 2 * EAST)
    assert life(scene.run(8).unit(newcomer)) == 40


@pytest.mark.parametrize(("function", "fights"), [("Move_pt", False), ("Attack_pt", True)])
def test_only_an_attack_move_stops_to_fight(scene, function, fights):
    field = scene.field()
    stalker, probe = (
        scene.put("Stalker", field - 8 * EAST),
        scene.put("Probe", field - 4 * EAST + 3 * NORTH, side=1),
    )
    scene.order(function, stalker, at=field + 8 * EAST)
    assert (scene.run(300).unit(probe, side=1) is None) == fights
    assert gap(scene.unit(stalker), field + 8 * EAST) < 0.5


@pytest.mark.parametrize(("losers", "score"), [((1,), 1), ((0,), 0), ((0, 1), 0.5)])
def test_a_side_loses_with_its_last_building(scene, losers, score):
    pylons = [scene.put("Pylon", scene.field(), side) for side in losers]
    scene.put("Zealot", scene.home + 4, losers[0])
    scene.kill(*(scene.own("Nexus", side)[0]["tag"] for side in losers))
    assert not scene.settle().is_over
    scene.kill(*pylons)
    assert scene.settle().is_over and scene.sim.scores(np.array([0])) == score


def test_the_time_limit_is_a_draw():
    scene = Scene(time_limit=100).run(1000)
    assert scene.is_over and scene.loop == 100 and scene.sim.scores(np.array([0])) == 0.5
