"""Summaries of a payoff table: Elo, cycles, forgetting, and one league against another."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy import optimize, special
from scipy.sparse.csgraph import connected_components

from league.equilibrium import one_blas_thread, solve
from league.errors import LeagueError
from league.members import Member, Role, ancestors
from league.payoff import Z_95, Payoff, places_of

_ELO_PER_LOGIT = 400 / math.log(10)
# Keeps the rating of a player that never lost finite.
_PRIOR_DEVIATION_ELO = 1000
_LISTED_CYCLES = 3
_RESAMPLES = 200


@dataclass(frozen=True)
class Rating:
    elo: float
    margin: float
    """Half the width of the 95% interval of its distance from the anchor."""


def elo_ratings(payoff: Payoff, anchor: str) -> dict[str, Rating]:
    """The likeliest r under P(i beats j) = 1 / (1 + 10^((r_j - r_i) / 400)), with `anchor` at 0.

    A player that no chain of games links to the anchor has no rating.
    """
    groups = connected_components(payoff.games > 0)[1]
    linked = np.flatnonzero(groups == groups[places_of([anchor], payoff.players)])
    table = payoff.subset(payoff.players[place] for place in linked)
    points, precision = table.wins + table.draws / 2, (_ELO_PER_LOGIT / _PRIOR_DEVIATION_ELO) ** 2

    def loss(logits: Float[np.ndarray, " P"]) -> tuple[float, Float[np.ndarray, " P"]]:
        gaps = logits[:, None] - logits
        gradient = (table.games * special.expit(gaps) - points).sum(1) + precision * logits
        return precision * logits @ logits / 2 - (points * special.log_expit(gaps)).sum(), gradient

    def hessian(logits: Float[np.ndarray, " P"]) -> Float[np.ndarray, "P P"]:
        chances = special.expit(logits[:, None] - logits)
        information = table.games * chances * (1 - chances)
        return np.diag(information.sum(1) + precision) - information

    with one_blas_thread():
        logits = optimize.minimize(loss, np.zeros(len(linked)), jac=True, hess=hessian, method="Newton-CG").x
        covariance, zero = np.linalg.inv(hessian(logits)), table.players.index(anchor)
    variances = np.maximum(covariance.diagonal() + covariance[zero, zero] - 2 * covariance[zero], 0)
    return {
        name: Rating(float(_ELO_PER_LOGIT * logit), _ELO_PER_LOGIT * Z_95 * math.sqrt(variance))
        for name, logit, variance in zip(table.players, logits - logits[zero], variances, strict=True)
    }


@dataclass(frozen=True)
class Cycles:
    threshold: float
    count: int
    strongest: list[tuple[str, str, str]]
    """Those whose weakest link is strongest. Each player beats the next, and the last the first."""


def find_cycles(payoff: Payoff, threshold: float = 0.7) -> Cycles:
    """Sets of three players that beat one another in a ring, each with a win rate of `threshold` or more."""
    rates, names = payoff.win_rate, payoff.players
    count, found = 0, []
    for first in range(len(names)):  # Each ring is met once, from its earliest player.
        seconds = first + 1 + np.flatnonzero(rates[first, first + 1 :] >= threshold)
        thirds = first + 1 + np.flatnonzero(rates[first + 1 :, first] >= threshold)
        outer = np.minimum(rates[first, seconds, None], rates[thirds, first])
        weakest = np.nan_to_num(np.minimum(outer, rates[np.ix_(seconds, thirds)]))
        rows, columns = np.nonzero(weakest >= threshold)
        count += len(rows)
        for best in np.argsort(-weakest[rows, columns], kind="stable")[:_LISTED_CYCLES]:
            row, column = rows[best], columns[best]
            found.append((-weakest[row, column], (names[first], names[seconds[row]], names[thirds[column]])))
    return Cycles(threshold, count, [cycle for _, cycle in sorted(found)[:_LISTED_CYCLES]])


def forgetting(payoff: Payoff, members: Sequence[Member]) -> dict[str, float]:
    """For each main agent, the mean over its snapshots of the lowest win rate against any past version.

    A snapshot that has not played all of its past versions is passed over.
    """
    rates, index = payoff.win_rate, {name: place for place, name in enumerate(payoff.players)}
    lows = defaultdict(list)
    for snapshot in members:
        if snapshot.parent and snapshot.role is Role.MAIN and snapshot.name in index:
            past = [index[one.name] for one in ancestors(snapshot, members) if one.name in index]
            if past and not np.isnan(lowest := rates[index[snapshot.name], past].min()):
                lows[snapshot.parent].append(lowest)
    return {learner: float(np.mean(values)) for learner, values in lows.items()}


@dataclass(frozen=True)
class RelativePerformance:
    win_rate: float
    """Of the first league, when each side plays its best mixture against the other. 0.5 is parity."""
    interval: tuple[float, float]
    first_weights: dict[str, float]
    second_weights: dict[str, float]


def relative_performance(
    payoff: Payoff, first: Sequence[str], second: Sequence[str], rng: np.random.Generator
) -> RelativePerformance:
    """Relative population performance (Balduzzi et al., 2019): the value of the game between two leagues.

    The 95% interval comes from tables redrawn within each pair's uncertainty.
    """
    cells = np.ix_(places_of(first, payoff.players), places_of(second, payoff.players))
    rates, games = payoff.win_rate[cells], payoff.games[cells]
    for row, column in np.argwhere(games == 0):
        raise LeagueError(
            f"{first[row]!r} and {second[column]!r} have not played. Play every such pair first."
        )
    solution = solve(rates)
    tables = rng.beta(rates * games + 0.5, (1 - rates) * games + 0.5, (_RESAMPLES, *rates.shape))
    low, high = np.quantile([solve(table).value for table in tables], [0.025, 0.975]).tolist()
    value = round(solution.value, 9)
    return RelativePerformance(
        value,
        (min(low, value), max(high, value)),
        dict(zip(first, solution.rows.round(6).tolist(), strict=True)),
        dict(zip(second, solution.columns.round(6).tolist(), strict=True)),
    )
