import numpy as np

from alphastar.game import bitmap
from alphastar.game.action import Result
from alphastar.game.observation import Alliance, Display
from tests.helpers import Scene, digest, gap, life, position

EAST = np.array([1, 0])


def cliff_edge(scene):
    """A point on the plateau and one below it, five tiles apart and away from the ramp."""
    size = scene.map["width"], scene.map["height"]
    flat = bitmap.unpack(scene.map["buildable"], *size) & (scene.obstacles() == 0)
    elevation = scene.map["elevation"][: size[1], : size[0]].astype(int)
    rows, columns = np.nonzero(flat[:-5] & flat[5:] & (elevation[:-5] - elevation[5:] == 16))
    high = min(np.stack([columns, rows], 1) + 0.5, key=lambda point: abs(point[0] - scene.home[0]))
    return high, np.add(high, (0, 5))


def glimpse(scene, point):
    scout = scene.put("Phoenix", point)
    scene.settle().kill(scout)
    scene.settle()


def test_a_side_starts_knowing_the_resources_and_nothing_of_the_enemy(scene):
    assert not (scene.units()["alliance"] == Alliance.ENEMY).any()
    near, far = (scene.nearest("MineralField", point) for point in (scene.home, scene.away))
    assert (near["display"], near["contents"]) == (Display.VISIBLE, 1800)
    assert (far["display"], far["contents"]) == (Display.SNAPSHOT, 0)


def test_a_unit_sees_as_far_as_its_sight(scene):
    field = scene.field() + 0.5
    scene.put("Probe", field)
    near, far = scene.put("Probe", field + 8 * EAST, side=1), scene.put("Probe", field - 9 * EAST, side=1)
    assert scene.settle().unit(near) is not None and scene.unit(far) is None


def test_high_ground_is_hidden_and_safe_until_something_flies_over(scene):
    high, low = cliff_edge(scene)
    above, below = scene.put("Probe", high), scene.put("Stalker", low, side=1)
    scene.order("HoldPosition_quick", below, side=1)
    assert scene.run(100).unit(below) is not None
    assert scene.unit(above, side=1) is None and life(scene.unit(above)) == 40
    scene.put("Phoenix", low, side=1)
    assert life(scene.run(20).unit(above, side=1)) < 40


def test_a_cliff_does_not_hide_what_flies(scene):
    high, low = cliff_edge(scene)
    phoenix = scene.put("Phoenix", high)
    scene.put("Probe", low, side=1)
    assert scene.settle().unit(phoenix, side=1) is not None


def test_a_dead_building_stays_as_a_snapshot_until_its_site_is_seen(scene):
    field = scene.field()
    pylon, probe = scene.put("Pylon", field, side=1), scene.put("Probe", field + 2, side=1)
    glimpse(scene, field)
    assert scene.unit(probe) is None
    scene.kill(pylon)
    snapshot = scene.run(100).unit(pylon)
    assert (snapshot["display"], life(snapshot), gap(snapshot, field)) == (Display.SNAPSHOT, 0, 0)
    glimpse(scene, field)
    assert scene.unit(pylon) is None


def test_an_enemy_in_sight_does_not_show_its_orders(scene):
    field = scene.field()
    scene.put("Probe", field)
    probe = scene.put("Probe", field + 2, side=1)
    scene.order("Move_pt", probe, side=1, at=field + 6)
    assert scene.settle().unit(probe)[["order_count", "order_x"]].item() == (0, 0)


def test_a_side_with_no_town_hall_has_its_buildings_revealed(scene):
    pylon = scene.put("Pylon", scene.field(), side=1)
    assert scene.settle().unit(pylon) is None
    scene.kill(scene.own("Nexus", side=1)[0]["tag"])
    assert scene.settle().unit(pylon) is not None


def test_a_unit_under_the_fog_cannot_be_targeted_or_commanded(scene):
    stalker, probe = scene.put("Stalker", scene.home + 4), scene.put("Probe", scene.field(), side=1)
    assert scene.settle().order("Attack_unit", stalker, target=probe) == Result.CANT_TARGET_THAT_UNIT
    assert scene.order("Stop_quick", probe) == scene.order("Stop_quick", 12345) == Result.ERROR


def test_what_happens_under_the_fog_changes_no_observation_and_no_result():
    def first_sides_view(is_eventful):
        scene = Scene().without_workers()
        field = scene.field()
        zealot, miner = scene.put("Zealot", scene.home + 4), scene.put("Probe", scene.home + 5)
        pylon = scene.put("Pylon", scene.away - 6 * np.sign(scene.away - scene.home), side=1)
        glimpse(scene, position(scene.settle().unit(pylon, side=1)))
        builder = scene.put("Probe", field + 0.5)
        patch = scene.nearest("MineralField", scene.away)
        enemy_miner = scene.put("Probe", (position(patch) + scene.away) / 2, side=1)
        if is_eventful:
            scene.kill(pylon)
            scene.put("Pylon", field + 10 * EAST, side=1)  # Under the site's far edge, just out of sight.
            scene.set(patch["tag"], contents=5)
            scene.order("Harvest_Gather_unit", enemy_miner, side=1, target=patch["tag"])
        scene.run(160).fund(400)
        view = [
            scene.order("Attack_unit", zealot, target=pylon),
            scene.order("Harvest_Gather_unit", miner, target=patch["tag"]),
            scene.order("Build_Nexus_pt", builder, at=field + 0.5 + 7 * EAST),
        ]
        scene.order("Stop_quick", builder)
        return view + [digest(scene.run(16).sim.observations[0]) for _ in range(5)]

    quiet = first_sides_view(False)
    assert quiet[:3] == [Result.SUCCESS] * 3
    assert first_sides_view(True) == quiet
