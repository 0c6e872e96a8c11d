"""A controller at the keys of one side of one game: the engine's observations in, its actions out."""

import logging
from pathlib import Path

import numpy as np
import torch

from alphastar.game.action import COMMAND
from alphastar.game.commands import to_commands
from alphastar.game.controller import SEAT, Controller
from alphastar.game.masks import ALL_FUNCTIONS
from alphastar.game.observation import OBSERVATION
from alphastar.game.rate_limit import RateLimit
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import NO_OP
from alphastar.live.rehearsal import mock_game
from alphastar.model.actor import Actor
from alphastar.model.agent import Agent
from alphastar.protocol import Message
from alphastar.sc2.actions import to_messages
from alphastar.sc2.ids import Ids
from alphastar.sc2.observations import Observer

_SIDES = np.zeros(1, np.int64)
_DELAY_AFTER_FAILURE = 16
_LOGGED_FAILURES = 10
_MOST_REHEARSALS = 50

_log = logging.getLogger(__name__)


def agent_controller(path: Path, seed: int, temperature: float = 1.0) -> Controller:
    torch.set_num_threads(1)  # One observation at a time gains nothing from more.
    return Actor(Agent.load(path), 1, ALL_FUNCTIONS, seed, temperature)


class Pilot:
    """Call `begin`, then `decide` and `rest` by turns."""

    def __init__(self, controller: Controller, race: str, goal: Statistic) -> None:
        self.race, self._controller, self._goal = race, controller, goal.to_record()

    def begin(self, game_info: Message, ids: Ids) -> None:
        self._observations, self._seats = np.zeros(1, OBSERVATION), np.zeros(1, SEAT)
        self._observer, self._rate_limit = Observer(game_info, ids, self._observations[0]), RateLimit(1)
        self._seats["goal"] = self._goal
        self._controller.begin(0, self._seats[0])
        self.failures = 0

    def decide(self, observation: Message) -> list[Message]:
        """An exception costs this one action, and not the game."""
        try:
            self._observer.read(observation)
            actions = self._controller.decide(self._observations, self._seats, _SIDES).actions
            self._commands, self._delays = to_commands(self._observations, _SIDES, actions), actions["delay"]
            return to_messages(self._commands[0])
        except Exception:
            self.failures += 1
            if self.failures <= _LOGGED_FAILURES:
                _log.exception("The decision at loop %d failed.", observation.game_loop)
            self._commands, self._delays = np.zeros(1, COMMAND), np.array([_DELAY_AFTER_FAILURE])
            return []

    def rest(self, loop: int) -> int:
        """Count the last decision as sent at `loop`, and give the loops until the next."""
        functions = self._commands["function"]
        delays = self._rate_limit.delays(_SIDES, np.array([loop]), functions != NO_OP, self._delays)
        self._seats["last_function"], self._seats["last_delay"] = functions, delays
        return max(int(delays[0]), 1)

    def rehearse(self) -> None:
        """Decide in a mock game until units get an order, by when every kernel is compiled or loaded."""
        game_info, observation = mock_game(self.race)
        self.begin(game_info, Ids())
        for _ in range(_MOST_REHEARSALS):
            self.decide(observation)
            if self.failures or self._commands["count"].any():
                return
