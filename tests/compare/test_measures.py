"""The measures on made-up games, whose true win rates are known."""

import numpy as np
import pytest

from alphastar.compare.measures import forgetting, relative_performance, stratified_draws
from alphastar.compare.study import Measures
from alphastar.training.games.players import Player
from league.results import GameResult

BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def players(side, *kinds):
    return [Player(f"{side}{place}", "Protoss", kind, ()) for place, kind in enumerate(kinds)]


def measured(function, first, second=(), seed=0, **budgets):
    rng = np.random.default_rng(seed)

    def play(pairs, games):
        results = []
        for one, other in pairs:
            rate = 1 if BEATS[one.kind] == other.kind else 0 if BEATS[other.kind] == one.kind else 0.5
            results += [
                GameResult(one.name, other.name, float(won), 0, 1) for won in rng.random(games) < rate
            ]
        return results

    (series,) = function(play, Measures(**budgets), rng, first, second)
    return series


def test_a_population_wins_if_it_holds_an_answer_and_two_whole_cycles_are_level():
    whole = players("a", *BEATS)
    assert measured(relative_performance, whole, players("b", "rock")).win_rate == 1
    assert measured(relative_performance, players("b", "rock"), whole).win_rate == 0
    level = measured(relative_performance, whole, players("b", *BEATS), games=2000, choosing_games=200)
    assert level.games == 2000 and level.win_rate == pytest.approx(0.5, abs=0.04)


def test_forgetting_is_against_the_hardest_past_self():
    # Paper beats the rock before it. Scissors beat that paper, and have forgotten the rock.
    series = measured(forgetting, players("a", "rock", "paper", "scissors"), games=100)
    assert (series.wins, series.losses) == (50, 50)


def test_luck_in_the_choosing_games_does_not_reach_the_score():
    # All are equal. On the games that chose them, the best of eight would win 97%, and the worst past 20%.
    many, one = players("a", *["rock"] * 8), players("b", "rock")
    for function, second in ((relative_performance, one), (forgetting, ())):
        rates = [
            measured(function, many, second, seed, games=100, choosing_games=2).win_rate for seed in range(20)
        ]
        assert np.mean(rates) == pytest.approx(0.5, abs=0.04)


def test_draws_keep_to_the_shares():
    rng, shares = np.random.default_rng(0), np.array([0.25, 0, 0.7, 0.05])
    counts = np.array([np.bincount(stratified_draws(shares, 10, rng), minlength=4) for _ in range(1000)])
    assert (abs(counts - 10 * shares) < 1).all() and counts.mean(0) == pytest.approx(10 * shares, abs=0.05)
