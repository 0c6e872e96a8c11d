from collections import Counter

import numpy as np
import pytest

from alphastar.bots.styles import STYLES, style_of
from alphastar.game.library import human_statistics
from alphastar.game.projection import project
from alphastar.game.statistic import Statistic
from alphastar.sim.roster import SUPPORTED
from tests.helpers import play

GOALS = {name: style.statistic for name, style in STYLES.items()}
LENGTHS = [20, pytest.param(100, marks=pytest.mark.slow)]


def win_rate(one, other, games, stray_rates=(0.0, 0.0)):
    """Of the first goal, over the same maps from both starts."""
    there = play([(one, other)] * (games // 2), stray_rates=stray_rates)
    back = play([(other, one)] * (games // 2), stray_rates=stray_rates[::-1])
    return np.mean([game.score for game in there] + [1 - game.score for game in back])


def built_in_peace(goals, minutes=6):
    outcomes = play([(goal, Statistic()) for goal in goals], stray_rates=(0, 1), minutes=minutes)
    return [outcome.built[0] for outcome in outcomes]


@pytest.mark.parametrize("name", STYLES)
def test_a_styles_own_build_order_implies_that_style(name):
    assert style_of(GOALS[name]) == name


def test_a_teacher_builds_what_a_human_built():
    goals = [project(true, SUPPORTED).statistic for true in human_statistics("Protoss")[:8]]
    for goal, built in zip(goals, built_in_peace(goals), strict=True):
        opening = Counter(goal.order[:8])
        assert not opening - Counter(built.order), (goal.order, built.order)


def test_a_teacher_adds_the_buildings_that_its_order_needs_and_researches_its_upgrades():
    goal = Statistic(
        ("Assimilator", "Assimilator", "Forge", "Phoenix"), upgrades=("ProtossGroundWeaponsLevel1",)
    )
    (outcome,) = play([(goal, GOALS["defensive"])], minutes=6)
    assert {"Gateway", "CyberneticsCore", "Stargate", "Phoenix"} <= set(outcome.built[0].units)
    assert outcome.built[0].upgrades == goal.upgrades


def test_a_teacher_plays_on_when_given_another_races_order():
    (built,) = built_in_peace([Statistic(("Barracks", "Marine", "Zergling", "Gateway"))], minutes=3)
    assert "Gateway" in built.order


@pytest.mark.parametrize("games", LENGTHS)
@pytest.mark.parametrize(
    ("winner", "loser"), [("rush", "greedy"), ("greedy", "defensive"), ("defensive", "rush")]
)
def test_styles_beat_one_another_in_a_cycle(winner, loser, games):
    assert win_rate(GOALS[winner], GOALS[loser], games) > 0.5


@pytest.mark.parametrize("name", STYLES)
def test_every_style_beats_random_play(name):
    assert win_rate(GOALS[name], Statistic(), games=2, stray_rates=(0, 1)) == 1


@pytest.mark.parametrize("games", [20, pytest.param(200, marks=pytest.mark.slow)])
def test_neither_start_is_favoured(games):
    mirrors = [(goal, goal) for goal in GOALS.values()] * (games // len(GOALS))
    score = np.mean([outcome.score for outcome in play(mirrors, stray_rates=(0.02, 0.02))])
    assert abs(score - 0.5) < 3 * 0.5 / games**0.5  # Three standard errors.
