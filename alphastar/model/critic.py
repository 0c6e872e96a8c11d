"""The baselines. They see the opponent's side too, which the policy never does."""

import math

import numpy as np
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional

from alphastar.model.config import ModelConfig
from alphastar.model.layers import ResidualMLP, SparseLinear
from alphastar.model.scalar_features import STATE_SIZE

REWARDS = ("win", "build_order", "units", "upgrades", "own")
"""The last is a learner's own: for making a unit type, or by a user's function."""


class Critic(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.critic_width
        self.own = SparseLinear(STATE_SIZE, width, typically_set=400)
        self.opponent = SparseLinear(STATE_SIZE, width, typically_set=400)
        self.core = nn.Linear(config.core_width, width)
        self.trunk = ResidualMLP(width, config.critic_blocks)
        self.values = nn.Linear(width, len(REWARDS))
        nn.init.zeros_(self.values.weight)
        nn.init.zeros_(self.values.bias)

    def forward(self, core: Float[Tensor, "B D"], frames: np.ndarray) -> Float[Tensor, "B rewards"]:
        """In (-1, 1). No gradient reaches the core: a small policy has no capacity to spare for values."""
        memory = self.core(functional.layer_norm(core.detach(), core.shape[1:]))
        x = self.own(frames["state"]) + self.opponent(frames["opponent_state"]) + memory
        return (self.values(functional.relu(self.trunk(x))).float() * (math.pi / 2)).atan() * (2 / math.pi)
