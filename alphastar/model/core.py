"""The deep LSTM."""

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from alphastar.model.layers import indices
from alphastar.model.precision import computing_like, working_dtype

CoreState = Float[Tensor, "B layers 2 D"]


class _Layer(nn.Module):
    """An LSTM with layer norm on its gates."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_input = nn.Linear(width, 4 * width, bias=False)
        self.from_hidden = nn.Parameter(nn.init.orthogonal_(torch.empty(width, 4 * width), 0.5))
        self.norm = nn.LayerNorm(4 * width)

    def forward(
        self, x: Float[Tensor, "T B D"], state: Float[Tensor, "B 2 D"], carry_after: int
    ) -> tuple[Float[Tensor, "T B D"], Float[Tensor, "B 2 D"]]:
        hidden, cell = state.unbind(1)
        outputs, cells = [], []
        x = x.to(working_dtype(4 * x.numel() * x.shape[2]))
        with computing_like(x):
            from_inputs = self.from_input(x)
        for from_input in from_inputs.float().unbind():
            gates = self.norm(torch.addmm(from_input, hidden, self.from_hidden)).sigmoid()
            keep, admit, reveal, candidate = gates.chunk(4, 1)
            cell = torch.addcmul(keep * cell - admit, admit, candidate, value=2)  # 2 s(x) - 1 is tanh(x / 2).
            hidden = reveal * cell.tanh()
            outputs.append(hidden)
            cells.append(cell)
        return torch.stack(outputs), torch.stack([outputs[carry_after], cells[carry_after]], 1)


class Core(nn.Module):
    """Each layer adds to its input, so that the present reaches the heads from the first update."""

    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.width = width
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))

    def initial_state(self, count: int) -> CoreState:
        return next(self.parameters()).new_zeros(count, len(self.layers), 2, self.width)

    def forward(
        self, frames: Float[Tensor, "N D"], lengths: Int[np.ndarray, " B"], state: CoreState, carry_after: int
    ) -> tuple[Float[Tensor, "N D"], CoreState]:
        """`frames` holds B sequences end to end. The state returned is that after step `carry_after`."""
        places = indices(time_major_places(lengths), frames)
        x = frames.new_zeros(int(lengths.max()) * len(lengths), self.width).index_copy_(0, places, frames)
        x = x.view(-1, len(lengths), self.width)
        states = []
        for layer, layer_state in zip(self.layers, state.unbind(1), strict=True):
            output, layer_state = layer(x, layer_state, carry_after)
            x = x + output
            states.append(layer_state)
        return x.flatten(0, 1).index_select(0, places), torch.stack(states, 1)


def time_major_places(lengths: Int[np.ndarray, " B"]) -> Int[np.ndarray, " N"]:
    """For each frame of B sequences laid end to end, its place in a flattened [T, B] grid."""
    sequence, step = np.nonzero(np.arange(lengths.max()) < lengths[:, None])
    return step * len(lengths) + sequence
