import json

import numpy as np
import pytest

from alphastar.game.action import Result
from alphastar.game.vocabulary import FUNCTIONS
from tests.helpers import MINUTE, Scene, gap, position


def home_patches(scene):
    patches = [*scene.units("MineralField"), *scene.units("MineralField750")]
    return [patch for patch in patches if gap(patch, scene.home) < 10]


def send_workers(scene, count, resources):
    workers = []
    for place in range(count):
        resource = resources[place % len(resources)]
        workers.append(scene.put("Probe", (position(resource) + scene.home) / 2))
        assert scene.order("Harvest_Gather_unit", workers[-1], target=resource["tag"]) == Result.SUCCESS
    return workers


def income(scene, kind="collected_minerals"):
    """A minute's worth, once the workers have spread out."""
    before = scene.run(MINUTE // 2).player()[kind]
    return (scene.run(2 * MINUTE).player()[kind] - before) / 2


def mineral_income(workers):
    scene = Scene().without_workers()
    send_workers(scene, workers, home_patches(scene))
    return income(scene)


def build_assimilator(scene):
    geyser = scene.nearest("VespeneGeyser", scene.home)
    scene.fund(75)
    builder = scene.put("Probe", (position(geyser) + scene.home) / 2)
    assert scene.order("Build_Assimilator_unit", builder, target=geyser["tag"]) == Result.SUCCESS
    scene.run(520).kill(builder)
    return geyser, scene.settle().own("Assimilator")[0]


@pytest.mark.parametrize("workers", [8, 12, 16])
def test_a_worker_mines_55_to_60_a_minute_up_to_two_a_patch(workers):
    assert 55 * 0.95 <= mineral_income(workers) / workers <= 60 * 1.05


def test_a_base_saturates_at_three_workers_a_patch():
    at_16, at_24, at_32 = map(mineral_income, (16, 24, 32))
    assert 1.1 * at_16 < at_24
    # A real patch yields about 143 a minute at most.
    assert [at_24, at_32] == pytest.approx([8 * 143] * 2, rel=0.03)


def lone_patch_income(place, workers):
    scene = Scene().without_workers()
    patches = sorted(home_patches(scene), key=lambda patch: gap(patch, scene.home))
    patch = patches.pop(place)
    for other in patches:
        scene.set(other["tag"], alive=False)
    send_workers(scene, workers, [patch])
    return income(scene)


def test_a_near_patch_pays_more_than_a_far_one_until_both_are_full():
    near, far = ([lone_patch_income(place, workers) for workers in (1, 2, 3)] for place in (0, -1))
    # The real game's 45 and 39 a minute at Normal speed.
    assert near == pytest.approx([63, 126, 143], rel=0.06)
    assert far == pytest.approx([55, 110, 143], rel=0.06)


def test_workers_sent_to_one_patch_spread_over_the_line():
    scene = Scene().without_workers()
    send_workers(scene, 16, home_patches(scene)[:1])
    assert income(scene) == pytest.approx(mineral_income(16), rel=0.05)


@pytest.mark.parametrize(("place", "haul"), [(0, 225), (-1, 200)])
def test_a_mule_makes_nine_trips_to_a_near_patch_and_eight_to_a_far_one(place, haul):
    scene = Scene(races=("Terran", "Terran")).without_workers()
    patch = sorted(home_patches(scene), key=lambda patch: gap(patch, scene.home))[place]
    orbital = scene.put("OrbitalCommand", scene.field())
    assert scene.settle().order("Effect_CalldownMULE_unit", orbital, target=patch["tag"]) == Result.SUCCESS
    assert scene.run(1600).player()["collected_minerals"] == haul


def test_a_mining_surplus_scales_income_with_nothing_lost_to_rounding():
    scene = Scene().without_workers()
    scene.state["mining_surplus"] = -0.15
    send_workers(scene, 12, home_patches(scene))
    assert income(scene) == pytest.approx(0.85 * mineral_income(12), abs=1)


def test_income_after_a_minute_is_that_of_human_games(shared_data):
    replays = json.loads((shared_data / "replays" / "expected.json").read_text())
    players = [player for name in replays if name.startswith("ladder") for player in replays[name]["players"]]
    real = np.median([player["stats"][0]["mineral_rate"] for player in players if player["stats"]])
    # Of a human's 16 workers then, the newest has yet to deliver and one is away building.
    assert mineral_income(14) == pytest.approx(real, rel=0.07)


def test_three_workers_fill_a_geyser_at_160_a_minute(scene):
    _, assimilator = build_assimilator(scene)
    send_workers(scene, 3, [assimilator])
    assert income(scene, "collected_vespene") == pytest.approx(160, rel=0.05)
    counted = scene.own("Assimilator")[0]
    assert (counted["assigned_harvesters"], counted["ideal_harvesters"]) == (3, 3)
    send_workers(scene, 2, [assimilator])
    assert income(scene, "collected_vespene") <= 160 * 1.05


def test_a_patch_yields_what_it_holds_and_then_vanishes(scene):
    patch, *others = home_patches(scene)
    scene.set(patch["tag"], contents=7)
    (worker,) = send_workers(scene, 1, [patch])
    scene.run_until(lambda: scene.player()["collected_minerals"] > 5)
    assert scene.player()["collected_minerals"] == 7
    assert scene.unit(patch["tag"]) is None
    assert scene.own("Nexus")[0]["ideal_harvesters"] == 14
    assert scene.run(40).unit(worker)["order_target"] in [other["tag"] for other in others]


def test_workers_leave_an_empty_geyser(scene):
    geyser, assimilator = build_assimilator(scene)
    scene.set(geyser["tag"], contents=10)
    send_workers(scene, 3, [assimilator])
    assert scene.run(MINUTE).player()["vespene"] == 10
    assert scene.own("Probe")["order_count"].tolist() == [0, 0, 0]
    assert scene.own("Assimilator")[0]["ideal_harvesters"] == 0


def test_workers_outlive_the_assimilator_that_they_are_in(scene):
    _, assimilator = build_assimilator(scene)
    send_workers(scene, 3, [assimilator])
    scene.run_until(lambda: len(scene.settle().own("Probe")) == 2)
    scene.kill(assimilator["tag"])
    assert len(scene.run(40).own("Probe")) == 3


def test_repeating_an_order_does_not_book_up_a_resource(scene):
    _, assimilator = build_assimilator(scene)
    workers = send_workers(scene, 2, [assimilator])
    for turn in range(100):
        scene.run(8).order("Harvest_Gather_unit", workers[turn % 2], target=assimilator["tag"])
    before = scene.player()["vespene"]
    assert scene.run(200).player()["vespene"] >= before + 8


def test_a_loaded_worker_shows_a_return_order(scene):
    (worker,) = send_workers(scene, 1, home_patches(scene))
    scene.settle().run_until(lambda: scene.unit(worker)["buffs"][0])
    assert scene.unit(worker)["orders"][0] == FUNCTIONS["Harvest_Return_quick"]
    assert scene.unit(worker)["order_target"] == scene.own("Nexus")[0]["tag"]
