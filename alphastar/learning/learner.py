"""One agent's reinforcement learning."""

from collections import OrderedDict
from dataclasses import dataclass

import torch

from alphastar.learning.config import ReinforcementConfig
from alphastar.learning.losses import reinforcement_loss
from alphastar.learning.optimiser import Checkpoint, Optimiser
from alphastar.learning.unrolls import Unrolls
from alphastar.model.agent import Agent
from alphastar.model.core import CoreState
from alphastar.model.draws import Draws

_MOST_TRAJECTORIES = 50_000


@dataclass(frozen=True, eq=False)
class Update:
    agent: Agent
    metrics: dict[str, float]


class Learner:
    """A plain object: it knows nothing of processes or of the league."""

    def __init__(
        self, start: Checkpoint, teacher: Agent, config: ReinforcementConfig, threads: int = 1
    ) -> None:
        self._config, self._threads = config, threads
        self._agent, self._network, self._teacher = start.agent, start.agent.network(), teacher.network()
        self._optimiser = Optimiser(self._network, config.adam_betas)
        self._optimiser.load_moments(start.moments)
        self._teacher_states: OrderedDict[int, CoreState] = OrderedDict()

    @torch.no_grad()
    def _teacher_draws(self, batch: Unrolls) -> list[Draws]:
        """The teacher has a memory of its own, carried from each unroll of a trajectory to the next."""
        fresh, trajectories = self._teacher.core.initial_state(1)[0], batch.trajectories.tolist()
        states = torch.stack([self._teacher_states.pop(trajectory, fresh) for trajectory in trajectories])
        last = int(batch.transitions.max()) - 1
        output = self._teacher(
            batch.features, batch.lengths, states, batch.actions, self._config.temperature, last
        )
        for trajectory, state, has_ended in zip(trajectories, output.state, batch.ends_game, strict=True):
            if not has_ended:
                self._teacher_states[trajectory] = state.clone()
        while len(self._teacher_states) > _MOST_TRAJECTORIES:
            self._teacher_states.popitem(last=False)  # Its game was lost, and will never end.
        return output.draws

    def update(self, parts: list[Unrolls], progress: float = 0.0) -> Update:
        """A trajectory's unrolls must come in order, and no two of them in one update.

        `progress` is the share of the run that is done.
        """
        batch, config, frames = Unrolls.join(parts), self._config, self._agent.card.frames
        torch.set_num_threads(self._threads)
        states = torch.from_numpy(batch.states).to(next(self._network.parameters()))
        is_warm = frames >= config.critic_warm_up_frames
        teacher_draws = self._teacher_draws(batch)
        with torch.set_grad_enabled(is_warm):
            output = self._network(batch.features, batch.lengths, states, batch.actions, config.temperature)
        values = self._network.critic(output.core, batch.features.frames)
        loss = reinforcement_loss(batch, output.draws, teacher_draws, values, config)
        gradients = self._optimiser.gradients(loss.policy + loss.critic)
        rate = config.learning_rate * (1 - progress * (1 - config.final_learning_rate_share))
        norm = self._optimiser.step(gradients, rate if is_warm else None, config.critic_learning_rate)
        torch.set_num_threads(1)
        self._agent = self._agent.trained(self._network, frames + int(batch.transitions.sum()))
        lag = frames - float(batch.versions.mean())
        return Update(self._agent, loss.metrics | {"gradient_norm": norm, "policy_lag_frames": lag})

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self._agent, self._optimiser.moments())
