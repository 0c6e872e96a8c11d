"""The reinforcement-learning loss (Vinyals et al. 2019, Methods)."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from alphastar.game.action import HEADS, USES_HEAD
from alphastar.game.rules import LOOPS_PER_SECOND
from alphastar.learning.config import ReinforcementConfig
from alphastar.learning.returns import lambda_returns, upgo_returns, vtrace_advantages
from alphastar.learning.unrolls import Unrolls
from alphastar.model.core import time_major_places
from alphastar.model.draws import Draws, head_log_probs, sum_by_head
from alphastar.model.layers import floats, indices

_OPENING_LOOPS = 4 * 60 * LOOPS_PER_SECOND


@dataclass(frozen=True, eq=False)
class Loss:
    policy: Float[Tensor, ""]
    critic: Float[Tensor, ""]
    metrics: dict[str, Float[Tensor, ""]]
    """Still on the device, since reading one would make the step wait for it."""


def normalised_entropy(draws: list[Draws], frames: int) -> Float[Tensor, "N heads"]:
    """Each head's entropy over the most that it could have.

    A selection is many draws. Were each normalised alone, the bonus would grow with the army and scatter it.
    """
    entropies = [-(draw.probabilities * draw.log_probs).sum(1) for draw in draws]
    most = [floats(np.log(np.maximum(draw.option_counts, 1)), draw.log_probs) for draw in draws]
    return sum_by_head(draws, entropies, frames) / sum_by_head(draws, most, frames).clamp(min=np.log(2))


def teacher_kl(teacher_draws: list[Draws], draws: list[Draws], frames: int) -> Float[Tensor, "N heads"]:
    """KL(teacher || policy), where both have scored the same actions."""
    terms = [
        (teacher.probabilities * (teacher.log_probs - draw.log_probs)).sum(1)
        for teacher, draw in zip(teacher_draws, draws, strict=True)
    ]
    return sum_by_head(draws, terms, frames)


def _by_group(per_head: Float[Tensor, "*B heads"]) -> Float[Tensor, "*B 3"]:
    """Function, delay, and all other arguments together. One joint ratio would cut traces too early."""
    return torch.cat([per_head[..., :2], per_head[..., 2:].sum(-1, keepdim=True)], -1)


def reinforcement_loss(
    batch: Unrolls,
    draws: list[Draws],
    teacher_draws: list[Draws] | None,
    values: Float[Tensor, "N rewards"],
    config: ReinforcementConfig,
) -> Loss:
    """Each term is a mean over the batch's transitions."""
    frames, steps = len(values), int(batch.transitions.max())
    places = indices(time_major_places(batch.lengths), values)

    def tensor(array: np.ndarray) -> Tensor:
        return floats(array, values)

    def on_grid(per_frame: Float[Tensor, "N D"]) -> Float[Tensor, "T+1 B D"]:
        grid = per_frame.new_zeros((steps + 1) * len(batch), per_frame.shape[1])
        return grid.index_copy(0, places, per_frame).view(steps + 1, len(batch), -1)

    time = np.arange(steps)[:, None, None]
    valid = tensor(time < batch.transitions[:, None])
    # Only an unroll that ends its game is short, so a zero discount also keeps the padding out.
    assert (batch.ends_game | (batch.transitions == steps)).all()
    discounts = tensor(time < batch.lengths[:, None] - 1)

    def mean(terms: Float[Tensor, "T B D"]) -> Float[Tensor, " D"]:
        return (terms * valid).sum((0, 1)) / valid.sum()

    baselines, rewards = on_grid(values), on_grid(tensor(batch.rewards))[:-1]
    log_probs = _by_group(on_grid(head_log_probs(draws, frames)))[:-1]
    log_ratios = log_probs.detach() - _by_group(on_grid(tensor(batch.behaviour_log_probs)))[:-1]
    rhos = log_ratios.exp().clamp(max=1) * valid

    weights = tensor(
        batch.rewards_on * [1, config.build_order_weight, *[config.cumulative_weight] * 2, config.own_weight]
    )
    vtrace = vtrace_advantages(
        baselines[..., None], rewards[..., None], discounts[..., None], rhos[:, :, None], config.vtrace_lambda
    )
    vtrace = (vtrace * weights[..., None]).sum(2)
    win_values = baselines[..., :1].detach()
    upgo = rhos * (upgo_returns(win_values, rewards[..., :1], discounts) - win_values[:-1])
    targets = lambda_returns(baselines, rewards, discounts, config.td_lambda * valid)
    value_errors = mean((targets - baselines[:-1]).square())

    kl = teacher_kl(teacher_draws, draws, frames) if teacher_draws else values.new_zeros(frames, len(HEADS))
    kl = on_grid(kl)[:-1]
    in_opening = on_grid(tensor(batch.features.frames["loop"][:, None] < _OPENING_LOOPS))[:-1]
    opening_kl = mean(kl[..., :1] * in_opening * tensor(batch.rewards_on[:, 2:4].max(1, keepdims=True)))
    head_kl, entropy = mean(kl), mean(on_grid(normalised_entropy(draws, frames))[:-1])
    policy_loss = (
        -mean((vtrace + config.upgo_weight * upgo) * log_probs)
        @ tensor(np.array([1, 1, config.arguments_weight]))
        + config.teacher_kl_weight * head_kl.sum()
        + config.opening_kl_weight * opening_kl.sum()
        - config.entropy_weight * entropy.sum()
    )

    win_variance = mean((targets - mean(targets)).square())[0]
    uses = tensor(np.maximum(USES_HEAD[batch.actions["function"]].mean(0), 1 / frames))
    metrics = {
        "policy_loss": policy_loss,
        "value_loss": value_errors.sum() / 2,
        "explained_variance": 1 - value_errors[0] / win_variance.clamp(min=1e-8),
        "teacher_kl": head_kl.sum(),
        **dict(zip((f"teacher_kl/{head}" for head in HEADS), head_kl / uses, strict=True)),
        **dict(zip((f"entropy/{head}" for head in HEADS), entropy / uses, strict=True)),
        **dict(zip(("ratio/function", "ratio/delay", "ratio/arguments"), mean(rhos), strict=True)),
    }
    return Loss(policy_loss, value_errors.sum() / 2, {name: one.detach() for name, one in metrics.items()})
