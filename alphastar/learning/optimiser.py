"""Adam over a network's policy and critic, and checkpoints that hold no pickle."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor
from torch.nn.utils import clip_grad_norm_

from alphastar.model.agent import Agent
from alphastar.model.card import read_card
from alphastar.model.network import Network
from league.files import atomic_path

_MAX_GRADIENT_NORM = 1.0
_PREFIX = "adam/"


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """An agent file with Adam's moments beside the weights. The card's `frames` says how far it got."""

    agent: Agent
    moments: dict[str, np.ndarray]

    def save(self, path: Path) -> None:
        arrays = self.agent.weights | {_PREFIX + name: array for name, array in self.moments.items()}
        with atomic_path(path) as temporary:
            temporary.write_bytes(safetensors.numpy.save(arrays, self.agent.card.to_metadata()))

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        card, arrays = read_card(path), safetensors.numpy.load_file(path)
        moments = {
            name.removeprefix(_PREFIX): arrays.pop(name) for name in list(arrays) if name.startswith(_PREFIX)
        }
        return cls(Agent(card, arrays), moments)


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
            norms.append(clip_grad_norm_(group["params"], _MAX_GRADIENT_NORM, error_if_nonfinite=True))
            for parameter in group["params"] if rate is None else ():
                parameter.grad = None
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
