"""One game with both sides in the caller's hands, for PettingZoo."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from alphastar.envs.games import SEATS, Games
from alphastar.envs.policy_bot import Policy, PolicyBot
from alphastar.envs.settings import EnvSettings
from alphastar.envs.spaces import Arrays, first_row
from alphastar.errors import UsageError
from alphastar.scripting.bot import PythonBot
from alphastar.scripting.view import View

Infos: TypeAlias = dict[str, dict[str, Any]]


class StarCraftParallelEnv(ParallelEnv):
    """`races` are by default Protoss, or a scenario's. `options` are `EnvSettings`."""

    metadata = {"name": "starcraft_v0", "render_modes": [], "is_parallelizable": True}  # noqa: RUF012
    render_mode = None

    def __init__(self, races: tuple[str | None, str | None] = (None, None), **options: Any) -> None:
        if len(races) != len(SEATS):
            raise UsageError(f'Give two races, such as ("Terran", "Zerg"), and not {races!r}.')
        self._games, self._rng = Games(1, EnvSettings.read(options), races), np.random.default_rng()
        self._codecs = dict(zip(SEATS, self._games.codecs, strict=True))
        self.possible_agents, self.agents = list(SEATS), list[str]()
        self.observation_spaces = {agent: codec.observation_space for agent, codec in self._codecs.items()}
        self.action_spaces = {agent: codec.action_space for agent, codec in self._codecs.items()}
        self.functions = {agent: codec.functions for agent, codec in self._codecs.items()}

    def observation_space(self, agent: str) -> spaces.Space[Arrays]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.MultiDiscrete:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Arrays], Infos]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._games.reset(self._rng)
        self.agents = list(SEATS)
        return self._observe()

    def step(
        self, actions: Mapping[str, np.ndarray]
    ) -> tuple[dict[str, Arrays], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if self.agents and actions.keys() != set(SEATS):
            raise UsageError(f"Give an action for each of {' and '.join(SEATS)}, not for {list(actions)}.")
        endings = self._games.step([[actions.get(agent)] for agent in SEATS])
        reward, terminated, truncated = (
            endings.rewards.item(),
            endings.terminated.item(),
            endings.truncated.item(),
        )
        if terminated or truncated:
            self.agents = []
        observations, infos = self._observe()
        rewards = dict(zip(SEATS, (reward, 0.0 - reward), strict=True))
        return observations, rewards, dict.fromkeys(SEATS, terminated), dict.fromkeys(SEATS, truncated), infos

    def close(self) -> None:
        self._games.close()

    def view(self, agent: str) -> View:
        """An agent's latest observation as a bot sees it."""
        return self._games.view(SEATS.index(agent), 0)

    def as_bot(self, agent: str, policy: Policy, name: str = "policy") -> PythonBot:
        """As `StarCraftEnv.as_bot`, with this agent's race and spaces."""
        return PolicyBot(self._codecs[agent], policy, name)

    def _observe(self) -> tuple[dict[str, Arrays], Infos]:
        observations, infos, loop = {}, {}, self._games.loops().item()
        for seat, agent in enumerate(SEATS):
            observations[agent], masks = first_row(*self._games.observe(seat))
            infos[agent] = {"action_mask": masks, "loop": loop}
        return observations, infos
