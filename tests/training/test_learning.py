"""The whole pipeline learns, in the skirmish: Void Rays beat Zealots, which beat Stalkers."""

import pytest

import alphastar
from alphastar.game.statistic import Statistic
from alphastar.model.agent import Agent

GAMES = 200
SETTINGS = {
    "workers.count": 1,
    "teachers.games": 100,
    "imitation.frames": 40_000,
    "league.population": {"main_exploiter": 0, "league_exploiter": 0},
    "league.rules.rival_share": 1,
    "evaluation": {"games_per_pair": 2, "focused_games": 0, "series_games": 2, "saved_replays": 0},
}


def with_army(run, unit):
    """The run's imitation agent, held to one army."""
    path, goal = run.parent / f"{unit}.agent", Statistic((unit,), (unit,))
    Agent.load(run / "agents" / "imitation.agent").revised(goals=(goal,), keeps_goal=True).save(path)
    return str(path)


def play(first, second):
    return alphastar.match(first, second, GAMES, quiet=True)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learning") / "run"
    alphastar.imitate("skirmish", folder, SETTINGS, quiet=True)
    return folder


def test_imitation_learns_to_make_the_army_of_its_z_and_to_fight_with_it(run):
    series = play(with_army(run, "VoidRay"), with_army(run, "Zealot"))
    assert series.made[0]["VoidRay"] > 2.5 and series.made[1]["Zealot"] > 6
    assert series.interval[0] > 0.7


def test_reinforcement_learns_to_beat_a_rival(run):
    rival = with_army(run, "Zealot")
    league = {"league.frames": 25_000, "league.learners.main.rival": rival}
    alphastar.train("skirmish", run, SETTINGS | league, quiet=True)
    before, after = play(f"{run}:imitation", rival), play(f"{run}:main", rival)
    assert before.win_rate < 0.6 and after.interval[0] > 0.7


@pytest.mark.slow
def test_a_reward_for_a_unit_doubles_how_many_are_made(run, tmp_path):
    league = {"league.frames": 35_000, "league.learners.main": {"make": "Stalker", "count": 6}}
    alphastar.train("skirmish", tmp_path, SETTINGS | league | {"start_from": f"{run}:imitation"}, quiet=True)
    before, after = (
        play(name, with_army(run, "Zealot")) for name in (f"{run}:imitation", f"{tmp_path}:main")
    )
    assert after.made[0]["Stalker"] >= 2 * before.made[0]["Stalker"] > 0
