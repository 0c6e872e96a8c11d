"""The built-in engine behind the common interface."""

import mmap
from collections import Counter

import numpy as np
from jaxtyping import Float, Int

from alphastar.game.engine import GameSetup
from alphastar.game.jit import scratch
from alphastar.game.observation import OBSERVATION
from alphastar.sim.founding import found_game
from alphastar.sim.issuing import issue_commands
from alphastar.sim.maps import Layout
from alphastar.sim.roster import RULES_HASH, SUPPORTED
from alphastar.sim.state import GAME, ORDER
from alphastar.sim.stepping import advance_games
from alphastar.sim.tracking import Tracker
from replays.track import Track


class Sim:
    """See `alphastar.game.engine.Engine`. A game follows from its setup and its commands alone."""

    name = "sim"
    rules_hash = RULES_HASH
    supported = SUPPORTED

    def __init__(self, games: int) -> None:
        # Most of a GAME is room for the largest map and army. Mapped pages cost nothing until they are used.
        self.games = np.frombuffer(
            mmap.mmap(-1, max(games, 1) * GAME.itemsize, access=mmap.ACCESS_COPY), GAME, games
        )
        self.observations = np.zeros(2 * games, OBSERVATION)
        self.unknown_ids: Counter[tuple[str, int]] = Counter()
        self._sides, self._order = self.games["sides"], scratch(ORDER)
        self._trackers: dict[int, Tracker] = {}

    def start(self, game: int, setup: GameSetup, record: bool = False, layout: Layout | None = None) -> None:
        """With a layout, the game is played on that, whatever the map's name."""
        found_game(self.games[game], self.observations[2 * game : 2 * game + 2], setup, record, layout)
        self._trackers.pop(game, None)
        if record:
            self._trackers[game] = Tracker(self.games, game)
            self._trackers[game].take_frame()

    def issue(self, sides: Int[np.ndarray, " B"], commands: np.ndarray) -> Int[np.ndarray, " B"]:
        return issue_commands(self.games, sides, commands, self._order)

    def sleep(self, sides: Int[np.ndarray, " B"], delays: Int[np.ndarray, " B"]) -> None:
        games, owners = np.divmod(sides, 2)
        self._sides["wake"][games, owners] = self.games["loop"][games] + np.maximum(delays, 1)
        self._sides["due"][games, owners] = False

    def run(self) -> tuple[Int[np.ndarray, " B"], Int[np.ndarray, " G"]]:
        due, ended = [], []
        while True:
            woke, over, framed = advance_games(self.games, self.observations)
            due.append(woke)
            ended.append(over)
            if len(framed) == 0:
                return np.concatenate(due), np.concatenate(ended)
            for game in framed.tolist():
                self._trackers[game].take_frame()

    def scores(self, games: Int[np.ndarray, " G"]) -> Float[np.ndarray, " G"]:
        return self.games["score"][games]

    def track(self, game: int) -> Track:
        return self._trackers[game].track()

    def native_replay(self, game: int) -> None:
        return None

    def close(self) -> None:
        self._trackers.clear()
