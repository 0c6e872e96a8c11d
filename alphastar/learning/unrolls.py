"""Stretches of play as a learner gets them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Bool, Float, Int

from alphastar.learning.pseudo_rewards import pseudo_rewards
from alphastar.model.actor import Step
from alphastar.model.critic import REWARDS
from alphastar.model.features import Features, join_records


@dataclass(frozen=True, eq=False)
class Unrolls:
    """B unrolls, end to end. None crosses the end of a game.

    An unroll that does not end its game has one frame more than it has transitions. That frame gives the
    bootstrap value, and is trained on as the first of the next unroll.
    """

    features: Features
    actions: np.ndarray
    behaviour_log_probs: Float[np.ndarray, "N heads"]
    rewards: Float[np.ndarray, "N rewards"]
    """For the transition that starts at each frame."""
    lengths: Int[np.ndarray, " B"]
    ends_game: Bool[np.ndarray, " B"]
    rewards_on: Bool[np.ndarray, "B rewards"]
    states: Float[np.ndarray, "B layers 2 D"]
    """Of the core, before each unroll's first frame."""
    trajectories: Int[np.ndarray, " B"]
    """The same for all the unrolls of one side of one game."""
    versions: Int[np.ndarray, " B"]
    """The learner's frames when it gave out the weights that played each first frame."""

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def transitions(self) -> Int[np.ndarray, " B"]:
        return self.lengths - ~self.ends_game

    @classmethod
    def join(cls, parts: Sequence["Unrolls"]) -> "Unrolls":
        plain = list(vars(parts[0]))[2:]
        return cls(
            Features.join([part.features for part in parts]),
            join_records([part.actions for part in parts]),
            *(np.concatenate([getattr(part, name) for part in parts]) for name in plain),
        )


@dataclass(frozen=True, eq=False)
class Moment:
    """A Step, with what a learner needs to know of it besides."""

    step: Step
    potentials: Float[np.ndarray, "B 4"]
    version: int


@dataclass(eq=False)
class Trajectory:
    """One side of one game, as far as it has not yet been cut into unrolls."""

    identity: int
    rewards_on: Bool[np.ndarray, " rewards"]
    rows: list[tuple[Moment, int]] = field(default_factory=list)

    def cut(self, final_reward: float | None = None) -> Unrolls:
        """One unroll of the rows so far. Give `final_reward` if the game is over."""
        rows, (first, first_row) = self.rows, self.rows[0]
        self.rows = rows[-1:]
        features = Features.join([moment.step.features.span(row, row + 1) for moment, row in rows])
        rewards = np.zeros((len(rows), len(REWARDS)), np.float32)
        rewards[:-1, 1:] = pseudo_rewards(
            np.array([moment.potentials[row] for moment, row in rows]), features.frames["loop"]
        )
        rewards[-1, 0] = final_reward or 0
        return Unrolls(
            features,
            join_records([moment.step.actions[row : row + 1] for moment, row in rows]),
            np.array([moment.step.log_probs[row] for moment, row in rows]),
            rewards,
            lengths=np.array([len(rows)]),
            ends_game=np.array([final_reward is not None]),
            rewards_on=self.rewards_on[None],
            states=first.step.state_before[first_row][None].copy(),
            trajectories=np.array([self.identity]),
            versions=np.array([first.version]),
        )
