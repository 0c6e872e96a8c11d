"""Means over seeds, with intervals that carry both the luck of training and that of the games.

A seed's win rate varies for both reasons, so the spread between seeds holds both, and Student's t gives the
interval. A few seeds can agree by chance, so no interval is narrower than the games' noise alone makes it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev

import numpy as np
from jaxtyping import Float
from scipy import special

from league.payoff import Z_95, Series
from league.results import EVEN

LEVEL = 0.05


@dataclass(frozen=True)
class Estimate:
    mean: float
    interval: tuple[float, float] | None
    """At 95%. One seed says nothing of the luck of training, and so gives none."""
    p: float
    """Two-sided, of there being no edge: a win rate of a half, or a difference of zero."""
    by_seed: tuple[float, ...]
    games: int


def win_rate(seeds: Sequence[Series]) -> Estimate:
    estimate = _estimate([one.win_rate for one in seeds], seeds, EVEN)
    return _clipped(estimate, 0.0)


def difference(first: Sequence[Series], second: Sequence[Series]) -> Estimate:
    """Seed by seed, since variants on one seed share their imitation agent, and so some of their luck."""
    gaps = [one.win_rate - other.win_rate for one, other in zip(first, second, strict=True)]
    return _clipped(_estimate(gaps, [*first, *second], 0.0), -1.0)


def holm(p_values: Sequence[float]) -> Float[np.ndarray, " P"]:
    """Adjusted so that those under a level are all true findings, but for a chance of that level."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _estimate(values: Sequence[float], series: Sequence[Series], no_edge: float) -> Estimate:
    count, mean, games = len(values), fmean(values), sum(one.games for one in series)
    if count == 1:
        return Estimate(mean, None, 1.0, tuple(values), games)
    seeds_error = stdev(values) / math.sqrt(count)
    games_error = math.sqrt(sum(map(_variance, series))) / count
    reach = max(float(special.stdtrit(count - 1, 1 - LEVEL / 2)) * seeds_error, Z_95 * games_error)
    edge = abs(mean - no_edge)
    tails = (
        special.stdtr(count - 1, -edge / seeds_error) if seeds_error else 0.0,
        special.ndtr(-edge / games_error),
    )
    return Estimate(mean, (mean - reach, mean + reach), 2 * float(max(tails)), tuple(values), games)


def _variance(series: Series) -> float:
    """With two wins and two losses added (Agresti and Coull), so that a clean sweep is not taken as sure."""
    rate = (series.win_rate * series.games + 2) / (series.games + 4)
    return rate * (1 - rate) / series.games


def _clipped(estimate: Estimate, least: float) -> Estimate:
    if estimate.interval is None:
        return estimate
    low, high = estimate.interval
    return replace(estimate, interval=(max(low, least), min(high, 1.0)))
