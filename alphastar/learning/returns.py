"""Return targets (Vinyals et al. 2019, Methods). Time comes first, and any other axes broadcast.

`values` has one more step than the rest. `discounts` is 0 on a game's last transition and 1 elsewhere.
None of the results carries a gradient.
"""

import torch
from jaxtyping import Float
from torch import Tensor


def _check(values: Tensor, *per_transition: Tensor) -> None:
    assert all(len(tensor) == len(values) - 1 for tensor in per_transition), "values need a bootstrap step"


@torch.no_grad()
def lambda_returns(
    values: Float[Tensor, "T+1 *B"],
    rewards: Float[Tensor, "T *B"],
    discounts: Float[Tensor, "T *B"],
    lambdas: Float[Tensor, "T *B"],
) -> Float[Tensor, "T *B"]:
    """G_t = r_t + g_t ((1 - lambda_t) V_{t+1} + lambda_t G_{t+1}), with G_T = V_T."""
    _check(values, rewards, discounts, lambdas)
    returns = [values[-1]]
    for t in reversed(range(len(rewards))):
        returns.append(rewards[t] + discounts[t] * torch.lerp(values[t + 1], returns[-1], lambdas[t]))
    return torch.stack(returns[:0:-1])


@torch.no_grad()
def upgo_returns(
    values: Float[Tensor, "T+1 *B"], rewards: Float[Tensor, "T *B"], discounts: Float[Tensor, "T *B"]
) -> Float[Tensor, "T *B"]:
    """Follow the trajectory while the next action does at least as well as expected; else bootstrap."""
    _check(values, rewards, discounts)
    did_well = (rewards + discounts * values[1:] >= values[:-1]).to(values.dtype)
    return lambda_returns(
        values, rewards, discounts, torch.cat([did_well[1:], torch.ones_like(did_well[:1])])
    )


@torch.no_grad()
def vtrace_advantages(
    values: Float[Tensor, "T+1 *B"],
    rewards: Float[Tensor, "T *B"],
    discounts: Float[Tensor, "T *B"],
    rhos: Float[Tensor, "T *B"],
    trace_lambda: float = 1.0,
) -> Float[Tensor, "T *B"]:
    """rho_t (r_t + g_t v_{t+1} - V_t), for ratios already clipped at 1 (Espeholt et al. 2018).

    With c = rho this equals v_t - V_t, which gives the recursion below. `trace_lambda` shortens the trace.
    """
    _check(values, rewards, discounts, rhos)
    errors = rewards + discounts * values[1:] - values[:-1]
    advantages = [torch.zeros_like(errors[0] * rhos[0])]
    for t in reversed(range(len(rewards))):
        advantages.append(rhos[t] * (errors[t] + trace_lambda * discounts[t] * advantages[-1]))
    return torch.stack(advantages[:0:-1])
