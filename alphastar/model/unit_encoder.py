"""The unit transformer, over packed units, with a cheap path for those that it leaves out."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from alphastar.game.vocabulary import BUFFS, FUNCTION_COUNT, UNIT_COUNT
from alphastar.model.config import ModelConfig
from alphastar.model.features import Features
from alphastar.model.layers import (
    ResidualMLP,
    TallLinear,
    embedding,
    floats,
    from_levels,
    gather,
    indices,
    spread,
)
from alphastar.model.precision import computing_like, working_dtype
from alphastar.model.unit_features import LEVEL_COUNT

_ABSENT_LOGIT = np.float32(-1e4)


@dataclass(frozen=True, eq=False)
class EncodedUnits:
    vectors: Float[Tensor, "N D"]
    """Of the attended entities only."""
    entities: Int[np.ndarray, " N"]
    frames: Int[np.ndarray, " N"]
    pooled: Float[Tensor, "B D"]


class _TransformerLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads = config.unit_heads
        self.norm = nn.LayerNorm(config.unit_width)
        self.query_key_value = TallLinear(config.unit_width, 3 * config.unit_width)
        self.out = TallLinear(config.unit_width, config.unit_width)
        self.feed_forward = ResidualMLP(config.unit_width, 1, config.unit_feed_forward)

    def forward(
        self, x: Float[Tensor, "N D"], places: Int[Tensor, " N"], bias: Float[Tensor, "B*heads 1 K"]
    ) -> Float[Tensor, "N D"]:
        attended = self._attend(self.query_key_value(self.norm(x)), places, bias)
        return self.feed_forward(x + self.out(attended))

    def _attend(
        self, packed: Float[Tensor, "N 3*D"], places: Int[Tensor, " N"], bias: Float[Tensor, "B*heads 1 K"]
    ) -> Float[Tensor, "N D"]:
        """Only this step is padded; `places` indexes the flattened [B, K] grid.

        Torch's fused attention is no faster on a CPU in fp32, and several times slower in bf16.
        """
        frames, length = len(bias) // self.heads, bias.shape[2]
        padded = spread(packed, places, frames * length).view(frames, length, 3, self.heads, -1)
        query, key, value = padded.permute(2, 0, 3, 1, 4).flatten(1, 2).unbind()
        weights = torch.baddbmm(bias, query, key.mT, alpha=query.shape[2] ** -0.5).softmax(2)
        attended = (weights @ value).view(frames, self.heads, length, -1).transpose(1, 2)
        return gather(attended.reshape(frames * length, -1), places)


class UnitEncoder(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, self.heads = config.unit_width, config.unit_heads
        self.types = embedding(UNIT_COUNT, width)
        self.orders = embedding(FUNCTION_COUNT, width)
        self.buffs = embedding(len(BUFFS), width)
        self.levels = nn.Linear(LEVEL_COUNT, width)
        self.layers = nn.ModuleList(_TransformerLayer(config) for _ in range(config.unit_layers))

    def embed(self, features: Features, chosen: Int[np.ndarray, " N"]) -> Float[Tensor, "N D"]:
        """Each of the chosen entities on its own."""
        entities, like = features.entities.take(chosen), self.levels.weight
        x = self.levels(from_levels(entities["levels"], like))
        for table, field in ((self.types, "type"), (self.orders, "order"), (self.buffs, "buff")):
            x = x + table.weight.index_select(0, indices(entities[field], like))
        return functional.relu_(x)

    def forward(self, features: Features) -> EncodedUnits:
        chosen = np.flatnonzero(features.entities["attended"])
        frames = np.searchsorted(features.starts, chosen, "right") - 1
        counts = np.bincount(frames, minlength=len(features))
        present = np.arange(max(counts.max(), 1)) < counts[:, None]
        x = self.embed(features, chosen)
        places = indices(np.flatnonzero(present), x)
        x = x.to(working_dtype(3 * x.numel() * x.shape[1]))
        bias = floats(np.where(present, 0, _ABSENT_LOGIT).repeat(self.heads, 0)[:, None], x)
        with computing_like(x):
            for layer in self.layers:
                x = layer(x, places, bias)
        x = x.float()
        total = x.new_zeros(len(features), x.shape[1]).index_add_(0, indices(frames, x), x)
        return EncodedUnits(x, chosen, frames, total / floats(np.maximum(counts, 1)[:, None], x))

    def look_up(
        self, features: Features, units: EncodedUnits, chosen: Int[np.ndarray, " K"]
    ) -> Float[Tensor, "K 2*D"]:
        """Any entities, each beside what the transformer made of it: zeros if it was left out."""
        own = self.embed(features, chosen)
        attended = np.flatnonzero(features.entities["attended"][chosen])
        vectors = units.vectors.index_select(
            0, indices(np.searchsorted(units.entities, chosen[attended]), own)
        )
        return torch.cat([own, torch.zeros_like(own).index_copy_(0, indices(attended, own), vectors)], 1)
