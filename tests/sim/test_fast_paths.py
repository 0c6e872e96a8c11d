"""The engine's short cuts, each held to the plain way of working out the same thing."""

import numpy as np
import pytest
from scipy import ndimage

from alphastar.game import bitmap
from alphastar.game.engine import GameSetup
from alphastar.game.rules import UNIT_RULES
from alphastar.sim.engine import Sim
from alphastar.sim.movement import _push_on
from alphastar.sim.pathing import flow_field
from alphastar.sim.state import ANY_OBSTACLE, CROWD, NOBODY, TICK_LOOPS
from alphastar.sim.tags import slot_of
from tests.helpers import Scene


@pytest.mark.parametrize("size", ["64x64", "129x70", "256x256"])
def test_sight_is_each_units_circle_less_the_ground_above_it(size):
    scene, rng = Scene(size), np.random.default_rng(0)
    height, width = scene.obstacles().shape
    free = np.argwhere(scene.obstacles() == 0)[:, ::-1] + 0.5
    for place, point in enumerate([free[0], free[-1], *rng.choice(free, 12)]):
        scene.put(("Zealot", "Observer", "Stalker")[place % 3], point)
    scene.run(8)
    levels = scene.state["levels"][: width * height].reshape(height, width)
    (rows, columns), expected = np.indices((height, width)), np.zeros((height, width), bool)
    bodies = scene.state["bodies"]
    for body in bodies[bodies["alive"] & (bodies["owner"] == 0)]:
        x, y, rule = int(body["x"]), int(body["y"]), UNIT_RULES[body["type"]]
        circle = np.hypot(columns - x, rows - y) <= int(rule["sight"]) + 0.5
        expected |= circle & (rule["is_flying"] | (levels <= levels[y, x]))
    assert np.array_equal(scene.sim.observations[0]["visible"], bitmap.pack(expected))


def test_a_small_maps_sight_is_gone_from_a_larger_one_in_its_slot():
    used, fresh = Sim(1), Sim(1)
    used.start(0, GameSetup(0, "small", 1))
    for sim in (used, fresh):
        sim.start(0, GameSetup(0, "large", 1))
        sim.run()
    assert np.array_equal(used.observations["visible"], fresh.observations["visible"])


def test_a_search_taken_up_again_gives_what_a_whole_one_does():
    scene, rng = Scene("medium"), np.random.default_rng(0)
    is_free = scene.obstacles() == 0
    goal, *starts = rng.choice(np.flatnonzero(is_free), 12)
    reached, expected = np.zeros_like(is_free), np.zeros(is_free.size, int)
    reached.flat[goal] = True
    for _ in range(300):
        expected += ~reached.ravel()
        reached = ndimage.binary_dilation(reached, mask=is_free)
    for start in sorted(starts, key=expected.__getitem__) + starts:
        steps = flow_field(scene.state, start, goal, ANY_OBSTACLE)
        is_needed = expected < expected[start]
        is_needed[start] = True
        assert np.array_equal(steps[is_needed], expected[is_needed])
        assert (steps[~is_needed] >= expected[start]).all()


@pytest.mark.parametrize("count", [1, 31, 32, 33, 100])
def test_the_push_on_a_unit_is_the_sum_of_its_overlaps(count):
    crowd, rng = np.zeros(1, CROWD)[0], np.random.default_rng(count)
    crowd["x"], crowd["y"], crowd["radius"] = rng.uniform(0, [[5], [5], [1]], (3, len(crowd["x"])))
    points, radii = (crowd["x"] + 1j * crowd["y"])[:count], crowd["radius"][:count]
    for member in range(count):
        away, contact = np.delete(points[member] - points, member), np.delete(radii[member] + radii, member)
        push = (away / abs(away) * np.maximum(contact - abs(away), 0)).sum()
        assert _push_on(crowd, count, member) == pytest.approx((push.real, push.imag), abs=1e-4)


@pytest.mark.parametrize("target", ["Zergling", "Ultralisk"])
@pytest.mark.parametrize("spare", [-0.02, 0.02])
def test_a_target_of_any_size_is_chosen_up_to_the_edge_of_the_range(target, spare):
    scene = Scene()
    middle, bodies = scene.field(), scene.state["bodies"]
    stalker, other = scene.put("Stalker", middle), scene.dummy(target, middle + 3)
    scene.order("HoldPosition_quick", stalker)
    reach = 6 + bodies["radius"][[slot_of(stalker), slot_of(other)]].sum()
    scene.set(other, x=middle[0] + reach + spare, y=middle[1])
    scene.run(4 * TICK_LOOPS)
    assert bodies["victim"][slot_of(stalker)] == (slot_of(other) if spare < 0 else NOBODY)
