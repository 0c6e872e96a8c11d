"""One game against any player, for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from jaxtyping import Bool

from alphastar.envs.games import Games
from alphastar.envs.policy_bot import Policy, PolicyBot
from alphastar.envs.spaces import Arrays, Masks, first_row
from alphastar.scripting.bot import PythonBot
from alphastar.scripting.view import View
from alphastar.training.games.players import PlayerLike


class StarCraftEnv(gymnasium.Env[Arrays, np.ndarray]):
    """The opponent is by default a teacher. `side` is ours in a scenario. `options` are `EnvSettings`."""

    action_space: gymnasium.spaces.MultiDiscrete

    def __init__(
        self, opponent: PlayerLike | None = None, race: str | None = None, side: int = 0, **options: Any
    ) -> None:
        self._games = Games.against(1, opponent, race, side, options)
        (self._codec,) = self._games.codecs
        self.observation_space, self.action_space = self._codec.observation_space, self._codec.action_space
        self.functions = self._codec.functions
        """The names of what the first part of an action chooses from."""
        self._masks: Masks = tuple(np.ones(size, np.int8) for size in self._codec.action_space.nvec)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        super().reset(seed=seed)
        self._games.reset(self.np_random)
        return self._observe()

    def step(self, action: np.ndarray) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        endings = self._games.step([[action]])
        observation, info = self._observe()
        return observation, endings.rewards.item(), endings.terminated.item(), endings.truncated.item(), info

    def close(self) -> None:
        self._games.close()

    def action_masks(self) -> Bool[np.ndarray, " K"]:
        """The latest masks end to end, as sb3-contrib's MaskablePPO asks for them."""
        return np.concatenate(self._masks).view(bool)

    def view(self) -> View:
        """The latest observation as a bot sees it, such as for shaping a reward."""
        return self._games.view(0, 0)

    def as_bot(self, policy: Policy, name: str = "policy") -> PythonBot:
        """A player for `alphastar.match`. `policy(observation, action_mask)` gives its actions."""
        return PolicyBot(self._codec, policy, name)

    def _observe(self) -> tuple[Arrays, dict[str, Any]]:
        observation, self._masks = first_row(*self._games.observe(0))
        return observation, {"action_mask": self._masks, "loop": self._games.loops().item()}
