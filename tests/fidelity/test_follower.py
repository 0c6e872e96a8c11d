from dataclasses import replace

import pytest

from alphastar.fidelity.follower import Follower, perform
from alphastar.fidelity.reading import PLAYED_LOOPS, read_humans
from alphastar.fidelity.script import Errand, Loss, Script, Step, Task
from alphastar.fidelity.steps import CALL_MULE, CANCEL
from alphastar.game.rules import PRODUCTS
from alphastar.game.vocabulary import UNITS
from replays.opening import Life

HALL, WORKERS = 1, tuple(range(2, 14))
SITE = (30.0, 20.0)
PATCH_TILES = (14, 21), (13, 20), (14, 18), (14, 16), (16, 14), (17, 13), (19, 14), (21, 13)


def script(*events, race="Protoss", hall="Nexus", worker="Probe"):
    settlers = Life(HALL, hall, 0, (20, 20), 0), *(Life(tag, worker, 0, (18, 18), 0) for tag in WORKERS)
    patches = tuple(Life(100 + place, "MineralField", 0, tile, 0) for place, tile in enumerate(PATCH_TILES))
    return Script(race, settlers, patches, ((20.5, 20.5), (60.5, 60.5)), events)


def buy(loop, name, tag, **fields):
    return Step(loop, PRODUCTS["function"][UNITS[name]], product=UNITS[name], yields=(tag,), **fields)


def test_a_building_waits_for_the_human_and_for_money_and_is_not_passed():
    nexus, probe = buy(100, "Nexus", 50, point=(32.5, 28.5)), buy(104, "Probe", 51, actor=HALL)
    pylon = buy(3000, "Pylon", 52, point=SITE)
    sent = [Errand(0, Task.BUILD, (2,), nexus.point, 50), Errand(2000, Task.BUILD, (3,), SITE, 52)]
    began = perform(script(sent[0], nexus, probe, sent[1], pylon)).began
    # Eleven workers need about 750 loops for the 350 that are missing.
    assert 650 < began[nexus] < 900 and began[probe] > began[nexus]
    assert 3000 <= began[pylon] <= 3008


def test_nothing_is_bought_with_nothing_mined():
    first, second = (buy(loop, "Probe", loop, actor=HALL) for loop in (20, 400))
    performance = perform(script(first, second), mining_rate=0)
    assert performance.gathered == 0 and list(performance.began) == [first]


@pytest.mark.parametrize("event", [Errand(0, Task.GO, WORKERS[:1], (40.0, 40.0)), Loss(0, WORKERS[0])])
def test_a_worker_that_the_human_sent_away_or_lost_does_not_mine(event):
    assert perform(script(event)).gathered / perform(script()).gathered == pytest.approx(11 / 12, abs=0.015)


def test_a_late_scv_finishes_its_building_before_it_obeys_what_came_after():
    depot = buy(20, "SupplyDepot", 50, point=SITE)
    events = Errand(0, Task.BUILD, (2,), SITE, 50), depot, Errand(510, Task.GATHER, (2,), target=100)
    follower = Follower(script(*events, race="Terran", hall="CommandCenter", worker="SCV"))
    follower.play_until(1000)
    stage = follower.stage
    assert follower.began[depot] > 100
    assert stage.finished[stage.slot(50)] and stage.resource(stage.slot(2)) >= 0


def test_a_drone_is_itself_again_after_its_building_is_cancelled():
    hatchery = buy(1000, "Hatchery", 50, point=(32.5, 28.5))
    events = Errand(800, Task.BUILD, (2,), hatchery.point, 50), hatchery, Step(1100, CANCEL, 50)
    home = Errand(1110, Task.GATHER, (2,), target=100)
    follower = Follower(script(*events, home, race="Zerg", hall="Hatchery", worker="Drone"))
    follower.play_until(1200)
    assert follower.stage.is_gone(50) and follower.stage.resource(follower.stage.slot(2)) == 0


def test_a_real_opening_is_paid_for_to_the_last_mineral(shared_data):
    for human in read_humans(shared_data / "replays" / "ladder" / "4.9.3-TvZ-06.SC2Replay"):
        # With a quiet end, so that no builder is on its way with the money.
        events = tuple(event for event in human.script.events if event.loop < 4400)
        follower = Follower(replace(human.script, events=events))
        follower.play_until(PLAYED_LOOPS)
        bought = [PRODUCTS[step.product] for step in follower.began if step.function != CALL_MULE]
        spent, player = sum(price["minerals"] + price["gas"] for price in bought), follower.stage.player
        assert spent > 2500 and player["minerals"] + player["vespene"] == 50 + follower.gathered - spent
