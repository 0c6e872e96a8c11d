"""Many games in one engine, for Gymnasium."""

from typing import Any

import numpy as np
from gymnasium.spaces import MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from jaxtyping import Bool, Float, Int

from alphastar.envs.games import Games
from alphastar.envs.policy_bot import Policy, PolicyBot
from alphastar.envs.spaces import Arrays
from alphastar.errors import UsageError
from alphastar.scripting.bot import PythonBot
from alphastar.training.games.players import PlayerLike

_MOST_GAMES = 4096


class StarCraftVectorEnv(VectorEnv):
    """As `StarCraftEnv`. The step after a game's last ignores its action, and begins the next."""

    single_action_space: MultiDiscrete
    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        opponent: PlayerLike | None = None,
        race: str | None = None,
        side: int = 0,
        **options: Any,
    ) -> None:
        if not 1 <= num_envs <= _MOST_GAMES:
            raise UsageError(f"num_envs must be from 1 to {_MOST_GAMES}, not {num_envs}.")
        if options.get("engine") == "sc2":
            raise UsageError('The real game has no batches. Give make_vec vectorization_mode="async".')
        self.num_envs, self._games = num_envs, Games.against(num_envs, opponent, race, side, options)
        (self._codec,) = self._games.codecs
        self.single_observation_space = self._codec.observation_space
        self.single_action_space = self._codec.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.functions = self._codec.functions

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise UsageError("Games that end begin again by themselves, so there is no reset_mask.")
        super().reset(seed=seed)
        self._games.reset(self.np_random)
        return self._observe()

    def step(
        self, actions: Int[np.ndarray, "B 7"]
    ) -> tuple[
        Arrays, Float[np.ndarray, " B"], Bool[np.ndarray, " B"], Bool[np.ndarray, " B"], dict[str, Any]
    ]:
        endings = self._games.step([actions], restarts=True)
        observations, infos = self._observe()
        return observations, endings.rewards, endings.terminated, endings.truncated, infos

    def close_extras(self, **options: Any) -> None:
        self._games.close()

    def as_bot(self, policy: Policy, name: str = "policy") -> PythonBot:
        """As `StarCraftEnv.as_bot`: the policy is given one game's observation."""
        return PolicyBot(self._codec, policy, name)

    def _observe(self) -> tuple[Arrays, dict[str, Any]]:
        observations, masks = self._games.observe(0)
        infos = {"action_mask": masks, "loop": self._games.loops()}
        return observations, infos | {f"_{key}": np.ones(self.num_envs, bool) for key in infos}
