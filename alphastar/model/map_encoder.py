"""The spatial encoder. It is all convolutions and a masked pool, so its weights fit any map."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional

from alphastar.model.config import ModelConfig
from alphastar.model.features import Features
from alphastar.model.layers import ResidualConv, from_levels, indices, mask, merge_cells
from alphastar.model.map_features import PLANE_COUNT
from alphastar.model.unit_encoder import EncodedUnits


@dataclass(frozen=True, eq=False)
class EncodedMap:
    skips: list[Float[Tensor, "B H W D"]]
    """From full size to the smallest."""
    insides: list[Float[Tensor, "B H W 1"]]
    pooled: Float[Tensor, "B D"]


class MapEncoder(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        channels = config.map_channels
        self.stem = nn.Linear(PLANE_COUNT, channels[0], bias=False)
        self.scatter = nn.Sequential(
            nn.Linear(config.unit_width, config.scatter_width),
            nn.ReLU(True),
            nn.Linear(config.scatter_width, channels[0], bias=False),
        )
        self.halvings = nn.ModuleList(nn.Linear(4 * wide, deep) for wide, deep in pairwise(channels))
        self.blocks = nn.ModuleList(ResidualConv(channels[-1]) for _ in range(config.map_blocks))

    def forward(self, features: Features, units: EncodedUnits) -> EncodedMap:
        frames, height, width = features.cells.shape
        like = self.stem.weight
        entities = features.entities
        cells = (units.frames * height + entities["row"][units.entities]) * width + entities["column"][
            units.entities
        ]
        # The scatter connection. Adding after the 1x1 layer equals joining before it, on far fewer cells.
        x = self.stem(from_levels(features.planes.reshape(-1, PLANE_COUNT), like))
        x = functional.relu_(x.index_add_(0, indices(cells, like), self.scatter(units.vectors)))
        skips, insides = (
            [x.view(frames, height, width, -1)],
            [mask(features.cells[..., None], like).to(x.dtype)],
        )
        for halving in self.halvings:
            insides.append(merge_cells(insides[-1]).amax(3, keepdim=True))
            skips.append(functional.relu_(halving(merge_cells(skips[-1])) * insides[-1]))
        for block in self.blocks:
            skips[-1] = block(skips[-1], insides[-1])
        mean = skips[-1].sum((1, 2)) / insides[-1].sum((1, 2))
        return EncodedMap(skips, insides, torch.cat([mean, skips[-1].amax((1, 2))], 1))
