import numpy as np

from alphastar.game.census import CENSUS, take_census
from alphastar.game.controller import SEAT
from alphastar.game.jit import scratch
from alphastar.game.statistic import ORDER_LENGTH, Statistic, edit_distance, list_outstanding, note_progress
from alphastar.game.vocabulary import UNITS
from tests.helpers import Scene


def slow_edit_distance(one, other):
    if not (one and other):
        return len(one) + len(other)
    return min(
        slow_edit_distance(one[1:], other) + 1,
        slow_edit_distance(one, other[1:]) + 1,
        slow_edit_distance(one[1:], other[1:]) + (one[0] != other[0]),
    )


def noted(scene, seats):
    note_progress(scene.settle().sim.observations, np.array([0]), seats)
    return Statistic.from_record(seats["progress"]["statistic"][0])


def test_edit_distance_agrees_with_its_definition():
    rng = np.random.default_rng(0)
    for _ in range(200):
        orders = [rng.integers(1, 4, rng.integers(6)).tolist() for _ in range(2)]
        padded = [np.array(order + [0] * (ORDER_LENGTH - len(order)), np.int16) for order in orders]
        assert edit_distance(*padded) == slow_edit_distance(*orders)


def test_z_survives_a_round_trip_through_its_record():
    statistic = Statistic(("Gateway", "Zealot", "Gateway"), ("Zealot", "Gateway"), ("ProtossShieldsLevel1",))
    assert Statistic.from_record(statistic.to_record()) == statistic
    assert Statistic.from_record(Statistic().to_record()) == Statistic()


def test_progress_counts_each_own_building_and_fighter_once_and_for_good():
    scene, seats = Scene(), np.zeros(1, SEAT)
    assert noted(scene, seats).order == ()
    field = scene.field()
    scene.put("Pylon", field)
    scene.put("Forge", field - 4, side=1)
    zealot = scene.put("Zealot", field + 3)
    assert noted(scene, seats).order == noted(scene, seats).order == ("Zealot",)
    scene.kill(zealot)
    scene.settle().put("Zealot", field + 3)
    scene.put("Nexus", scene.map["bases"][1])
    assert noted(scene, seats).order == ("Zealot", "Zealot", "Nexus")


def test_after_twenty_items_only_the_set_of_units_grows():
    scene, seats = Scene(), np.zeros(1, SEAT)
    for name in ["Zealot"] * 20 + ["Stalker"]:
        scene.put(name, scene.home + 5)
    progress = noted(scene, seats)
    assert progress.order == ("Zealot",) * 20 and "Stalker" in progress.units


def test_what_is_built_or_on_order_is_not_outstanding():
    scene, census, outstanding = Scene(), scratch(CENSUS), np.zeros(4, np.int16)
    field = scene.field()
    scene.put("Pylon", field)
    gateway = scene.put("Gateway", field + 3)
    scene.fund(100)
    scene.settle().order("Train_Zealot_quick", gateway)
    take_census(scene.settle().sim.observations[0], census)
    order = Statistic(("Gateway", "Nexus", "Zealot", "Gateway", "Zealot")).to_record()["order"]
    list_outstanding(order, census, outstanding)
    assert outstanding.tolist() == [UNITS["Nexus"], UNITS["Gateway"], UNITS["Zealot"], 0]
