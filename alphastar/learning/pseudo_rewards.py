"""Rewards besides winning. Each step pays the rise in a potential, such as nearness to z."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int

from alphastar.game.jit import entry_kernel
from alphastar.game.rules import LOOPS_PER_SECOND
from alphastar.game.statistic import ORDER_LENGTH, edit_distance

Potential = Callable[[np.ndarray, Int[np.ndarray, " B"]], Float[np.ndarray, " B"]]
"""From OBSERVATION records and the sides that index them, a number for each side."""

_FADE_MINUTES = np.array([8, 16, 24])
_FADE = np.array([1, 0.5, 0.25, 0])


@entry_kernel
def distances_to_goal(seats: np.ndarray, sides: Int[np.ndarray, " B"]) -> Float[np.ndarray, "B 3"]:
    """The edit distance of the build order, and the Hamming distances of the units and of the upgrades."""
    distances = np.empty((len(sides), 3), np.float32)
    for row, side in enumerate(sides):
        goal, reached = seats[side].goal, seats[side].progress.statistic
        distances[row, 0] = edit_distance(reached.order, goal.order)
        distances[row, 1] = np.count_nonzero(reached.units != goal.units)
        distances[row, 2] = np.count_nonzero(reached.upgrades != goal.upgrades)
    return distances


@dataclass(frozen=True)
class Incentive:
    """What a learner is paid for besides winning."""

    chances: tuple[float, float, float] = (0, 0, 0)
    """That a game with a z has each of its rewards on: build order, units and upgrades."""
    z_share: float = 0
    """The chance that a side of its games is dealt a z, if it has none of its own."""
    unit: int = 0
    """If given, its own reward pays 1 in all for making `count` of this type."""
    count: int = 1
    potential: Potential | None = None
    """A user's, which adds to its own reward."""

    def draw(self, has_goal: bool, rng: np.random.Generator) -> Bool[np.ndarray, " rewards"]:
        """Which rewards a game has, winning first. Against an empty z, making anything would cost."""
        for_goal = (rng.random(len(self.chances)) < self.chances) & has_goal
        return np.array([True, *for_goal, bool(self.unit or self.potential)])

    def potentials(
        self, observations: np.ndarray, seats: np.ndarray, tallies: np.ndarray, sides: Int[np.ndarray, " B"]
    ) -> Float[np.ndarray, "B 4"]:
        """Those of z are in whole build orders, so that a game's sum fits a baseline's range of -1 to 1."""
        own = np.minimum(tallies["made"][sides, self.unit] / self.count, 1) * bool(self.unit)
        own += self.potential(observations, sides) if self.potential else 0
        return np.column_stack([distances_to_goal(seats, sides) / -ORDER_LENGTH, own])


def pseudo_rewards(
    potentials: Float[np.ndarray, "T+1 4"], loops: Int[np.ndarray, " T+1"]
) -> Float[np.ndarray, "T 4"]:
    """Those for z's units and upgrades fade as the game goes on."""
    rewards = np.diff(potentials, axis=0)
    rewards[:, 1:3] *= _FADE[
        np.searchsorted(_FADE_MINUTES, loops[1:] / (60 * LOOPS_PER_SECOND), "right"), None
    ]
    return rewards
