"""The scalar encoder, with z."""

import numpy as np
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional

from alphastar.game.action import MAX_DELAY
from alphastar.game.statistic import LOOKAHEAD, ORDER_LENGTH
from alphastar.game.vocabulary import FUNCTION_COUNT, UNIT_COUNT
from alphastar.model.config import ModelConfig
from alphastar.model.layers import SparseLinear, embedding, indices
from alphastar.model.quantising import ONE
from alphastar.model.scalar_features import GOAL_SIZE, STATE_SIZE


class ScalarEncoder(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.scalar_width
        self.state = SparseLinear(STATE_SIZE, width, typically_set=100)
        self.last_function = embedding(FUNCTION_COUNT, width, 0.1)
        self.last_delay = embedding(MAX_DELAY + 1, width, 0.1)
        self.context = SparseLinear(FUNCTION_COUNT + GOAL_SIZE, width, typically_set=25)
        self.order_items = embedding(UNIT_COUNT, config.order_width, 1.0)
        self.order = nn.Linear((ORDER_LENGTH + LOOKAHEAD) * config.order_width, width)

    def forward(self, frames: np.ndarray) -> tuple[Float[Tensor, "B D"], Float[Tensor, "B D"]]:
        """The state, and the context that also gates the function head: what is legal, and z."""
        like = self.order.weight
        state = self.state(frames["state"]) + self.last_function(indices(frames["last_function"], like))
        state = state + self.last_delay(indices(np.minimum(frames["last_delay"], MAX_DELAY), like))
        context = self.context(np.concatenate([frames["legal"] * ONE, frames["goal"]], 1))
        items = self.order_items.weight.index_select(0, indices(frames["order"].ravel(), like))
        context = context + self.order(items.view(len(frames), -1))
        return functional.relu_(state), functional.relu_(context)
