"""The maximum-entropy Nash mixture of a table of win rates (Balduzzi et al., 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Float
from scipy import linalg, optimize, special

from league.errors import LeagueError
from league.members import check_names
from league.payoff import check_square, contradictions

# Payoffs that differ by less than this count as tied.
_NEGLIGIBLE_PAYOFF = 1e-7
_MAX_EXPLOITABILITY = 1e-5


@dataclass(frozen=True)
class Mixture:
    """Every player's share, and the payoff in [0, 1] that the best single player earns against the mix."""

    weights: dict[str, float]
    exploitability: float

    def to_json(self) -> dict[str, Any]:
        return {"weights": dict(self.weights), "exploitability": self.exploitability}


def nash_mixture(players: Sequence[str], win_rate: Float[np.ndarray, "P P"]) -> Mixture:
    """Maximise the entropy of a distribution p subject to A p <= 0, where A = 2 win_rate - 1.

    Of all equilibria this one is unique, and it treats equal players equally. Exploitability is max(A p).
    Every pair must have played.
    """
    win_rate = np.asarray(win_rate, dtype=np.float64)
    _check_table(players, win_rate)
    # Equal to 2 win_rate - 1, but exactly antisymmetric even where the rates were rounded.
    payoff = np.nan_to_num(win_rate - win_rate.T)
    start = _widest_equilibrium(payoff)
    support = start > 0
    weights = np.zeros(len(players))
    weights[support] = _max_entropy(payoff[support][:, support], payoff[~support][:, support], start[support])
    exploitability = max(0.0, float((payoff @ weights).max()))
    if exploitability > _MAX_EXPLOITABILITY:
        raise _unsolved(f"exploitability stayed at {exploitability:.1e}")
    return Mixture(dict(zip(players, weights.tolist(), strict=True)), exploitability)


def _widest_equilibrium(payoff: Float[np.ndarray, "P P"]) -> Float[np.ndarray, " P"]:
    """An equilibrium that uses every player that any equilibrium uses.

    By strict complementarity there is an equilibrium p in which each player either has weight or loses to
    p. One linear program finds it: maximise t subject to A p <= 0 and p - A p >= t.
    """
    count = len(payoff)
    zeros, ones = np.zeros((count, 1)), np.ones((count, 1))
    solution = optimize.linprog(
        c=np.append(zeros, -1.0),
        A_ub=np.block([[payoff, zeros], [payoff - np.eye(count), ones]]),
        b_ub=np.zeros(2 * count),
        A_eq=np.append(ones, 0.0)[None],
        b_eq=[1.0],
    )
    if not solution.success:
        raise _unsolved(solution.message)
    weights = solution.x[:count]
    weights = np.where(weights > np.abs(payoff @ weights), weights, 0.0)
    return weights / weights.sum()


def _max_entropy(
    within: Float[np.ndarray, "support support"],
    outside: Float[np.ndarray, "rest support"],
    start: Float[np.ndarray, " support"],
) -> Float[np.ndarray, " support"]:
    """Maximise the entropy of p subject to `within` p = 0 and `outside` p <= 0, which `start` satisfies.

    The solver works on the dual, which is smooth and has only bounds: with the constraints stacked as C,
    minimise logsumexp(-C' y), and then p = softmax(-C' y). On the widest support its minimum is attained.
    """
    # Orthonormal equalities, and inequalities at right angles to them, keep the dual well conditioned.
    _, singular_values, directions = linalg.svd(within)
    equalities = directions[singular_values > _NEGLIGIBLE_PAYOFF]
    inequalities = outside - outside @ equalities.T @ equalities
    # Limits are measured from `start`, so that rounding in near-tied tables cannot make them unreachable.
    slack = np.maximum(-outside @ start, 0.0)
    equalities = equalities - (equalities @ start)[:, None]
    inequalities = inequalities - (inequalities @ start + slack)[:, None]
    lengths = np.linalg.norm(inequalities, axis=1, keepdims=True)
    constraints = np.vstack([equalities, inequalities / np.maximum(lengths, _NEGLIGIBLE_PAYOFF)])

    def dual(
        multipliers: Float[np.ndarray, " constraints"],
    ) -> tuple[float, Float[np.ndarray, " constraints"]]:
        logits = -multipliers @ constraints
        return special.logsumexp(logits), -constraints @ special.softmax(logits)

    multipliers = np.zeros(len(constraints))
    if multipliers.size:
        bounds = [(None, None)] * len(equalities) + [(0, None)] * len(inequalities)
        options = {"ftol": 0.0, "gtol": 1e-11, "maxcor": 30}
        multipliers = optimize.minimize(
            dual, multipliers, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        ).x
    return special.softmax(-multipliers @ constraints)


def _check_table(players: Sequence[str], win_rate: Float[np.ndarray, "P P"]) -> None:
    if len(players) == 0:
        raise LeagueError("A Nash mixture needs players, and the table has none. Give at least one.")
    check_names(players)
    check_square(players, win_rate)
    unplayed = np.isnan(win_rate + win_rate.T) & ~np.eye(len(players), dtype=bool)
    if unplayed.any():
        row, column = np.argwhere(unplayed)[0]
        raise LeagueError(
            f"{players[row]!r} and {players[column]!r} have not played each other (unplayed pairs in all: "
            f"{unplayed.sum() // 2}). Play them first, or leave one of them out."
        )
    impossible = (win_rate < 0) | (win_rate > 1) | contradictions(win_rate)
    if impossible.any():
        row, column = np.argwhere(impossible)[0]
        raise LeagueError(
            f"{players[row]!r} and {players[column]!r} have win rates of {win_rate[row, column]:g} and "
            f"{win_rate[column, row]:g} against each other. Give rates from 0 to 1 that add up to 1."
        )


def _unsolved(reason: str) -> LeagueError:
    return LeagueError(
        f"The solver found no equilibrium ({reason}). Round the win rates to four decimals, or leave out "
        "players that are near copies of others."
    )
