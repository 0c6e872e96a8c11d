"""Reading a dataset as batches of consecutive windows. Only the games being read are in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from jaxtyping import Bool, Float, Int

from alphastar.errors import UsageError
from alphastar.game.controller import SEAT
from alphastar.game.observation import OBSERVATION
from alphastar.game.vocabulary import FUNCTIONS, RACES
from alphastar.learning.config import ImitationConfig
from alphastar.learning.dataset import Demonstration
from alphastar.model.card import AgentCard
from alphastar.model.features import Features, featurise, join_records

_READ_AHEAD_FRAMES = 32
_STAGGER_FRAMES = 400


@dataclass(frozen=True, eq=False)
class Windows:
    """B stretches of play, end to end."""

    features: Features
    actions: np.ndarray
    is_label: Bool[np.ndarray, " N"]
    returns: Float[np.ndarray, " N"]
    """How the game ended for that side, from -1 to 1."""
    lengths: Int[np.ndarray, " B"]
    is_first: Bool[np.ndarray, " B"]

    @classmethod
    def join(cls, parts: Sequence["Windows"]) -> "Windows":
        plain = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("is_label", "returns", "lengths", "is_first")
        )
        return cls(
            Features.join([part.features for part in parts]),
            join_records([part.actions for part in parts]),
            *plain,
        )


def sides_to_imitate(game: Demonstration, race: str) -> list[int]:
    """Those whose decisions the game holds, but for any that is known to be of another race."""
    is_own = np.isin(game.steps["player"]["race"], (0, RACES.index(race)))
    return np.unique(game.steps["side"][is_own]).tolist()


class WindowReader:
    """Turns one side of a game into windows. It has scratch space, so each thread needs its own."""

    def __init__(self, card: AgentCard, length: int) -> None:
        self._config, self._allowed, self._length = (
            card.model,
            np.isin(FUNCTIONS.names, card.functions),
            length,
        )
        self._chunk = length * max(_READ_AHEAD_FRAMES // length, 1)
        self._observations = np.zeros(2 * self._chunk, OBSERVATION)

    def _featurise(
        self, game: Demonstration, own: np.ndarray, other: np.ndarray, seats: np.ndarray
    ) -> Features:
        # The critic gets the opponent's latest observation, as it does in play.
        latest = np.searchsorted(game.steps["loop"][other], game.steps["loop"][own], "right") - 1
        game.restore(np.concatenate([own, other[latest]]) if len(other) else own, self._observations)
        sides = np.arange(len(own))
        opponents = np.where(latest >= 0, sides + len(own), -1)
        return featurise(self._observations, seats, sides, self._allowed, self._config, opponents)

    def read(self, game: Demonstration, side: int, goal: np.ndarray) -> Iterator[Windows]:
        own, other = np.flatnonzero(game.steps["side"] == side), np.flatnonzero(game.steps["side"] != side)
        actions, is_label = game.actions.take(own), ~game.steps["strayed"][own]
        returns = np.full(len(own), 2 * game.scores[side] - 1, np.float32)
        last_functions, last_delays = (np.append(0, actions[name])[:-1] for name in ("function", "delay"))
        seats = np.zeros(self._chunk, SEAT)
        seats["goal"] = goal
        for first in range(0, len(own), self._length):
            offset, window = first % self._chunk, slice(first, first + self._length)
            if offset == 0:
                chunk = slice(first, first + self._chunk)
                count = len(own[chunk])
                seats["last_function"][:count] = last_functions[chunk]
                seats["last_delay"][:count] = last_delays[chunk]
                features = self._featurise(game, own[chunk], other, seats)
            length = len(own[window])
            yield Windows(
                features.span(offset, offset + length),
                actions[window],
                is_label[window],
                returns[window],
                np.array([length]),
                np.array([first == 0]),
            )


def endless_batches(
    paths: Sequence[Path], streams: int, card: AgentCard, config: ImitationConfig, rng: np.random.Generator
) -> Iterator[Windows]:
    """Row b of each batch goes on from row b of the one before, so that the LSTM's state can carry over."""
    reader = WindowReader(card, config.sequence_length)

    def shuffled_sides() -> Iterator[Iterator[Windows]]:
        has_any = False
        while True:
            for index in rng.permutation(2 * len(paths)).tolist():
                game, side = Demonstration.load(paths[index // 2]), index % 2
                if side not in sides_to_imitate(game, card.race):
                    continue
                goal, has_any = game.goals[side].copy(), True
                is_shown = rng.random() < config.z_share
                if rng.random() >= is_shown * config.keep_build_order:
                    goal["order"] = 0
                if rng.random() >= is_shown * config.keep_cumulative:
                    goal["units"] = goal["upgrades"] = 0
                yield reader.read(game, side, goal)
            if not has_any:
                raise UsageError(f"The dataset holds no {card.race} player. Decode replays of that race.")

    def stream(sides: Iterator[Iterator[Windows]]) -> Iterator[Windows]:
        # The first game is cut short, so that the streams are not all at the same stage of play.
        yield from islice(next(sides), int(rng.integers(1, _STAGGER_FRAMES // config.sequence_length + 2)))
        for windows in sides:
            yield from windows

    sides = shuffled_sides()
    return map(Windows.join, zip(*(stream(sides) for _ in range(streams)), strict=True))
