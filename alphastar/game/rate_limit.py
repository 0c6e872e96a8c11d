"""The paper's cap of 22 actions in any five seconds, for agents and bots on either engine."""

import numpy as np
from jaxtyping import Bool, Int

MAX_ACTIONS = 22
WINDOW_LOOPS = 112


class RateLimit:
    """A side that has spent its actions sleeps until it has one again, so no action is ever dropped."""

    def __init__(self, sides: int) -> None:
        self._action_loops = np.full((sides, MAX_ACTIONS), -WINDOW_LOOPS)
        self._oldest = np.zeros(sides, np.int64)

    def reset(self, sides: Int[np.ndarray, " B"]) -> None:
        self._action_loops[sides] = -WINDOW_LOOPS

    def delays(
        self,
        sides: Int[np.ndarray, " B"],
        loops: Int[np.ndarray, " B"],
        acted: Bool[np.ndarray, " B"],
        wanted: Int[np.ndarray, " B"],
    ) -> Int[np.ndarray, " B"]:
        """Count the actions taken at `loops`, and return how long each side must sleep."""
        actors = sides[acted]
        self._action_loops[actors, self._oldest[actors]] = loops[acted]
        self._oldest[actors] = (self._oldest[actors] + 1) % MAX_ACTIONS
        return np.maximum(wanted, self._action_loops[sides, self._oldest[sides]] + WINDOW_LOOPS - loops)
