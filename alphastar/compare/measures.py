"""The games behind each figure. Those that choose a player or a mixture are never those that score it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from alphastar.compare.stages import silent
from alphastar.compare.study import Measures
from alphastar.training.games.fixtures import Conditions, series
from alphastar.training.games.matches import play
from alphastar.training.games.players import Player
from alphastar.training.games.venue import Venue
from alphastar.training.run.config import RunConfig
from alphastar.training.workers.crew import hire
from league.equilibrium import max_entropy_strategy
from league.payoff import Payoff, Series
from league.results import GameResult

Pair = tuple[Player, Player]
Play = Callable[[Iterable[Pair], int], list[GameResult]]
"""So many new games for each pair. In a result, the pair's first player is first."""
Measure = Callable[[Play, Measures, np.random.Generator, Sequence[Player], Sequence[Player]], list[Series]]


def measure(
    function: Measure,
    base: RunConfig,
    budgets: Measures,
    folder: Path,
    first: Sequence[Player],
    second: Sequence[Player] = (),
) -> dict[str, Any]:
    """On the base's maps and time limit, whatever a variant trained on."""
    venue = Venue.named(base.engine, base.sc2)
    conditions = replace(
        Conditions.for_players([*first, *second], venue, venue.maps(base.game.maps)[0]),
        maps=venue.maps(base.game.maps),
        time_limit_loops=base.game.time_limit_loops,
    )
    rng = np.random.default_rng([base.seed, *b"study", *function.__name__.encode()])
    with hire(base.workers) as crew:

        def play_pairs(pairs: Iterable[Pair], games: int) -> list[GameResult]:
            fixtures = [one for pair in pairs for one in series(*pair, games, conditions, rng)]
            return list(chain.from_iterable(play(crew, fixtures, venue, silent(), "")))

        scores = function(play_pairs, budgets, rng, first, second)
    return {"series": [vars(one) for one in scores], "players": [player.name for player in first]}


def against_each(
    play: Play, budgets: Measures, rng: np.random.Generator, own: Sequence[Player], others: Sequence[Player]
) -> list[Series]:
    """One player's record against each of the others."""
    return [_score(play([(own[0], other)], budgets.games)) for other in others]


def relative_performance(
    play: Play, budgets: Measures, rng: np.random.Generator, rows: Sequence[Player], columns: Sequence[Player]
) -> list[Series]:
    """Each population takes its equilibrium mixture of the game between them, and the mixtures play anew."""
    pairs = list(product(rows, columns))
    rates = _win_rates(play, pairs, budgets.choosing_games).reshape(len(rows), len(columns))
    shares = np.outer(max_entropy_strategy(rates), max_entropy_strategy(1 - rates.T))
    return [_score_mixture(play, pairs, shares.ravel(), budgets.games, rng)]


def forgetting(
    play: Play, budgets: Measures, rng: np.random.Generator, line: Sequence[Player], _: Sequence[Player]
) -> list[Series]:
    """Each of a line of snapshots but the first finds its hardest past self, and plays that one anew."""
    hardest = []
    for place, snapshot in enumerate(line[1:], 1):
        pairs = [(snapshot, past) for past in line[:place]]
        hardest.append(pairs[_win_rates(play, pairs, budgets.choosing_games).argmin()])
    return [_score_mixture(play, hardest, np.ones(len(hardest)), budgets.games, rng)] if hardest else []


def stratified_draws(
    shares: Float[np.ndarray, " P"], count: int, rng: np.random.Generator
) -> Int[np.ndarray, " count"]:
    """Each place is drawn count * share times on average, and never a whole time more or less."""
    edges = np.cumsum(shares)
    return np.searchsorted(edges / edges[-1], (np.arange(count) + rng.random()) / count, "right")


def _score(results: Iterable[GameResult]) -> Series:
    return Series.from_scores(result.score for result in results)


def _win_rates(play: Play, pairs: Sequence[Pair], games: int) -> Float[np.ndarray, " P"]:
    if len(pairs) == 1:  # There is nothing to choose.
        return np.array([0.5])
    names = [(first.name, second.name) for first, second in pairs]
    table = Payoff.from_results(dict.fromkeys(chain(*names)), play(pairs, games))
    rates, place = table.win_rate, table.players.index
    return np.array([rates[place(first), place(second)] for first, second in names])


def _score_mixture(
    play: Play, pairs: Sequence[Pair], shares: Float[np.ndarray, " P"], games: int, rng: np.random.Generator
) -> Series:
    """Each draw plays a map from both starts."""
    return _score(play([pairs[place] for place in stratified_draws(shares, -(-games // 2), rng)], 2))
