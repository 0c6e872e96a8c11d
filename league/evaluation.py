"""Which pairs of frozen players should play next, so that the fewest games give the truest mixture."""

import heapq
from collections import Counter
from collections.abc import Collection

import numpy as np
from jaxtyping import Bool, Float
from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt

from league.payoff import Payoff, places_of

_ENTRANTS_AT_ONCE = 4
_FOCUSED_ROUNDS = 4
_GAMES_AT_ONCE = 2  # One with each start.


class EvaluationSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    games_per_pair: PositiveInt = 30
    """For every pair that plays at all."""
    full_table_players: NonNegativeInt = 40
    """Up to so many players, every pair plays. Beyond, only the pairs that the mixture depends on."""
    focused_games: NonNegativeInt = 100
    """For each player in the table, so many games more go to the pairs that matter most to the mixture."""


def plan_games(
    payoff: Payoff, settings: EvaluationSettings, ranked: Collection[str] = ()
) -> dict[tuple[str, str], int]:
    """The next round's games for each pair. Play them and ask again, until there are none.

    `ranked` players meet all of the league's best even in a large table. The plan follows from the table
    alone, so an interrupted round is simply planned again.
    """
    if len(payoff.players) < 2:
        return {}
    lacking = np.maximum(settings.games_per_pair - payoff.games, 0)
    np.fill_diagonal(lacking, 0)
    if len(payoff.players) > settings.full_table_players:
        lacking *= _needed_pairs(payoff, places_of(ranked, payoff.players))
    games = Counter({(row, column): lacking[row, column] for row, column in np.argwhere(np.triu(lacking))})
    return {
        (payoff.players[row], payoff.players[column]): int(count)
        for (row, column), count in (games or _focused_games(payoff, settings)).items()
    }


def _needed_pairs(payoff: Payoff, ranked: list[int]) -> Bool[np.ndarray, "P P"]:
    """First whoever beats the mixture meets the core. Only a mixture that stands meets everyone."""
    from league.nash import hold_contest, payoffs_of  # The settings are read without SciPy.

    contest = hold_contest(payoffs_of(payoff.win_rate))
    is_inner, entrants = contest.in_core.copy(), contest.entrants[:_ENTRANTS_AT_ONCE]
    is_inner[entrants if len(entrants) else ranked] = True
    needed = np.outer(is_inner, is_inner)
    if not len(entrants):
        needed[contest.weights > 0] = needed[:, contest.weights > 0] = True
    return needed


def _focused_games(payoff: Payoff, settings: EvaluationSettings) -> Counter[tuple[int, int]]:
    """Each game goes where it most lowers the variance that matters, which falls as 1 / games."""
    budget = settings.focused_games * len(payoff.players)
    spent = np.maximum(payoff.games - settings.games_per_pair, 0).sum() // 2
    if spent >= budget:
        return Counter()
    draws = -(-min(budget - spent, -(-budget // _FOCUSED_ROUNDS)) // _GAMES_AT_ONCE)
    stakes, added = np.triu(_stakes(payoff)), Counter[tuple[int, int]]()

    def entry(pair: tuple[int, int]) -> tuple[float, tuple[int, int]]:
        games = payoff.games[pair] + added[pair]
        return stakes[pair] * (1 / (games + _GAMES_AT_ONCE) - 1 / games), pair

    queue = sorted(entry((row, column)) for row, column in np.argwhere(stakes > 0).tolist())
    for _ in range(draws if queue else 0):
        added[queue[0][1]] += _GAMES_AT_ONCE
        heapq.heapreplace(queue, entry(queue[0][1]))
    return added


def _stakes(payoff: Payoff) -> Float[np.ndarray, "P P"]:
    """How much one game's variance in each pair adds to that of the contenders' payoffs against the mixture.

    A player contends in so far as its payoff could be zero, within its error. Any contender could come to
    have a share, so the weights are the mixture's blended with the contention.
    """
    from league.nash import hold_contest, payoffs_of

    contest = hold_contest(payoffs_of(payoff.win_rate))
    smoothed = (payoff.wins + payoff.draws / 2 + 1) / (payoff.games + 2)
    variance = 4 * smoothed * (1 - smoothed) * (payoff.games > 0)
    error = (variance / np.maximum(payoff.games, 1)) @ contest.weights**2
    contention = np.nan_to_num(np.exp(-(contest.values**2) / (2 * np.maximum(error, 1e-12))))
    contention[contest.weights > 0] = 1
    weights = (contest.weights + contention / contention.sum()) / 2
    importance = np.outer(contention, weights**2)
    return (importance + importance.T) * variance
