import json

import pytest

from alphastar.fidelity.errands import find_errands
from alphastar.fidelity.reading import OPENING_LOOPS, Unfit, gathered, read_humans
from alphastar.fidelity.script import Errand, Step, Task
from alphastar.fidelity.steps import CHRONO_BOOST, INJECT, find_steps
from alphastar.game.vocabulary import UNITS
from replays.clicks import Click
from replays.opening import Conduct, Life
from replays.sc2replay import open_sc2replay
from replays.tracker import Event, decode_events

# Three builds that pack their commands differently.
NAMES = ("4.0.1-PvZ-01", "4.9.3-TvZ-06", "5.0.13-PvT-07")
PATCH = Life(90, "MineralField", 0, (20, 26), 0)


@pytest.fixture(scope="module")
def humans(shared_data):
    paths = [shared_data / "replays" / "ladder" / f"{name}.SC2Replay" for name in NAMES]
    return [(path, human) for path in paths for human in read_humans(path)]


def conduct(*lives, clicks=()):
    return Conduct({life.tag: life for life in lives}, clicks=list(clicks))


def born(tag, name, loop=0, **fields):
    return Life(tag, name, loop, (20, 20), loop, **fields)


def test_a_steady_rate_sums_to_itself_times_the_time():
    rates = [(1, 0, 0), *((loop, 1000, 344) for loop in range(160, 5600, 160))]
    # The first sample counts for two thirds, and the sum is read 40 loops on.
    assert gathered(rates) == pytest.approx(OPENING_LOOPS - 160 / 3 + 40)
    with pytest.raises(Unfit):
        gathered(rates[:-1])


def test_summed_rates_agree_with_the_bank_and_the_spending_that_the_game_records(humans):
    """Early on, and not for Zerg: those books omit research and count a building's Drone twice."""
    for path, human in humans:
        if human.script.race != "Zerg":
            with open_sc2replay(path) as (archive, _):
                events = list(decode_events(archive.read_file("replay.tracker.events")))
            stats = {
                loop: fields[1]
                for loop, event, fields in events
                if event == Event.PLAYER_STATS and fields[0] == human.number
            }
            rates = [(loop, row[2], row[3]) for loop, row in stats.items()]
            books = {loop: sum(row[key] for key in (0, 1, *range(5, 23))) for loop, row in stats.items()}
            # What is only queued is in no book, so the best of several samples is compared.
            gaps = [books[loop] - books[1] - gathered(rates, loop) for loop in range(1600, 2600, 160)]
            assert abs(max(gaps)) < 40


def test_scripts_hold_each_building_at_the_loop_that_s2protocol_gives(humans, shared_data):
    expected = json.loads((shared_data / "replays" / "expected.json").read_text())
    for path, human in humans:
        order = expected[f"ladder/{path.name}"]["players"][human.number - 1]["build_order"]
        started = {(loop, name) for loop, name, how in order if how == "started" and loop < OPENING_LOOPS}
        steps = [event for event in human.script.events if isinstance(event, Step) and event.yields]
        assert started and started <= {(step.loop, UNITS.names[step.product]) for step in steps}


def test_selections_show_who_built_nearly_every_building(humans):
    errands = [event for _, human in humans for event in human.script.events if isinstance(event, Errand)]
    builders = [errand.units for errand in errands if errand.task == Task.BUILD]
    assert len(builders) > 50 and sum(map(bool, builders)) >= 0.95 * len(builders)


def test_a_boosted_unit_is_begun_later_than_its_build_time_says():
    boost = Click(1000, (1,), ability=7, point=(20.5, 20.5), target=1)
    lives = born(1, "Nexus"), born(2, "Probe", 900, maker=1), born(3, "Probe", 1100, maker=1)
    steps = find_steps(conduct(*lives, clicks=[boost]), 1, (PATCH,))
    # The last 100 loops did the work of 150, out of 272.
    assert {step.yields: step.loop for step in steps} == {(): 1000, (2,): 900 - 272, (3,): 1100 - 222}
    assert steps[0].function == CHRONO_BOOST


def test_only_larvae_that_come_in_a_burst_are_an_inject():
    larvae = [born(loop, "Larva", loop, maker=1) for loop in (2000, 2240, 2480, 3000, 3004, 3008, 3010)]
    steps = find_steps(conduct(born(1, "Hatchery"), *larvae), 1, (PATCH,))
    assert [(step.function, step.loop) for step in steps] == [(INJECT, 3000 - 640)]


def test_a_drone_follows_its_egg_or_else_its_hatchery_but_not_the_army_rally():
    eggs = [born(tag, "Larva", maker=1, forms=[(10, "Egg")]) for tag in (2, 3)]
    drones = [born(egg.tag + 10, "Drone", 282, maker=egg.tag) for egg in eggs]
    under_fog = Click(20, (1,), point=(20.0, 26.5), target=0)
    clicks = under_fog, Click(30, (1,), point=(50.0, 50.0)), Click(40, (3,), point=(60.0, 60.0))
    errands = find_errands(conduct(born(1, "Hatchery"), *eggs, *drones, clicks=clicks), (PATCH,))
    assert errands == [
        Errand(282, Task.GATHER, (12,), (20.0, 26.5), PATCH.tag),
        Errand(282, Task.GO, (13,), (60.0, 60.0)),
    ]
