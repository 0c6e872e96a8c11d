"""What every engine offers to the code above it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from jaxtyping import Bool, Float, Int

from replays.track import Track


@dataclass(frozen=True)
class GameSetup:
    """All that decides a game besides the commands."""

    seed: int
    map: str
    time_limit_loops: int
    races: tuple[str, str] = ("Protoss", "Protoss")


class Engine(Protocol):
    """Many games at once. Game `g` has sides `2g` and `2g + 1`.

    A side is due from when `run` returns it until it is put to `sleep`, and its game waits meanwhile.
    """

    name: str
    rules_hash: str
    supported: Bool[np.ndarray, " F"]
    observations: np.ndarray
    """One OBSERVATION per side, overwritten whenever `run` returns that side."""
    sees_both_sides: bool

    def start(self, game: int, setup: GameSetup, record: bool = False) -> None:
        """Begin a game in a slot. With `record`, keep a state track of it."""

    def issue(self, sides: Int[np.ndarray, " B"], commands: np.ndarray) -> Int[np.ndarray, " B"]:
        """Carry out COMMAND records in order, and give each one's Result. A side may appear many times."""

    def sleep(self, sides: Int[np.ndarray, " B"], delays: Int[np.ndarray, " B"]) -> None:
        """Let due sides wake after so many loops."""

    def run(self) -> tuple[Int[np.ndarray, " B"], Int[np.ndarray, " G"]]:
        """Advance each game that waits for no side. Returns the sides now due and the games now over."""

    def scores(self, games: Int[np.ndarray, " G"]) -> Float[np.ndarray, " G"]:
        """For each finished game's first side: 1 for a win, 0.5 for a draw, 0 for a loss."""

    def track(self, game: int) -> Track:
        """The state track of a game that was started with `record`."""
