"""Small parts that the encoders and heads share.

Shapes: T time, B batch, N entities, K choices, H and W map cells, D features. Masks are true where valid.
"""

import numpy as np
import torch
from jaxtyping import Float, UInt8
from torch import Tensor, nn
from torch.nn import functional

from alphastar.model.quantising import ONE


def indices(array: np.ndarray, like: Tensor) -> Tensor:
    return torch.from_numpy(array.astype(np.int64)).to(like.device)


def mask(array: np.ndarray, like: Tensor) -> Tensor:
    return torch.from_numpy(array.astype(bool)).to(like.device)


def from_levels(array: UInt8[np.ndarray, "..."], like: Tensor) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(like.device).to(like.dtype).mul_(1 / ONE)


class SparseLinear(nn.Module):
    """A linear layer over a wide vector of bytes. Columns that are zero all through a batch are skipped."""

    def __init__(self, inputs: int, outputs: int, typically_set: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * 0.5 / typically_set**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, levels: UInt8[np.ndarray, "B I"]) -> Float[Tensor, "B D"]:
        live = np.flatnonzero(levels.max(0))
        weight = self.weight.index_select(0, indices(live, self.weight))
        return torch.addmm(self.bias, from_levels(levels.take(live, 1), self.weight), weight)


class ResidualMLP(nn.Module):
    def __init__(self, width: int, blocks: int, hidden: int | None = None) -> None:
        super().__init__()
        hidden = hidden or width
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(width), nn.Linear(width, hidden), nn.ReLU(True), nn.Linear(hidden, width)
            )
            for _ in range(blocks)
        )

    def forward(self, x: Float[Tensor, "B D"]) -> Float[Tensor, "B D"]:
        for block in self.blocks:
            x = x + block(x)
        return x


class ResidualConv(nn.Module):
    """A residual block that keeps cells off the map at zero, so that padding changes nothing."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, 3, padding=1)
        self.second = nn.Conv2d(channels, channels, 3, padding=1)

    def forward(
        self, x: Float[Tensor, "B H W D"], inside: Float[Tensor, "B H W 1"]
    ) -> Float[Tensor, "B H W D"]:
        hidden = functional.relu_(_convolve(self.first, x) * inside)
        return functional.relu_((x + _convolve(self.second, hidden)) * inside)


def _convolve(layer: nn.Conv2d, x: Float[Tensor, "B H W D"]) -> Float[Tensor, "B H W D"]:
    """Grids keep channels last throughout: mixed layouts make a CPU's backward pass several times slower."""
    return layer(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def merge_cells(x: Float[Tensor, "B H W D"]) -> Float[Tensor, "B H/2 W/2 4*D"]:
    """With a linear layer after it, this is a 2x2 convolution of stride 2."""
    frames, height, width, depth = x.shape
    return x.view(frames, height // 2, 2, width // 2, 2 * depth).transpose(2, 3).flatten(3)


def split_cells(x: Float[Tensor, "B H W 4*D"]) -> Float[Tensor, "B 2*H 2*W D"]:
    frames, height, width, depth = x.shape
    return (
        x.view(frames, height, width, 2, depth // 2)
        .transpose(2, 3)
        .reshape(frames, 2 * height, 2 * width, -1)
    )


def embedding(count: int, width: int, scale: float = 0.3) -> nn.Embedding:
    table = nn.Embedding(count, width)
    nn.init.normal_(table.weight, std=scale)
    return table
