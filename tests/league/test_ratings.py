from itertools import combinations, permutations

import numpy as np
import pytest

from league.errors import LeagueError
from league.members import Member, Role
from league.payoff import Payoff
from league.ratings import elo_ratings, find_cycles, forgetting, relative_performance
from league.standings import Standings


def table(players, games=1000, **rates):
    """`ab=0.7` gives a 70% win rate to a against b."""
    tally = {}
    for (first, second), rate in rates.items():
        tally[first, second, 1] = round(games * rate)
        tally[first, second, 0] = games - tally[first, second, 1]
    return Payoff.from_tally(players, tally)


def test_elo_worked_by_hand():
    # Odds of 10 to 1 are 400 points. The variance of the log odds is 1/1000 + 1/10000.
    ratings = elo_ratings(table("abcde", 11_000, ba=10 / 11, cb=10 / 11, de=0.5), "a")
    assert {name: one.elo for name, one in ratings.items()} == pytest.approx(
        {"a": 0, "b": 400, "c": 800}, abs=0.5
    )
    assert ratings["b"].margin == pytest.approx(1.96 * 173.7 * 0.0011**0.5, rel=0.01)


def test_a_player_that_never_lost_has_a_finite_rating_with_a_wide_margin():
    rating = elo_ratings(table("ab", 10, ba=1), "a")["b"]
    assert 400 < rating.elo < 1500 and rating.margin > 400


@pytest.mark.parametrize("seed", range(5))
def test_cycles_agree_with_trying_every_three(seed):
    rng = np.random.default_rng(seed)
    rates = {
        first + second: rng.random() for first, second in combinations("abcdefghij", 2) if rng.random() < 0.9
    }
    payoff = table("abcdefghij", **rates)
    links = [payoff.win_rate[ring, np.roll(ring, -1)].min() for ring in permutations(range(10), 3)]
    cycles = find_cycles(payoff, 0.6)
    assert 3 * cycles.count == sum(link >= 0.6 for link in links) > 0
    ring = [payoff.players.index(name) for name in cycles.strongest[0]]
    assert payoff.win_rate[ring, np.roll(ring, -1)].min() == np.nanmax(links)


def test_forgetting_is_the_mean_of_each_snapshots_worst_result_against_its_past():
    members = [Member("a", Role.MAIN, frozen=True)] + [
        Member(name, Role.MAIN, "main", frozen=True, source=source) for source, name in ("ab", "bc", "cd")
    ]
    assert forgetting(table("abcd", ba=0.8, ca=0.4, cb=0.9, dc=0.1), members) == {"main": pytest.approx(0.6)}


def test_relative_performance_is_the_value_of_the_game_between_the_leagues():
    # With weight p on a: 0.9 p + 0.4 (1 - p) = 0.3 p + 0.7 (1 - p), so p = 1/3.
    payoff, rng = table("abxy", ax=0.9, ay=0.3, bx=0.4, by=0.7), np.random.default_rng(0)
    result = relative_performance(payoff, "ab", "xy", rng)
    assert result.win_rate == pytest.approx(17 / 30) and result.first_weights["a"] == pytest.approx(
        1 / 3, abs=1e-5
    )
    assert 0.54 < result.interval[0] < 0.56 and 0.57 < result.interval[1] < 0.6
    assert relative_performance(payoff, "xy", "ab", rng).win_rate == pytest.approx(13 / 30)
    with pytest.raises(LeagueError, match="'a' and 'b' have not played"):
        relative_performance(payoff, "a", "b", rng)


def test_the_leaders_are_the_mixture_and_then_the_highest_rated():
    standings = Standings.of(table("abcde", ab=0.55, ac=0.55, ad=0.55, bc=0.9, bd=1, cd=0.9), "a")
    assert (standings.ranking[0], standings.leaders(5)) == ("b", list("abcde"))
    assert standings.mixture.left_out == ("e",) and "e" not in standings.elo
