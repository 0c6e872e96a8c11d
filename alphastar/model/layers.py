"""Small parts that the encoders and heads share.

Shapes: T time, B batch, N entities, K choices, H and W map cells, D features. Masks are true where valid.
"""

import numpy as np
import torch
from jaxtyping import Float, Int, UInt8
from torch import Tensor, nn
from torch.nn import functional

from alphastar.model.precision import is_large
from alphastar.model.quantising import ONE

_HAS_AVX512 = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
_IMAGES = 16  # With fewer, torch keeps a 1x1 convolution from oneDNN.


def send(array: np.ndarray, like: Tensor) -> Tensor:
    """To the device of `like`. From pinned memory, a copy to a GPU does not wait for the work before it."""
    tensor = torch.from_numpy(np.require(array, requirements=["C", "W"]))
    return (tensor.pin_memory() if like.is_cuda else tensor).to(like.device, non_blocking=True)


def indices(array: np.ndarray, like: Tensor) -> Tensor:
    return send(array.astype(np.int64), like)


def mask(array: np.ndarray, like: Tensor) -> Tensor:
    return send(array.astype(bool), like)


def floats(array: np.ndarray, like: Tensor) -> Tensor:
    return send(array, like).to(like.dtype)


def from_levels(array: UInt8[np.ndarray, "..."], like: Tensor) -> Tensor:
    return floats(array, like).mul_(1 / ONE)


def spread(packed: Float[Tensor, "N *D"], places: Int[Tensor, " N"], size: int) -> Float[Tensor, "size *D"]:
    """Each row to its place among zeros. The places rise, so with none to spare no row moves."""
    if len(packed) == size:
        return packed
    return packed.new_zeros(size, *packed.shape[1:]).index_add_(0, places, packed)


def gather(padded: Float[Tensor, "size *D"], places: Int[Tensor, " N"]) -> Float[Tensor, "N *D"]:
    """The reverse of `spread`."""
    return padded if len(places) == len(padded) else padded.index_select(0, places)


class TallLinear(nn.Linear):
    """For many rows. In fp32 it runs as a 1x1 convolution, as torch's products leave AMD's AVX-512 unused."""

    def forward(self, x: Float[Tensor, "N I"]) -> Float[Tensor, "N D"]:
        is_slow = (
            _HAS_AVX512 and x.is_cpu and x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
        )
        if not (is_slow and len(x) > self.in_features and is_large(x.numel() * self.out_features)):
            return super().forward(x)
        rows, spare = len(x), -len(x) % _IMAGES
        x = functional.pad(x, (0, 0, 0, spare)) if spare else x
        images = x.reshape(_IMAGES, -1, 1, self.in_features).permute(0, 3, 1, 2)
        output = functional.conv2d(images, self.weight[:, :, None, None], self.bias)
        output = output.permute(0, 2, 3, 1).reshape(len(x), -1)
        return output[:rows] if spare else output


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
                nn.LayerNorm(width), TallLinear(width, hidden), nn.ReLU(True), TallLinear(hidden, width)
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
        hidden = functional.relu_(_convolve(self.first, x).mul_(inside))
        return functional.relu_(_convolve(self.second, hidden).add_(x).mul_(inside))


def _convolve(layer: nn.Conv2d, x: Float[Tensor, "B H W D"]) -> Float[Tensor, "B H W D"]:
    """Grids keep channels last throughout: mixed layouts make a CPU's backward pass several times slower."""
    return layer(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def embedding(count: int, width: int, scale: float = 0.3) -> nn.Embedding:
    table = nn.Embedding(count, width)
    nn.init.normal_(table.weight, std=scale)
    return table
