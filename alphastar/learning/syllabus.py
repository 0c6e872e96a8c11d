"""Which sides of a dataset are imitated, how often, and what each shows of its z."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from jaxtyping import Float

from alphastar.errors import UsageError
from alphastar.game.vocabulary import RACES
from alphastar.learning.config import ImitationConfig
from alphastar.learning.dataset import Demonstration

_OPENING_LENGTH = 8  # Whole orders are seldom played twice, and one game says little.


def sides_to_imitate(game: Demonstration, race: str) -> list[int]:
    """Those whose decisions the game holds, but for any that is known to be of another race."""
    is_own = np.isin(game.steps["player"]["race"], (0, RACES.index(race)))
    return np.unique(game.steps["side"][is_own]).tolist()


@dataclass(frozen=True, eq=False)
class Syllabus:
    sides: list[tuple[Path, int]]
    merits: Float[np.ndarray, " S"]
    """The win rate of each side's opening in the whole dataset, with one win and one loss added."""

    @classmethod
    def of(cls, paths: Sequence[Path], race: str) -> "Syllabus":
        sides, kinds, scores, numbers = [], [], [], dict[bytes, int]()
        for path in paths:
            game = Demonstration.load(path)
            for side in sides_to_imitate(game, race):
                sides.append((path, side))
                opening = game.goals["order"][side][:_OPENING_LENGTH].tobytes()
                kinds.append(numbers.setdefault(opening, len(numbers)))
                scores.append(game.scores[side])
        if not sides:
            raise UsageError(f"The dataset holds no {race} player. Decode replays of that race.")
        return cls(sides, ((np.bincount(kinds, scores) + 1) / (np.bincount(kinds) + 2))[kinds])

    def lessons(
        self, config: ImitationConfig, rng: np.random.Generator
    ) -> Iterator[tuple[Demonstration, int, np.ndarray]]:
        """A game, a side, and the STATISTIC to show, without end.

        Sides that show their z come in shuffled passes. Those that hide it are drawn by merit, so that with
        no z an agent leans to the strategies that win. It stands for the paper's fine-tuning on won games.
        """
        in_turn = (place for _ in count() for place in rng.permutation(len(self.sides)))
        shares = (self.merits**config.merit_power).cumsum()
        while True:
            is_shown = rng.random() < config.z_share
            place = next(in_turn) if is_shown else np.searchsorted(shares, rng.random() * shares[-1])
            path, side = self.sides[place]
            game = Demonstration.load(path)
            goal = game.goals[side].copy()
            if rng.random() >= is_shown * config.keep_build_order:
                goal["order"] = 0
            if rng.random() >= is_shown * config.keep_cumulative:
                goal["units"] = goal["upgrades"] = 0
            yield game, side, goal
