"""The spatial encoder. It is all convolutions and a masked pool, so its weights fit any map.

Cells are kept in nested order: the four that a halving merges lie side by side. A 2x2 convolution of stride
2, and its transpose, are then linear layers that move no data.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import torch
from jaxtyping import Float, Int, UInt8
from torch import Tensor, nn
from torch.nn import functional

from alphastar.model.config import ModelConfig
from alphastar.model.features import Features
from alphastar.model.layers import ResidualConv, TallLinear, floats, gather, indices
from alphastar.model.map_features import PLANE_COUNT
from alphastar.model.precision import computing_like, working_dtype
from alphastar.model.quantising import ONE
from alphastar.model.unit_encoder import EncodedUnits

_CELLS_PER_PASS = 5000  # The fixed cost of one more pass through the layers, in cells.


@dataclass(frozen=True, eq=False)
class EncodedMaps:
    """Of R frames whose maps are padded to one size."""

    frames: Int[np.ndarray, " R"]
    height: int
    width: int
    order: Int[np.ndarray, " HW"]
    """Which cell, counted row by row, has each place in nested order."""
    places: Int[np.ndarray, " HW"]
    """The reverse."""
    skips: list[Float[Tensor, "R cells D"]]
    """From full size to the smallest, whose cells go row by row."""
    inside: Float[Tensor, "R h w 1"]
    """Of the smallest: 1 on the map, and 0 in padding."""
    pooled: Float[Tensor, "R D"]


@cache
def nested_order(
    height: int, width: int, halvings: int
) -> tuple[Int[np.ndarray, " HW"], Int[np.ndarray, " HW"]]:
    """The cell at each place, and the place of each cell."""
    twos = [2] * halvings
    cells = np.arange(height * width).reshape(height >> halvings, *twos, width >> halvings, *twos)
    order = cells.transpose(np.arange(cells.ndim).reshape(2, -1).T.ravel()).ravel()
    return order, np.argsort(order)


def group_by_size(
    cells: UInt8[np.ndarray, "B H W"], stride: int
) -> list[tuple[Int[np.ndarray, " R"], int, int]]:
    """One or two groups of frames, with their height and width, so that few large maps do not pad all."""
    count, height, width = cells.shape
    if cells.size < 2 * _CELLS_PER_PASS:
        return [(np.arange(count), height, width)]
    heights, widths = (
        -(-(extent - np.fliplr(cells.any(axis)).argmax(1)) // stride) * stride
        for axis, extent in ((2, height), (1, width))
    )
    order = np.argsort(heights * widths, kind="stable")
    heights, widths = np.maximum.accumulate(heights[order]), np.maximum.accumulate(widths[order])
    savings = np.arange(1, count + 1) * (heights[-1] * widths[-1] - heights * widths)
    ends = [savings.argmax() + 1, count] if savings.max() >= _CELLS_PER_PASS else [count]
    return [
        (np.sort(order[first:end]), int(heights[end - 1]), int(widths[end - 1]))
        for first, end in pairwise([0, *ends])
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
        self.halvings = nn.ModuleList(TallLinear(4 * wide, deep) for wide, deep in pairwise(channels))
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
        count, halvings = len(frames), len(self.halvings)
        order, places = nested_order(height, width, halvings)
        padded_cells = features.cells[0].size
        sources = frames[:, None] * padded_cells + order // width * features.cells.shape[2] + order % width
        planes = features.planes.reshape(-1, PLANE_COUNT).take(sources.ravel(), 0)
        inside = features.cells.take(sources) > 0
        present = np.flatnonzero(np.isin(units.frames, frames, kind="table"))
        rows, columns = (  # A unit can be outside the playable area, which is all that the size covers.
            features.entities[axis][units.entities[present]].astype(np.int64).clip(max=extent - 1)
            for axis, extent in (("row", height), ("column", width))
        )
        cells = np.searchsorted(frames, units.frames[present]) * len(order)
        cells += places[rows * width + columns]
        like = scattered.new_empty(0, dtype=working_dtype(planes.size * scattered.shape[1]))
        with computing_like(like):
            # The scatter connection. Adding after the 1x1 layer equals joining before it, on far fewer cells.
            x = functional.linear(floats(planes, like), self.stem.weight / ONE)
            x.index_add_(0, indices(cells, like), gather(scattered, indices(present, like)).to(x.dtype))
            skips = [functional.relu_(x)]
            for halving in self.halvings:
                inside = inside.view(np.uint32) > 0  # Any of four.
                skips.append(functional.relu_(halving(skips[-1].view(inside.size, -1))))
            on_map = floats(inside.reshape(count, height >> halvings, width >> halvings, 1), like)
            x = skips[-1].view(*on_map.shape[:3], -1) * on_map
            for block in self.blocks:
                x = block(x, on_map)
        skips = [skip.view(count, -1, skip.shape[-1]) for skip in (*skips[:-1], x)]
        deepest = skips[-1].float()
        pooled = torch.cat(
            [deepest.sum(1) / floats(inside.sum(1, keepdims=True), deepest), deepest.amax(1)], 1
        )
        return EncodedMaps(frames, height, width, order, places, skips, on_map, pooled)
