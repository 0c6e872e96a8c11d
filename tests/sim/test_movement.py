import numpy as np
import pytest
from scipy.spatial.distance import pdist

from tests.helpers import MINUTE, Scene, gap, position

EAST, NORTH = np.eye(2)


def walk(scene, tag, point):
    """The unit's position at each tick of its way."""
    scene.order("Move_pt", tag, at=point)
    path = [position(scene.run(4).unit(tag))]
    while scene.unit(tag)["order_count"]:
        assert len(path) < MINUTE, "it never arrived"
        path.append(position(scene.run(4).unit(tag)))
    return np.array(path)


def stays_in_the_open(scene, path):
    tiles = path.astype(int)
    return not scene.obstacles()[tiles[:, 1], tiles[:, 0]].any()


@pytest.mark.parametrize(("name", "speed"), [("Zealot", 3.15), ("Stalker", 4.13), ("Phoenix", 5.95)])
def test_units_move_at_the_speeds_that_the_game_shows(scene, name, speed):
    start = scene.field() - 6 * EAST
    tag = scene.put(name, start)
    scene.order("Move_pt", tag, at=start + 14 * EAST)
    assert gap(scene.run(44).unit(tag), start) * 22.4 / 44 == pytest.approx(speed, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_an_army_finds_its_way_down_one_ramp_and_up_the_other(seed):
    scene = Scene("small", seed).without_workers()
    inwards = np.sign(scene.away - scene.home)
    goal = scene.away - 6 * inwards
    probes = [scene.put("Probe", scene.home + inwards * (4 + place / 10)) for place in range(20)]
    path = walk(scene, probes[0], goal)
    assert stays_in_the_open(scene, path) and np.linalg.norm(path[-1] - goal) < 0.5
    scene.order("Move_pt", probes, at=goal)
    assert max(gap(probe, goal) for probe in scene.run(MINUTE).own("Probe")) < 5


def test_a_wall_is_walked_round_and_flown_over(scene):
    field = scene.field()
    for step in range(-4, 5, 2):
        scene.put("Pylon", field + step * NORTH)
    on_foot, by_air = (
        walk(scene, scene.put(name, field - 4 * EAST), field + 4 * EAST) for name in ("Zealot", "VoidRay")
    )
    assert stays_in_the_open(scene, on_foot) and np.abs(on_foot - field)[:, 1].max() >= 5
    assert np.linalg.norm(on_foot[-1] - field - 4 * EAST) < 0.5
    assert np.abs(by_air - field)[:, 1].max() == 0


def test_a_walled_in_unit_gets_out_once_the_wall_falls(scene):
    field = scene.field()
    wall = [scene.put("Pylon", field + offset) for offset in 2 * np.array([EAST, NORTH, -EAST, -NORTH])]
    zealot = scene.put("Zealot", field)
    assert np.abs(walk(scene, zealot, field + 6) - field).max() < 1
    scene.kill(wall[2])
    assert np.linalg.norm(walk(scene.settle(), zealot, field + 6)[-1] - field - 6) < 0.5


def test_a_unit_does_not_try_to_squeeze_between_touching_corners(scene):
    field = scene.field()
    scene.put("Pylon", field + EAST - NORTH)
    scene.put("Pylon", field + NORTH - EAST)
    assert np.linalg.norm(walk(scene, scene.put("Zealot", field - 3), field + 3)[-1] - field - 3) < 0.5


def test_a_heap_of_units_spreads_out(scene):
    field = scene.field()
    for offset in np.random.default_rng(0).uniform(-0.1, 0.1, (12, 2)):
        scene.put("Zealot", field + offset)
    assert pdist([position(zealot) for zealot in scene.run(200).own("Zealot")]).min() > 0.95


def test_a_foundation_pushes_units_off_its_site(scene):
    field = scene.field()
    zealot = scene.put("Zealot", field)
    scene.fund(400)
    scene.order("Build_Nexus_pt", scene.put("Probe", field + 4), at=field)
    assert len(scene.run(60).own("Nexus")) == 2
    assert stays_in_the_open(scene, position(scene.unit(zealot))[None])


def test_queued_moves_are_made_in_turn(scene):
    field = scene.field()
    zealot = scene.put("Zealot", field)
    scene.order("Move_pt", zealot, at=field + 5 * EAST)
    scene.order("Move_pt", zealot, at=field + 5 * NORTH, queued=True)
    scene.settle().run_until(lambda: gap(scene.unit(zealot), field + 5 * EAST) < 0.5)
    scene.run_until(lambda: gap(scene.unit(zealot), field + 5 * NORTH) < 0.5)
