"""A policy that was trained in an environment, as a player."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self, TypeAlias

from alphastar.envs.spaces import Arrays, Codec, Masks, first_row
from alphastar.scripting.bot import PythonBot
from alphastar.scripting.sight import ONLY_SIDE
from alphastar.scripting.view import Order, View

Policy: TypeAlias = Callable[[Arrays, Masks], Any]
"""From one observation and its action mask to one action."""


class PolicyBot(PythonBot):
    def __init__(self, codec: Codec, policy: Policy, name: str) -> None:
        self.race, self.delay, self.name = codec.race, codec.step_loops, name
        self._codec, self._policy = codec, policy

    def step(self, view: View) -> Order:
        choice = self._policy(*first_row(*self._codec.observe(view.batch, ONLY_SIDE)))
        return Order(self._codec.to_actions(view.batch, ONLY_SIDE, self._codec.check([choice], 1))[0], view)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return copy(self)  # All its games share the policy, which may hold a large network.
