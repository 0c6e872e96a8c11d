"""Reading a dataset as batches of consecutive windows. Only the games being read are in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from jaxtyping import Bool, Float, Int

from alphastar.game.controller import SEAT
from alphastar.game.observation import OBSERVATION
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.learning.config import ImitationConfig
from alphastar.learning.dataset import Demonstration
from alphastar.learning.syllabus import Syllabus
from alphastar.model.card import AgentCard
from alphastar.model.features import Features, featurise, join_records

_READ_AHEAD_FRAMES = 64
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
    syllabus: Syllabus, streams: int, card: AgentCard, config: ImitationConfig, rng: np.random.Generator
) -> Iterator[Windows]:
    """Row b of each batch goes on from row b of the one before, so that the LSTM's state can carry over."""
    reader = WindowReader(card, config.sequence_length)

    def stream(sides: Iterator[Iterator[Windows]]) -> Iterator[Windows]:
        # The first game is cut short, so that the streams are not all at the same stage of play.
        yield from islice(next(sides), int(rng.integers(1, _STAGGER_FRAMES // config.sequence_length + 2)))
        for windows in sides:
            yield from windows

    sides = (reader.read(*lesson) for lesson in syllabus.lessons(config, rng))
    return map(Windows.join, zip(*(stream(sides) for _ in range(streams)), strict=True))
