"""What we rely on from an engine. On the served one by default, and on a real install under `-m sc2`."""

import contextlib
import json
import math
import os
import signal
from dataclasses import dataclass, replace

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from alphastar.bots.styles import STYLES
from alphastar.bots.teacher import Teacher
from alphastar.cli.doctor import doctor
from alphastar.game import bitmap
from alphastar.game.action import Result
from alphastar.game.engine import Computer, GameSetup
from alphastar.game.observation import Alliance
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import FUNCTIONS, RACES, UNITS
from alphastar.sc2.computer import BUILDS, DIFFICULTIES
from alphastar.sc2.engine import Sc2
from alphastar.sc2.install import Install
from alphastar.sim.roster import RULES_HASH, SUPPORTED
from alphastar.training.games.arena import Arena, Entrant
from replays.format import read_replay, write_replay
from replays.track import NEUTRAL_OWNER
from tests.sc2.driving import command, play_out, units_of
from tests.server.fixtures import served_install  # noqa: F401

MINUTE = 1344
EASIEST = Computer(DIFFICULTIES[0])


@dataclass
class Venue:
    install: Install
    engine: Sc2
    map: str

    def start(self, loops, computer=None, record=False):
        self.engine.start(0, GameSetup(1, self.map, loops, computer=computer), record)


@pytest.fixture(scope="module", params=["served", pytest.param("real", marks=pytest.mark.sc2)])
def venue(request):
    """One engine for all the tests, so each also begins where another left its processes."""
    is_served = request.param == "served"
    install = Install.find(request.getfixturevalue("served_install") if is_served else None)
    map_name = "SimSmall" if install.is_served else os.environ.get("SC2MAP", "Simple64")
    with contextlib.closing(Sc2(2, install)) as engine:
        yield Venue(install, engine, map_name)


def own(observation, name):
    units = units_of(observation)
    return units[(units["alliance"] == Alliance.SELF) & (units["type"] == UNITS[name])]


def entrant(engine, style):
    teacher = Teacher(len(engine.observations), SUPPORTED, np.random.default_rng(0))
    return Entrant(style, teacher, STYLES[style].statistic)


def outcomes_of(arena):
    outcomes = []
    while len(arena):
        outcomes += arena.step()
    return sorted(outcomes, key=lambda outcome: outcome.game)


def test_both_agents_first_see_a_protoss_start_of_their_own(venue):
    venue.start(MINUTE)
    assert venue.engine.run()[0].tolist() == [0, 1]
    for observation, other in zip(
        venue.engine.observations[:2], venue.engine.observations[1::-1], strict=True
    ):
        game_map, player = observation["map"], observation["player"]
        assert (observation["loop"], player["minerals"], RACES[player["race"]]) == (0, 50, "Protoss")
        assert (len(own(observation, "Nexus")), len(own(observation, "Probe"))) == (1, 12)
        assert game_map["enemy_start"].tolist() == other["map"]["start"].tolist()
        assert game_map["start"].tolist() in game_map["bases"].tolist()
        visible = bitmap.unpack(observation["visible"], game_map["width"], game_map["height"])
        (x, y), (enemy_x, enemy_y) = game_map["start"].astype(int), game_map["enemy_start"].astype(int)
        assert visible[y, x] and not visible[enemy_y, enemy_x]


def test_each_side_wakes_on_its_own_delay_until_the_limit_draws_the_game(venue):
    venue.start(100)
    scores, woke = play_out(venue.engine, delays=(7, 30))
    assert scores == {0: 0.5} and woke == {0: list(range(0, 100, 7)), 1: [0, 30, 60, 90]}
    assert venue.engine.observations["loop"][:2].tolist() == [100, 100]


def test_the_computer_is_never_due_and_sees_nothing(venue):
    venue.start(48, EASIEST)
    assert play_out(venue.engine)[1] == {0: [0, 16, 32]}
    assert venue.engine.observations["unit_count"][1] == 0 < venue.engine.observations["unit_count"][0]


@pytest.mark.parametrize("computer", [EASIEST, None])
def test_a_command_shows_within_two_loops_and_a_refused_one_is_counted(venue, computer):
    engine = venue.engine
    venue.start(MINUTE, computer)
    due, _ = engine.run()
    side = due[-1:]
    train = command("Train_Probe_quick", own(engine.observations[side[0]], "Nexus")["tag"])
    engine.command_results.clear()
    for _ in range(2):
        engine.issue(side, train)
        engine.sleep(due, np.full(len(due), 2))
        engine.run()
        (nexus,) = own(engine.observations[side[0]], "Nexus")
        assert (nexus["order_count"], nexus["orders"][0]) == (1, FUNCTIONS["Train_Probe_quick"])
    assert engine.command_results == {Result.SUCCESS: 1, Result.NOT_ENOUGH_MINERALS: 1}


def test_starting_again_abandons_the_game_in_the_slot(venue):
    venue.start(MINUTE)
    due, _ = venue.engine.run()
    venue.engine.sleep(due, np.array([500, 500]))
    venue.start(MINUTE, EASIEST)
    venue.start(32)
    assert play_out(venue.engine) == ({0: 0.5}, {0: [0, 16], 1: [0, 16]})


@pytest.mark.slow
def test_the_computer_plays_at_every_difficulty_and_build(venue):
    for index, difficulty in enumerate(DIFFICULTIES):
        venue.start(32, Computer(difficulty, BUILDS[index % len(BUILDS)]))
        assert play_out(venue.engine)[0] == {0: 0.5}


def test_teachers_play_recorded_games_side_by_side(venue, tmp_path):
    arena, setup = Arena(venue.engine), GameSetup(2, venue.map, 3 * MINUTE)
    rush = entrant(venue.engine, "rush")
    arena.start(0, setup, (rush, entrant(venue.engine, "greedy")), record=True)
    arena.start(
        1, replace(setup, computer=EASIEST), (rush, Entrant("computer", None, Statistic())), record=True
    )
    for outcome in outcomes_of(arena):
        assert outcome.score in (0, 0.5, 1) and outcome.built[0].order[:2] == ("Gateway", "Gateway")
        assert venue.engine.native_replay(outcome.game)
        write_replay(tmp_path / "game", outcome.replay)
        track = read_replay(tmp_path / "game").track
        assert track.frames["loop"].tolist() == [*range(0, outcome.loops, 16), outcome.loops]
        first = track.units[: track.frames["unit_count"][0]]
        agents = 1 if outcome.setup.computer else 2
        assert np.bincount(first["owner"])[:agents].tolist() == [13] * agents
        assert (first["seen_by"] == 1 << first["owner"])[first["owner"] != NEUTRAL_OWNER].all()
        neutral = first[first["owner"] == NEUTRAL_OWNER]
        assert 0 < len(np.unique(neutral[["x", "y"]])) == len(neutral)


def test_the_side_that_razes_the_other_wins(venue):
    arena, setup = Arena(venue.engine), GameSetup(3, venue.map, 15 * MINUTE)

    class Idle(Teacher):
        def decide(self, observations, seats, sides):
            decisions = super().decide(observations, seats, sides)
            decisions.actions["function"], decisions.actions["delay"] = FUNCTIONS["no_op"], 128
            return decisions

    idle = Entrant("idle", Idle(4, SUPPORTED, np.random.default_rng(0)), Statistic())
    rush = entrant(venue.engine, "rush")
    arena.start(0, setup, (rush, idle))
    arena.start(1, setup, (idle, rush))
    assert [outcome.score for outcome in outcomes_of(arena)] == [1, 0]
    assert (
        len(own(venue.engine.observations[0], "Nexus"))
        == len(own(venue.engine.observations[3], "Nexus"))
        == 1
    )


@pytest.mark.slow
@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP])
def test_an_agent_does_not_win_because_the_other_engine_failed(venue, harm):
    deadline_s = 20 if venue.install.is_served else 120
    with contextlib.closing(Sc2(1, venue.install, deadline_s)) as engine:
        setup = GameSetup(4, venue.map, 64)
        engine.start(0, setup)
        due, _ = engine.run()
        os.kill(engine.pids()[1], harm)
        engine.sleep(due, np.array([8, 32]))
        assert math.isnan(play_out(engine)[0][0])
        engine.start(0, setup)
        assert play_out(engine)[0] == {0: 0.5}


def test_a_served_install_never_passes_for_the_real_game(venue):
    assert (venue.engine.rules_hash == f"served-{RULES_HASH}") == (venue.map == "SimSmall")


def run_doctor(*arguments):
    app = typer.Typer()
    app.command()(doctor)
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"])
    return result.exit_code, {check["name"]: check for check in json.loads(result.stdout)["checks"]}


def test_doctor_plays_a_short_game(venue):
    code, checks = run_doctor("--install", venue.install.root, "--map", venue.map)
    assert code == 0 and checks["game"]["status"] == "ok" and venue.map in checks["maps"]["detail"]


def test_doctor_says_what_is_missing(tmp_path):
    code, checks = run_doctor("--install", tmp_path)
    assert code == 1 and "alphastar serve --install" in checks["install"]["detail"]
    (tmp_path / "Versions" / "Base75689").mkdir(parents=True)
    code, checks = run_doctor("--install", tmp_path)
    assert (
        code == 1
        and "map pack" in checks["maps"]["detail"]
        and checks["Battle.net cache"]["status"] == "note"
    )
    (tmp_path / "Maps").mkdir()
    (tmp_path / "Maps" / "Simple64.SC2Map").touch()
    code, checks = run_doctor("--install", tmp_path)
    assert code == 1 and "No SC2 binary" in checks["game"]["detail"]
