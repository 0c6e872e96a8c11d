"""The spatial encoder. It is all convolutions and a masked pool, so its weights fit any map."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from jaxtyping import Float, Int, UInt8
from torch import Tensor, nn
from torch.nn import functional

from alphastar.model.config import ModelConfig
from alphastar.model.features import Features
from alphastar.model.layers import ResidualConv, convolve, floats, from_levels, gather, indices
from alphastar.model.map_features import PLANE_COUNT
from alphastar.model.precision import computing_like, working_dtype
from alphastar.model.unit_encoder import EncodedUnits

_CELLS_PER_PASS = 5000  # The fixed cost of one more pass through the layers, in cells.


@dataclass(frozen=True, eq=False)
class EncodedMaps:
    """Of R frames whose maps are padded to one size."""

    frames: Int[np.ndarray, " R"]
    skips: list[Float[Tensor, "R H W D"]]
    """From full size to the smallest."""
    inside: Float[Tensor, "R H W 1"]
    """Of the smallest: 1 on the map, and 0 in padding."""
    pooled: Float[Tensor, "R D"]


def group_by_size(
    cells: UInt8[np.ndarray, "B H W"], stride: int
) -> list[tuple[Int[np.ndarray, " R"], int, int]]:
    """One or two groups of frames, with their height and width, so that few large maps do not pad all."""
    count, height, width = cells.shape
    whole = [(np.arange(count), height, width)]
    if cells.size < 2 * _CELLS_PER_PASS:
        return whole
    heights, widths = (
        -(-(extent - cells.any(axis)[:, ::-1].argmax(1)) // stride) * stride
        for axis, extent in ((2, height), (1, width))
    )
    order = np.argsort(heights * widths, kind="stable")
    heights, widths = np.maximum.accumulate(heights[order]), np.maximum.accumulate(widths[order])
    savings = np.arange(1, count) * (height * width - heights * widths)[:-1]
    if savings.max(initial=0) < _CELLS_PER_PASS:
        return whole
    last = savings.argmax()
    return [
        (np.sort(order[: last + 1]), int(heights[last]), int(widths[last])),
        (np.sort(order[last + 1 :]), height, width),
    ]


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
        self.halvings = nn.ModuleList(nn.Conv2d(wide, deep, 2, 2) for wide, deep in pairwise(channels))
        self.blocks = nn.ModuleList(ResidualConv(channels[-1]) for _ in range(config.map_blocks))

    def forward(
        self, features: Features, units: EncodedUnits
    ) -> tuple[list[EncodedMaps], Float[Tensor, "B D"]]:
        """The groups, and each frame's pooled vector."""
        scattered = self.scatter(units.vectors)
        groups = [
            self._encode(features, units, scattered, *group)
            for group in group_by_size(features.cells, 2 ** len(self.halvings))
        ]
        order = np.argsort(np.concatenate([group.frames for group in groups]))
        pooled = torch.cat([group.pooled for group in groups])
        return groups, pooled.index_select(0, indices(order, pooled))

    def _encode(
        self,
        features: Features,
        units: EncodedUnits,
        scattered: Float[Tensor, "N D"],
        frames: Int[np.ndarray, " R"],
        height: int,
        width: int,
    ) -> EncodedMaps:
        planes, inside = features.planes[frames, :height, :width], features.cells[frames, :height, :width] > 0
        like = scattered.new_empty(0, dtype=working_dtype(planes.size * scattered.shape[1]))
        present = np.flatnonzero(np.isin(units.frames, frames, kind="table"))
        rows, columns = (features.entities[axis][units.entities[present]] for axis in ("row", "column"))
        cells = (np.searchsorted(frames, units.frames[present]) * height + rows) * width + columns
        with computing_like(like):
            # The scatter connection. Adding after the 1x1 layer equals joining before it, on far fewer cells.
            x = self.stem(from_levels(planes.reshape(-1, PLANE_COUNT), like))
            x.index_add_(0, indices(cells, like), gather(scattered, indices(present, like)).to(x.dtype))
            skips = [functional.relu_(x).view(len(frames), height, width, -1)]
            on_map = floats(inside[..., None], like)
            for halving in self.halvings:
                inside = inside[:, ::2] | inside[:, 1::2]
                inside = inside[:, :, ::2] | inside[:, :, 1::2]
                on_map = floats(inside[..., None], like)
                skips.append(functional.relu_(convolve(halving, skips[-1]).mul_(on_map)))
            for block in self.blocks:
                skips[-1] = block(skips[-1], on_map)
        deepest = skips[-1].flatten(1, 2).float()
        mean = deepest.sum(1) / floats(inside.sum((1, 2))[:, None], deepest)
        return EncodedMaps(frames, skips, on_map, torch.cat([mean, deepest.amax(1)], 1))
