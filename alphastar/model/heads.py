"""The heads that choose from a list: function, delay, queued and repeat."""

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn import functional

from alphastar.game.statistic import LOOKAHEAD
from alphastar.game.vocabulary import FUNCTION_COUNT, NO_OP
from alphastar.model.config import ModelConfig
from alphastar.model.draws import Chooser
from alphastar.model.layers import ResidualMLP, embedding, gather, indices, mask


class FunctionHead(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.head_width
        self.project = nn.Linear(config.core_width, width)
        self.trunk = ResidualMLP(width, config.function_blocks)
        self.gates = nn.Linear(config.scalar_width, 2 * width)
        self.logits = nn.Linear(width, FUNCTION_COUNT)
        self.follow = nn.Linear(width, LOOKAHEAD)
        self.chosen = embedding(FUNCTION_COUNT, width, 1.0)

    def forward(
        self,
        core: Float[Tensor, "B D"],
        context: Float[Tensor, "B C"],
        frames: np.ndarray,
        chooser: Chooser,
        given: Int[np.ndarray, " B"],
    ) -> tuple[Int[np.ndarray, " B"], Float[Tensor, "B E"]]:
        """The functions, and the running embedding that carries each choice to the later heads."""
        logit_gate, embedding_gate = self.gates(context).sigmoid().chunk(2, 1)
        projected = self.project(core)
        hidden = functional.relu(self.trunk(projected)) * logit_gate
        is_live = frames["legal"].max(0) > 0
        is_live[given] = True
        live = np.flatnonzero(is_live)
        columns = indices(live, core)
        logits = functional.linear(
            hidden, self.logits.weight.index_select(0, columns), self.logits.bias[columns]
        )
        # A bonus for making z's next items, whatever they are, carries over to build orders never seen.
        outstanding = frames["outstanding_functions"][:, :, None]
        is_next = mask((outstanding == live) & (outstanding != NO_OP), core)
        logits = logits + (self.follow(hidden)[:, :, None] * is_next).sum(1)
        legal = frames["legal"][:, live].astype(bool)
        functions = live[
            chooser.choose("function", np.arange(len(core)), logits, legal, np.searchsorted(live, given))
        ]
        return functions, projected * embedding_gate + self.chosen(indices(functions, core))


class ListHead(nn.Module):
    def __init__(self, name: str, width: int, legal: Bool[np.ndarray, " K"]) -> None:
        super().__init__()
        self.name, self.legal = name, legal
        hidden = max(width // 4, 16)
        self.logits = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(True), nn.Linear(hidden, len(legal)))
        self.chosen = embedding(len(legal), width, 0.1)

    def forward(
        self,
        running: Float[Tensor, "B E"],
        frames: Int[np.ndarray, " R"],
        chooser: Chooser,
        given: Int[np.ndarray, " R"],
    ) -> tuple[Int[np.ndarray, " R"], Float[Tensor, "B E"]]:
        rows = indices(frames, running)
        legal = None if self.legal.all() else np.broadcast_to(self.legal, (len(frames), len(self.legal)))
        choices = chooser.choose(self.name, frames, self.logits(gather(running, rows)), legal, given)
        return choices, torch.index_add(running, 0, rows, self.chosen(indices(choices, running)))
