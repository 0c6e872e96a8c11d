"""What every engine offers to the code above it."""

from collections import Counter
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from jaxtyping import Bool, Float, Int

from replays.track import Track


@dataclass(frozen=True)
class Computer:
    """The engine's own AI, by the real game's names for its settings."""

    difficulty: str
    build: str = "RandomBuild"


@dataclass(frozen=True)
class GameSetup:
    """All that decides a game besides the commands."""

    seed: int
    map: str
    time_limit_loops: int
    races: tuple[str, str] = ("Protoss", "Protoss")
    computer: Computer | None = None
    """If given, it plays the second side, which is then never due and has an empty observation."""


class Engine(Protocol):
    """Many games at once. Game `g` has sides `2g` and `2g + 1`.

    A side is due from when `run` returns it until it is put to `sleep`, and its game waits meanwhile.
    """

    name: str
    rules_hash: str
    supported: Bool[np.ndarray, " F"]
    observations: np.ndarray
    """One OBSERVATION per side, overwritten whenever `run` returns that side."""
    unknown_ids: Counter[tuple[str, int]]
    """How often each (kind, id) that the vocabulary lacks was seen."""

    def start(self, game: int, setup: GameSetup, record: bool = False) -> None:
        """Begin a game in a slot. With `record`, keep a state track of it."""

    def issue(self, sides: Int[np.ndarray, " B"], commands: np.ndarray) -> Int[np.ndarray, " B"]:
        """Carry out COMMAND records in order, and give each one's Result as far as it is known at once."""

    def sleep(self, sides: Int[np.ndarray, " B"], delays: Int[np.ndarray, " B"]) -> None:
        """Let due sides wake after so many loops."""

    def run(self) -> tuple[Int[np.ndarray, " B"], Int[np.ndarray, " G"]]:
        """Advance each game that waits for no side. Returns the sides now due and the games now over.

        A slow engine returns those that are ready, and waits for one only if no side is due already.
        """

    def scores(self, games: Int[np.ndarray, " G"]) -> Float[np.ndarray, " G"]:
        """For each finished game's first side: 1 for a win, 0.5 for a draw, 0 for a loss.

        NaN for a game that the engine lost, which counts for nobody.
        """

    def track(self, game: int) -> Track:
        """The state track of a game that was started with `record`."""

    def native_replay(self, game: int) -> bytes | None:
        """The `.SC2Replay` of a finished game that was started with `record`, if the engine makes them."""

    def close(self) -> None:
        """Let go of any processes."""
