"""Adam over a network's policy and critic, and checkpoints that hold no pickle."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import clip_grad_norm_

from alphastar.errors import OtherRelease, UsageError
from alphastar.model.agent import Agent
from alphastar.model.network import Network

_MAX_GRADIENT_NORM = 1.0
_PREFIX, _LIFE = "adam/", "life"


class Diverged(UsageError):
    def __str__(self) -> str:
        return (
            "Training diverged: the network gave a NaN or an infinity. None of that was saved. Lower the "
            "stage's learning rate (imitation.learning_rate or rl.learning_rate), and run the command again."
        )


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """An agent file with Adam's moments beside the weights. The card's `frames` says how far it got."""

    agent: Agent
    moments: dict[str, np.ndarray]
    life: int = 0
    """How many times its learner had begun anew."""

    def save(self, path: Path) -> None:
        extras = {_PREFIX + name: array for name, array in self.moments.items()} | {
            _LIFE: np.array([self.life])
        }
        Agent(self.agent.card, self.agent.weights | extras).save(path)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        try:
            whole = Agent.load(path)
            life = int(whole.weights.pop(_LIFE)[0])
        except OtherRelease:
            raise
        except (UsageError, KeyError) as error:
            raise UsageError(
                f"The checkpoint {path} is damaged. Restore it from a copy, or delete it to go on from the "
                "latest snapshot."
            ) from error
        names = [name for name in whole.weights if name.startswith(_PREFIX)]
        return cls(whole, {name.removeprefix(_PREFIX): whole.weights.pop(name) for name in names}, life)


class Optimiser:
    """The policy and the critic have their own rates, and their gradients are clipped apart."""

    def __init__(self, network: Network, betas: tuple[float, float], weight_decay: float = 0.0) -> None:
        critic = list(network.critic.parameters())
        policy = [
            parameter for name, parameter in network.named_parameters() if not name.startswith("critic.")
        ]
        self.parameters = policy + critic
        groups = [{"params": policy}, {"params": critic}]
        self._adam = torch.optim.AdamW(groups, betas=betas, eps=1e-7, weight_decay=weight_decay, fused=True)

    def gradients(self, loss: Tensor) -> tuple[Tensor, ...]:
        return torch.autograd.grad(loss, self.parameters, materialize_grads=True)

    def step(self, gradients: Sequence[Tensor], policy_rate: float | None, critic_rate: float) -> float:
        """With no `policy_rate`, the policy and its moments stay as they are. Returns its gradient's norm."""
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            parameter.grad = gradient.contiguous()
        norms = []
        for group, rate in zip(self._adam.param_groups, (policy_rate, critic_rate), strict=True):
            group["lr"] = rate or 0.0
            norms.append(clip_grad_norm_(group["params"], _MAX_GRADIENT_NORM))
            for parameter in group["params"] if rate is None else ():
                parameter.grad = None
        if not all(norm.isfinite() for norm in norms):
            raise Diverged
        self._adam.step()
        return float(norms[0])

    def moments(self) -> dict[str, np.ndarray]:
        state = self._adam.state_dict()["state"]
        return {
            f"{index}/{name}": value.cpu().numpy().copy()
            for index in state
            for name, value in state[index].items()
        }

    def load_moments(self, moments: dict[str, np.ndarray]) -> None:
        state: dict[int, dict[str, Tensor]] = {}
        for key, array in moments.items():
            index, name = key.split("/")
            state.setdefault(int(index), {})[name] = torch.tensor(array)
        self._adam.load_state_dict(self._adam.state_dict() | {"state": state})
