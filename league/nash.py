"""The maximum-entropy Nash mixture of a table of win rates, and Nash averaging (Balduzzi et al., 2018)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int

from league.equilibrium import NEGLIGIBLE_PAYOFF, max_entropy_strategy
from league.errors import LeagueError
from league.members import check_names
from league.payoff import check_square, contradictions


@dataclass(frozen=True)
class Mixture:
    weights: dict[str, float]
    """The share of every player that could be weighed."""
    exploitability: float
    """The payoff, up to 1, that the best single player earns against the mixture."""
    nash_average: dict[str, float] = field(default_factory=dict)
    """Each player's payoff against the mixture, where it is known."""
    left_out: tuple[str, ...] = ()
    """Players that might belong in the mixture, but have not played enough of the others to tell."""

    def to_json(self) -> dict[str, Any]:
        return {
            "weights": dict(self.weights),
            "exploitability": self.exploitability,
            "nash_average": dict(self.nash_average),
            "left_out": list(self.left_out),
        }


@dataclass(frozen=True, eq=False)
class Contest:
    """A core of players that have all played each other, and its equilibrium."""

    in_core: Bool[np.ndarray, " P"]
    weights: Float[np.ndarray, " P"]
    values: Float[np.ndarray, " P"]
    """Each player's payoff against the equilibrium. NaN if it has not met all of its members."""

    @property
    def entrants(self) -> Int[np.ndarray, " K"]:
        """Players outside the core that do not lose to its equilibrium, the strongest first."""
        found = np.flatnonzero(~self.in_core & (self.values > -NEGLIGIBLE_PAYOFF))
        return found[np.argsort(-self.values[found], kind="stable")]


def payoffs_of(win_rate: Float[np.ndarray, "P P"]) -> Float[np.ndarray, "P P"]:
    """2 win_rate - 1, but exactly antisymmetric even where the rates were rounded. NaN stays NaN."""
    payoff = win_rate - win_rate.T
    np.fill_diagonal(payoff, 0.0)
    return payoff


def hold_contest(payoff: Float[np.ndarray, "P P"]) -> Contest:
    """The double oracle method (McMahan et al., 2003), as far as the pairs played allow.

    The core starts from the players that have met most others, and takes in whoever holds its own against
    the equilibrium. If all the rest then lose to it, it is the whole table's, whatever the other pairs hold.
    """
    is_played, in_core = ~np.isnan(payoff), np.zeros(len(payoff), bool)
    waiting = np.argsort(-is_played.sum(1), kind="stable")
    while True:
        for player in waiting:
            in_core[player] = is_played[player, in_core].all()
        weights = np.zeros(len(payoff))
        weights[in_core] = max_entropy_strategy(payoff[np.ix_(in_core, in_core)])
        contest = Contest(in_core, weights, _values(payoff, weights))
        waiting = contest.entrants
        if not is_played[np.ix_(waiting, np.flatnonzero(in_core))].all(1).any():
            return contest


def nash_mixture(players: Sequence[str], win_rate: Float[np.ndarray, "P P"]) -> Mixture:
    """Maximise the entropy of a distribution p subject to A p <= 0, where A = 2 win_rate - 1.

    Of all equilibria this one is unique, and it treats equal players equally. Exploitability is max(A p).
    Every pair must have played.
    """
    win_rate = np.asarray(win_rate, dtype=np.float64)
    _check_table(players, win_rate)
    unplayed = np.isnan(payoffs_of(win_rate))
    if unplayed.any():
        row, column = np.argwhere(unplayed)[0]
        raise LeagueError(
            f"{players[row]!r} and {players[column]!r} have not played each other (unplayed pairs in all: "
            f"{unplayed.sum() // 2}). Play them first, or leave one of them out."
        )
    return known_mixture(players, win_rate)


def known_mixture(
    players: Sequence[str], win_rate: Float[np.ndarray, "P P"], among: Collection[str] | None = None
) -> Mixture:
    """As `nash_mixture`, for a table with unplayed pairs. Players that they leave in doubt are named.

    With `among`, only those players get a share, in the mixture that does best against the whole league.
    """
    win_rate = np.asarray(win_rate, dtype=np.float64)
    _check_table(players, win_rate)
    payoff, names = payoffs_of(win_rate), np.array([*players], object)
    contest = hold_contest(payoff)
    is_wanted = np.array([among is None or name in among for name in players])
    if is_wanted.all():
        weights, is_weighed = contest.weights, contest.in_core | (contest.values <= -NEGLIGIBLE_PAYOFF)
    else:
        weights, is_weighed = np.zeros(len(players)), is_wanted & ~np.isnan(payoff[:, contest.in_core]).any(1)
        if not is_weighed.any():
            raise LeagueError("None of those players has played all of the league's best. Play them first.")
        weights[is_weighed] = max_entropy_strategy(payoff[np.ix_(is_weighed, contest.in_core)])
    values = _values(payoff, weights)
    is_known = ~np.isnan(values)
    return Mixture(
        dict(zip(names[is_weighed], weights[is_weighed].tolist(), strict=True)),
        max(0.0, float(values[is_known].max())),
        dict(zip(names[is_known], values[is_known].tolist(), strict=True)),
        tuple(names[is_wanted & ~is_weighed]),
    )


def _values(payoff: Float[np.ndarray, "P P"], weights: Float[np.ndarray, " P"]) -> Float[np.ndarray, " P"]:
    return payoff[:, weights > 0] @ weights[weights > 0]


def _check_table(players: Sequence[str], win_rate: Float[np.ndarray, "P P"]) -> None:
    if len(players) == 0:
        raise LeagueError("A Nash mixture needs players, and the table has none. Give at least one.")
    check_names(players)
    check_square(players, win_rate)
    impossible = (win_rate < 0) | (win_rate > 1) | contradictions(win_rate)
    if impossible.any():
        row, column = np.argwhere(impossible)[0]
        raise LeagueError(
            f"{players[row]!r} and {players[column]!r} have win rates of {win_rate[row, column]:g} and "
            f"{win_rate[column, row]:g} against each other. Give rates from 0 to 1 that add up to 1."
        )
