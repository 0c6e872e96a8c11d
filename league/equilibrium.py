"""Solving a zero-sum matrix game. `payoff[i, j]` is what row i earns against column j."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache

import numpy as np
import piqp
from jaxtyping import Float
from scipy import linalg, optimize, special
from threadpoolctl import ThreadpoolController

from league.errors import LeagueError

NEGLIGIBLE_PAYOFF = 1e-7
"""Payoffs that differ by less than this count as tied."""

_SOLVER_TOLERANCE = 1e-11
_MAX_SHORTFALL = 1e-5


@dataclass(frozen=True, eq=False)
class Solution:
    rows: Float[np.ndarray, " R"]
    columns: Float[np.ndarray, " C"]
    value: float


_thread_pools = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[object]:
    """NumPy's and SciPy's threads spin as they wait, which on busy cores makes a solver 20 times slower."""
    return _thread_pools().limit(limits=1, user_api="blas")


def solve(payoff: Float[np.ndarray, "R C"]) -> Solution:
    """An equilibrium, from the linear program: maximise v subject to payoff' p >= v and p a distribution.

    PIQP is an interior-point solver, so it ends inside the set of equilibria and not at a corner: every
    row that any equilibrium uses has weight, and every other row does worse than v.
    """
    rows, columns = payoff.shape
    solver = piqp.DenseSolver()
    solver.settings.eps_abs = solver.settings.eps_duality_gap_abs = _SOLVER_TOLERANCE
    solver.settings.eps_rel = solver.settings.eps_duality_gap_rel = 0.0
    solver.setup(
        P=np.zeros((rows + 1, rows + 1), order="F"),
        c=np.append(np.zeros(rows), -1.0),
        A=np.asfortranarray([np.append(np.ones(rows), 0.0)]),
        b=np.ones(1),
        G=np.asfortranarray(np.column_stack([-payoff.T, np.ones(columns)])),
        h_u=np.zeros(columns),
        x_l=np.append(np.zeros(rows), -np.inf),
    )
    status = solver.solve()
    p, q = (np.maximum(weights, 0.0) for weights in (solver.result.x[:rows], solver.result.z_u))
    p, q = p / p.sum(), q / q.sum()
    floor, ceiling = (p @ payoff).min(), (payoff @ q).max()
    if not ceiling - floor <= _MAX_SHORTFALL:
        raise _unsolved(status.name)
    return Solution(p, q, float(floor + ceiling) / 2)


def max_entropy_strategy(payoff: Float[np.ndarray, "R C"]) -> Float[np.ndarray, " R"]:
    """Of the rows' equilibrium strategies, the one with the greatest entropy. Unused rows get exactly 0."""
    solution = solve(payoff)
    losses = (solution.value - payoff).T
    # By strict complementarity, each player either has weight or loses to the other side's mixture.
    is_used = solution.rows > solution.columns @ losses
    is_binding = solution.columns > -losses @ solution.rows
    start = solution.rows[is_used] / solution.rows[is_used].sum()
    weights = np.zeros(len(payoff))
    with one_blas_thread():
        weights[is_used] = _max_entropy(
            losses[is_binding][:, is_used], losses[~is_binding][:, is_used], start
        )
    if (shortfall := (losses @ weights).max()) > _MAX_SHORTFALL:
        raise _unsolved(f"exploitability stayed at {shortfall:.1e}")
    return weights


def _max_entropy(
    within: Float[np.ndarray, "binding support"],
    outside: Float[np.ndarray, "rest support"],
    start: Float[np.ndarray, " support"],
) -> Float[np.ndarray, " support"]:
    """Maximise the entropy of p subject to `within` p = 0 and `outside` p <= 0, which `start` satisfies.

    The solver works on the dual, which is smooth and has only bounds: with the constraints stacked as C,
    minimise logsumexp(-C' y), and then p = softmax(-C' y). On the widest support its minimum is attained.
    """
    # Orthonormal equalities, and inequalities at right angles to them, keep the dual well conditioned.
    _, singular_values, directions = linalg.svd(within, full_matrices=False)
    equalities = directions[singular_values > NEGLIGIBLE_PAYOFF]
    inequalities = outside - outside @ equalities.T @ equalities
    # Limits are measured from `start`, so that rounding in near-tied tables cannot make them unreachable.
    slack = np.maximum(-outside @ start, 0.0)
    equalities = equalities - (equalities @ start)[:, None]
    inequalities = inequalities - (inequalities @ start + slack)[:, None]
    lengths = np.linalg.norm(inequalities, axis=1, keepdims=True)
    constraints = np.vstack([equalities, inequalities / np.maximum(lengths, NEGLIGIBLE_PAYOFF)])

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


def _unsolved(reason: str) -> LeagueError:
    return LeagueError(
        f"The solver found no equilibrium ({reason}). Round the win rates to four decimals, or leave out "
        "players that are near copies of others."
    )
