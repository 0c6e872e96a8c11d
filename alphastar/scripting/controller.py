"""A PythonBot as a Controller."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Int

from alphastar.game.action import ACTION
from alphastar.game.controller import Decisions
from alphastar.scripting.bot import PythonBot, take_step
from alphastar.scripting.view import View


class PythonController:
    def __init__(self, make: Callable[[], PythonBot], supported: Bool[np.ndarray, " F"]) -> None:
        self._make, self._supported = make, supported
        self._bots: dict[int, PythonBot] = {}

    def begin(self, side: int, seat: np.void) -> None:
        self._bots[side] = self._make()

    def decide(self, observations: np.ndarray, seats: np.ndarray, sides: Int[np.ndarray, " B"]) -> Decisions:
        actions = np.zeros(len(sides), ACTION)
        for row, side in enumerate(sides.tolist()):
            bot = self._bots[side]
            if order := take_step(bot, View(observations, side, self._supported)):
                actions[row] = order.action
            actions["delay"][row] = bot.delay
        return Decisions(actions)
