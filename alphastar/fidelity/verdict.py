"""The figures of a set of trials, and whether they are within the bounds."""

from dataclasses import dataclass

import numpy as np

from alphastar.fidelity.trials import NEVER_S, Trial

MOST_ERROR_SHARE = 0.5  # Of the baseline's.
MOST_BIAS = 0.03
MOST_LAG_S = 10.0


@dataclass(frozen=True)
class Figures:
    """Errors are fractions of the real income."""

    players: int
    income_error: float
    """The median, without sign."""
    baseline_error: float
    """The same for a guess of the median real income of the player's race."""
    bias: float
    """The mean, with sign: positive if the engine gathers more."""
    buildings: int
    buildings_never_begun: int
    building_lag_p90_s: float
    other_steps: int
    other_steps_never_begun: int
    other_lag_p90_s: float


@dataclass(frozen=True)
class Verdict:
    overall: Figures
    races: dict[str, Figures]

    @property
    def bounds(self) -> dict[str, bool]:
        return {
            "income_error": self.overall.income_error <= MOST_ERROR_SHARE * self.overall.baseline_error,
            "bias": all(abs(figures.bias) <= MOST_BIAS for figures in self.races.values()),
            "building_lag": self.overall.building_lag_p90_s <= MOST_LAG_S,
        }

    @property
    def passed(self) -> bool:
        return all(self.bounds.values())


def judge(trials: list[Trial]) -> Verdict:
    races = sorted({trial.race for trial in trials})
    by_race = {race: [trial for trial in trials if trial.race == race] for race in races}
    guesses = {race: float(np.median([trial.real_income for trial in by_race[race]])) for race in races}
    return Verdict(_figures(trials, guesses), {race: _figures(by_race[race], guesses) for race in races})


def _figures(trials: list[Trial], guesses: dict[str, float]) -> Figures:
    errors = np.array([trial.error for trial in trials])
    buildings = [lag for trial in trials for lag in trial.building_lags_s]
    others = [lag for trial in trials for lag in trial.other_lags_s]
    return Figures(
        players=len(trials),
        income_error=float(np.median(np.abs(errors))),
        baseline_error=float(
            np.median([abs(guesses[trial.race] / trial.real_income - 1) for trial in trials])
        ),
        bias=float(errors.mean()),
        buildings=len(buildings),
        buildings_never_begun=buildings.count(NEVER_S),
        building_lag_p90_s=_ninth_decile(buildings),
        other_steps=len(others),
        other_steps_never_begun=others.count(NEVER_S),
        other_lag_p90_s=_ninth_decile(others),
    )


def _ninth_decile(lags: list[float]) -> float:
    """The least lag that nine in ten are within."""
    return float(np.quantile(lags or [0.0], 0.9, method="inverted_cdf"))
