import json

import numpy as np
import pytest
from scipy.stats import binomtest

from league.errors import LeagueError
from league.payoff import Payoff, Series
from league.results import GameResult


def table(players, *games):
    return Payoff.from_results(players, [GameResult(*game, seed=0, length=1) for game in games])


def test_draws_count_half_whoever_moved_first():
    payoff = table("abc", ("a", "b", 1), ("b", "a", 0), ("b", "a", 0.5), ("b", "a", 1))
    assert json.loads(json.dumps(payoff.to_json(), allow_nan=False)) == {
        "players": ["a", "b", "c"],
        "win_rate": [[0.5, 0.625, None], [0.375, 0.5, None], [None, None, 0.5]],
        "games": [[0, 4, 0], [4, 0, 0], [0, 0, 0]],
        "interval": [
            [None, list(Series(2, 1, 1).interval), None],
            [list(Series(1, 1, 2).interval), None, None],
            [None, None, None],
        ],
    }


def test_self_play_and_outsiders_count_for_nothing():
    assert not table("ab", ("a", "a", 1), ("a", "stranger", 1)).games.any()


@pytest.mark.parametrize("seed", range(5))
def test_a_subset_equals_the_table_of_those_players_games(seed):
    rng = np.random.default_rng(seed)
    games = [(*rng.choice(list("abcde"), 2), rng.choice([0, 0.5, 1])) for _ in range(40)]
    whole = table("abcde", *games)
    assert whole.subset("dab").to_json() == table("dab", *games).to_json()
    assert whole.games.sum() == 2 * sum(first != second for first, second, _ in games)
    np.testing.assert_allclose((whole.win_rate + whole.win_rate.T)[whole.games > 0], 1)


@pytest.mark.parametrize(("names", "cause"), [("az", "'z' is not in"), ("aa", "'a' is listed twice")])
def test_a_subset_refuses_unknown_and_repeated_names(names, cause):
    with pytest.raises(LeagueError, match=cause):
        table("ab").subset(names)


def test_a_series_worked_by_hand():
    assert Series.from_scores(np.array([1] * 7 + [0.5] * 2 + [0])).to_json() == {
        "wins": 7,
        "draws": 2,
        "losses": 1,
        "win_rate": 0.8,
        "interval": pytest.approx([0.4902, 0.9433], abs=1e-4),
    }


@pytest.mark.parametrize(("wins", "losses"), [(0, 7), (13, 0), (1, 1), (240, 160)])
def test_the_interval_is_wilsons_and_holds_the_win_rate(wins, losses):
    series = Series(wins, 0, losses)
    assert series.interval == pytest.approx(binomtest(wins, wins + losses).proportion_ci(method="wilson"))
    assert 0 <= series.interval[0] <= series.win_rate <= series.interval[1] <= 1


def test_an_empty_series_claims_nothing():
    summary = Series.from_scores([]).to_json()
    assert (summary["win_rate"], summary["interval"]) == (None, [0, 1])


def test_a_reward_is_not_taken_for_a_score():
    with pytest.raises(LeagueError, match="-1"):
        Series.from_scores([1, -1])
    with pytest.raises(LeagueError, match="-1"):
        GameResult("a", "b", -1, seed=0, length=1)
