"""The z that an exploiter tries, as arms of a bandit (after Huang et al. 2023, ROA-Star).

A few hundred games find which of the strategies that it has imitated works, where gradients alone seldom
leave the first one that they meet.
"""

from collections.abc import Sequence

import numpy as np

from alphastar.game.statistic import Statistic

_DECAY = 0.999  # For each game, since both the exploiter and its opponents change.
_HEAD_START_WINS = 25
_HASTE = 2  # Each game counts double: the sooner it settles, the longer that z is trained.


class Repertoire:
    def __init__(self, goals: Sequence[Statistic], trained: Statistic | None = None) -> None:
        """Playing with no z is one more arm. A z that the weights were `trained` with has a head start."""
        self._goals = list(dict.fromkeys((trained or Statistic(), Statistic(), *goals)))
        self._wins, self._losses = np.zeros((2, len(self._goals)))
        self._wins[0] = self._losses[0] = _HEAD_START_WINS * bool(trained)

    def draw(self, games: int, rng: np.random.Generator) -> tuple[Statistic, ...]:
        """A z for each game, by Thompson sampling."""
        chances = rng.beta(1 + _HASTE * self._wins, 1 + _HASTE * self._losses, (games, len(self._goals)))
        return tuple(self._goals[place] for place in chances.argmax(1))

    def note(self, goal: Statistic, score: float) -> None:
        place = self._goals.index(goal)
        self._wins *= _DECAY
        self._losses *= _DECAY
        self._wins[place] += score
        self._losses[place] += 1 - score

    @property
    def favourite(self) -> Statistic | None:
        """The one that has won most of late, which is also the one most trained. None before any win."""
        return self._goals[self._wins.argmax()] if self._wins.any() else None
