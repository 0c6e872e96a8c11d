"""Rewards for following z: each step pays the fall in a distance to it."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int

from alphastar.game.jit import entry_kernel
from alphastar.game.rules import LOOPS_PER_SECOND
from alphastar.game.statistic import ORDER_LENGTH, edit_distance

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
    """That a game has each reward on: build order, units and upgrades."""
    unit: int = 0
    """If given, the units reward is for making `count` of this type, and not for z's."""
    count: int = 1

    def draw(self, has_goal: bool, rng: np.random.Generator) -> Bool[np.ndarray, " rewards"]:
        """Which rewards a game has, winning first. Against an empty z, making anything would cost."""
        applies = has_goal, has_goal or bool(self.unit), has_goal
        return np.append(True, (rng.random(len(self.chances)) < self.chances) & applies)

    def distances(
        self, seats: np.ndarray, tallies: np.ndarray, sides: Int[np.ndarray, " B"]
    ) -> Float[np.ndarray, "B 3"]:
        distances = distances_to_goal(seats, sides)
        if self.unit:
            distances[:, 1] = ORDER_LENGTH * np.maximum(1 - tallies["made"][sides, self.unit] / self.count, 0)
        return distances


def pseudo_rewards(
    distances: Float[np.ndarray, "T+1 3"], loops: Int[np.ndarray, " T+1"]
) -> Float[np.ndarray, "T 3"]:
    """In units of a whole build order, so that a game's sum fits the baselines' range of -1 to 1."""
    rewards = (distances[:-1] - distances[1:]) / ORDER_LENGTH
    rewards[:, 1:] *= _FADE[
        np.searchsorted(_FADE_MINUTES, loops[1:] / (60 * LOOPS_PER_SECOND), "right"), None
    ]
    return rewards
