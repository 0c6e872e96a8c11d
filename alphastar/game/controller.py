"""What plays a side: a bot or a network. Both get the same view and give the same actions."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from jaxtyping import Bool, Float, Int

from alphastar.game.statistic import PROGRESS, STATISTIC

SEAT = np.dtype(
    [
        ("goal", STATISTIC),  # The z that this side was asked to follow. Zeros for none.
        ("progress", PROGRESS),
        ("last_function", "i2"),
        ("last_delay", "i2"),
    ],
    align=True,
)
"""What a side carries from one observation to the next. It starts as zeros but for the goal."""


@dataclass(frozen=True, eq=False)
class Thoughts:
    """What a network had in mind, for those who watch the replay."""

    win_probability: Float[np.ndarray, " B"]
    function_probabilities: Float[np.ndarray, "B F"]


@dataclass(frozen=True, eq=False)
class Decisions:
    actions: np.ndarray
    strayed: Bool[np.ndarray, " B"] | None = None
    thoughts: Thoughts | None = None


class Controller(Protocol):
    def begin(self, side: int, seat: np.void) -> None:
        """A new game starts on this side."""

    def decide(self, observations: np.ndarray, seats: np.ndarray, sides: Int[np.ndarray, " B"]) -> Decisions:
        """One ACTION for each of `sides`, which index the OBSERVATION and SEAT arrays."""
