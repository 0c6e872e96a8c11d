import json
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog

from league.errors import LeagueError
from league.nash import known_mixture, nash_mixture
from league.team import pick_team

ROCK_PAPER_SCISSORS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])


def names(count):
    return [f"p{index}" for index in range(count)]


def random_game(seed, count):
    upper = np.triu(np.random.default_rng(seed).uniform(-1, 1, (count, count)), 1)
    return upper - upper.T


def solve(payoff):
    mixture = nash_mixture(names(len(payoff)), (np.asarray(payoff) + 1) / 2)
    assert mixture.exploitability < 1e-6
    return np.array(list(mixture.weights.values()))


def dense(count, equilibrium):
    weights = np.zeros(count)
    weights[equilibrium["support"]] = equilibrium["weights"]
    return weights


def published(shared_data, game):
    expected = json.loads((shared_data / "payoff" / "expected.json").read_text())[game]
    return np.load(shared_data / "payoff" / expected["file"])["payoff"], expected


@pytest.mark.parametrize(
    ("payoff", "weights"),
    [
        pytest.param([[0]], [1], id="alone"),
        pytest.param([[0, -0.02], [0.02, 0]], [0, 1], id="a narrow winner takes all"),
        pytest.param(np.zeros((4, 4)), [0.25] * 4, id="all even"),
        pytest.param(ROCK_PAPER_SCISSORS, [1 / 3] * 3, id="cycle"),
        # In a cycle of three, each weight is proportional to the margin between the other two.
        pytest.param([[0, 0.2, -0.4], [-0.2, 0, 0.6], [0.4, -0.6, 0]], [1 / 2, 1 / 3, 1 / 6], id="uneven"),
        pytest.param(
            ROCK_PAPER_SCISSORS[np.ix_([0, 0, 1, 2], [0, 0, 1, 2])], [1 / 6, 1 / 6, 1 / 3, 1 / 3], id="clones"
        ),
        # The first two tie, but the third beats any mix with more than a quarter of the first.
        pytest.param([[0, 0, -0.6], [0, 0, 0.2], [0.6, -0.2, 0]], [1 / 4, 3 / 4, 0], id="an unused threat"),
    ],
)
def test_games_worked_by_hand(payoff, weights):
    np.testing.assert_allclose(solve(payoff), weights, atol=1e-6)


@pytest.mark.parametrize(
    "game", ["alphastar_100", "kuhn_poker_64", "connect_four_100", "blotto_10_4_286", "soccer_10"]
)
def test_real_games_give_the_reference_maximum_entropy_mixture(shared_data, game):
    payoff, expected = published(shared_data, game)
    weights = solve(payoff)
    assert np.flatnonzero(weights).tolist() == expected["maxent"]["support"]
    np.testing.assert_allclose(weights, dense(len(payoff), expected["maxent"]), atol=1e-4)
    averages = nash_mixture(names(len(payoff)), (payoff + 1) / 2).nash_average
    np.testing.assert_allclose(list(averages.values()), expected["nash_average"], atol=2e-4)


def test_the_mixed_equilibria_under_alphastars_best_agent(shared_data):
    payoff, expected = published(shared_data, "alphastar_100")
    left = np.arange(len(payoff))
    for layer in expected["layers"]:
        weights = solve(payoff[np.ix_(left, left)])
        # The reference for a layer is any one equilibrium, and the layer of 75 has many.
        if layer["n"] != 75:
            np.testing.assert_allclose(weights, dense(len(payoff), layer)[left], atol=1e-4)
        left = np.setdiff1d(left, layer["support"])


@pytest.mark.parametrize("seed", range(25))
def test_tables_full_of_ties_give_one_equilibrium_in_any_order(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 16)
    upper = np.triu(rng.integers(-2, 3, (count, count)) / 2, 1)
    payoff, order = upper - upper.T, rng.permutation(count)
    weights = solve(payoff)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert (payoff @ weights).max() < 1e-6
    np.testing.assert_allclose(solve(payoff[np.ix_(order, order)]), weights[order], atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_rounding_a_game_with_many_equilibria_leaves_it_solvable(seed):
    x, y = np.random.default_rng(seed).uniform(-0.7, 0.7, (2, 25))
    payoff = (np.outer(x, y) - np.outer(y, x)).round(6)
    assert (payoff @ solve(payoff)).max() < 1e-6


@pytest.mark.parametrize(
    ("players", "win_rate", "cause"),
    [
        ("abc", [[0.5, 1, 1], [0, 0.5, np.nan], [0, np.nan, 0.5]], "'b' and 'c' have not played"),
        ("ab", [[0.5, 0.7], [0.7, 0.5]], "'a' and 'b' have win rates of 0.7 and 0.7"),
        ("ab", [[0.5, 1.5], [-0.5, 0.5]], "from 0 to 1"),
        ("abc", [[0.5, 1], [0, 0.5]], "does not fit 3 players"),
        ("", [], "has none"),
    ],
)
def test_an_unusable_table_is_refused(players, win_rate, cause):
    with pytest.raises(LeagueError, match=cause):
        nash_mixture(list(players), np.array(win_rate))


def test_a_thousand_players_with_half_of_them_in_the_mixture():
    payoff = random_game(0, 1000)
    weights = solve(payoff)
    assert 400 < np.count_nonzero(weights) < 600 and (payoff @ weights).max() < 1e-6


def test_an_unplayed_pair_leaves_a_player_out_only_if_it_could_matter():
    nan = np.nan
    win_rate = np.array(
        [
            [0.5, 0.6, 0.9, 0.9, nan],
            [0.4, 0.5, 0.7, nan, 0.1],
            [0.1, 0.3, 0.5, nan, nan],
            [0.1, nan, nan, 0.5, nan],
            [nan, 0.9, nan, nan, 0.5],
        ]
    )
    mixture = known_mixture("abcde", win_rate)
    assert (mixture.weights, mixture.left_out) == ({"a": 1, "b": 0, "c": 0, "d": 0}, ("e",))
    win_rate[0, 3], win_rate[3, 0] = 0.2, 0.8
    mixture = known_mixture("abcde", win_rate)
    assert mixture.left_out == ("d", "e") and mixture.exploitability == pytest.approx(0.6)


def test_one_races_mixture_is_its_best_against_the_whole_league():
    # Between the two, paper wins. But with scissors about, a third of rock loses least.
    mixture = known_mixture(
        ["rock", "paper", "scissors"], (ROCK_PAPER_SCISSORS + 1) / 2, among=["rock", "paper"]
    )
    assert mixture.weights == pytest.approx({"rock": 1 / 3, "paper": 2 / 3})
    assert mixture.exploitability == pytest.approx(1 / 3)


def least_exploitability(rows):
    """By another solver: minimise v subject to -rows' p <= v."""
    count, columns = rows.shape
    limits = np.column_stack([-rows.T, -np.ones(columns)])
    return linprog([0] * count + [1], limits, np.zeros(columns), [[1] * count + [0]], [1]).fun


@pytest.mark.parametrize("seed", range(4))
def test_a_team_is_near_the_best_of_its_size_and_states_its_true_cost(seed):
    payoff = random_game(seed, 11)
    table = names(11), (payoff + 1) / 2
    whole = nash_mixture(*table)
    team = pick_team(*table, whole, 3)
    weights = np.array(list(team.weights.values()))
    assert np.count_nonzero(weights) <= 3 and weights.sum() == pytest.approx(1)
    assert team.exploitability == pytest.approx((payoff @ weights).max(), abs=1e-6)
    heaviest = np.argsort(list(whole.weights.values()))[-3:]
    assert team.exploitability <= least_exploitability(payoff[heaviest]) + 1e-6
    best = min(least_exploitability(payoff[list(three)]) for three in combinations(range(11), 3))
    assert team.exploitability <= best + 0.1
    assert pick_team(*table, whole, 11) == whole
