import numpy as np
import pytest

from alphastar.bots.styles import STYLES
from alphastar.bots.teacher import Teacher
from alphastar.game.action import Result
from alphastar.game.commands import to_commands
from alphastar.game.controller import SEAT
from alphastar.game.engine import GameSetup
from alphastar.sim.engine import Sim
from alphastar.sim.roster import MECHANICS_VERSION
from tests.helpers import BOTH_SIDES, MINUTE, Scene, command, digest

SETUP = GameSetup(3, "small", 20 * MINUTE)
PERIOD, TURNS = 21, 300


@pytest.fixture(scope="module")
def script():
    """Both sides' commands at each turn of a game with fighting, and what they saw after each."""
    sim, seats = Sim(1), np.zeros(2, SEAT)
    teacher = Teacher(2, sim.supported, np.random.default_rng(0), stray_rate=0.1)
    for side, style in enumerate(("rush", "timing")):
        seats["goal"][side] = STYLES[style].statistic.to_record()
        teacher.begin(side, seats[side])
    sim.start(0, SETUP)
    sim.run()
    turns = []
    for _ in range(TURNS):
        actions = teacher.decide(sim.observations, seats, BOTH_SIDES).actions
        commands = to_commands(sim.observations, BOTH_SIDES, actions)
        sim.issue(BOTH_SIDES, commands)
        sim.sleep(BOTH_SIDES, np.full(2, PERIOD))
        sim.run()
        if not sim.games["running"][0]:
            break
        turns.append((commands, [digest(seen) for seen in sim.observations]))
    assert len(turns) > TURNS // 2
    return turns


def follow(script, sim, game=0, splits=(PERIOD,), record=False):
    sides, everyone = 2 * game + BOTH_SIDES, np.arange(len(sim.observations))
    sim.start(game, SETUP, record)
    sim.run()
    for turn, (commands, expected) in enumerate(script):
        sim.issue(sides, commands)
        for loops in splits:
            sim.sleep(everyone, np.full(len(everyone), loops))
            sim.run()
        if turn % 20 == 19:
            assert [digest(sim.observations[side]) for side in sides] == expected


def test_a_game_is_the_same_however_its_loops_are_split(script):
    follow(script, Sim(1), splits=(1, 2, 13, 5))


def test_a_game_is_the_same_in_any_slot_beside_any_others(script):
    sim = Sim(3)
    sim.start(0, GameSetup(1, "large", MINUTE))
    sim.start(1, GameSetup(2, "medium", 20 * MINUTE), record=True)
    follow(script, sim, game=2)


def test_recording_changes_nothing(script):
    sim = Sim(1)
    follow(script, sim, record=True)
    assert sim.track(0).frames["loop"].tolist() == list(range(0, PERIOD * len(script) + 1, 16))


def test_a_slot_keeps_nothing_of_its_last_game(script):
    scene = Scene("256x256")
    zealots = [scene.put("Zealot", scene.home + 5) for _ in range(3)]
    scene.order("Attack_pt", zealots, at=scene.away)
    scene.run(MINUTE)
    follow(script[:1], scene.sim)
    assert scene.sim.issue(np.array([0]), command("Stop_quick", zealots))[0] == Result.ERROR
    follow(script, scene.sim)


def test_each_side_wakes_on_its_own_delay_and_holds_the_game_until_it_sleeps():
    sim = Scene().sim
    sim.sleep(BOTH_SIDES, np.array([5, 30]))
    assert sim.run()[0].tolist() == [0] and sim.run()[0].tolist() == []
    sim.sleep(np.array([0]), np.array([100]))
    assert sim.run()[0].tolist() == [1]
    assert sim.observations["loop"].tolist() == [5, 30]


def test_play_does_not_change_unless_the_mechanics_version_does():
    """Scripted with no teacher, so that a change to the bots does not trip it."""
    scene = Scene("small", seed=5)
    for side, start, goal in ((0, scene.home, scene.away), (1, scene.away, scene.home)):
        inwards, probes = np.sign(goal - start), scene.own("Probe", side)["tag"]
        scene.fund(400, side=side)
        scene.order("Train_Probe_quick", scene.own("Nexus", side)["tag"], side, repeat=3)
        scene.order("Build_Pylon_pt", probes[0], side, at=start + 8 * inwards)
        geyser = scene.nearest("VespeneGeyser", start, side)["tag"]
        scene.order("Build_Assimilator_unit", probes[1], side, target=geyser)
        army = ("Zealot", "Stalker", "Colossus", "VoidRay") if side else ("Adept", "Immortal", "Phoenix")
        tags = [
            scene.put(name, start + (4 + place / 4) * inwards, side) for place, name in enumerate(army * 2)
        ]
        scene.order("Attack_pt", tags, side, at=goal)
    played = "".join(digest(seen)[:6] for seen in scene.run(MINUTE).sim.observations)
    assert (MECHANICS_VERSION, played) == (4, "16aed008a9a6"), (
        "Games now play out differently, so old replays no longer rebuild. "
        "Raise MECHANICS_VERSION in alphastar/sim/roster.py and pin the new pair here."
    )
