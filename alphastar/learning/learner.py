"""One agent's reinforcement learning."""

from collections import OrderedDict
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from alphastar.learning.config import ReinforcementConfig
from alphastar.learning.losses import reinforcement_loss
from alphastar.learning.optimiser import Checkpoint, Diverged, Optimiser
from alphastar.learning.ring import Part, Ring
from alphastar.learning.unrolls import Unrolls
from alphastar.model.agent import Agent
from alphastar.model.core import CoreState
from alphastar.model.draws import Draws
from alphastar.model.layers import floats
from alphastar.model.network import Network

_MOST_TRAJECTORIES = 50_000


@dataclass(frozen=True, eq=False)
class Update:
    agent: Agent
    metrics: dict[str, float]


class Learner:
    """A plain object: it knows nothing of Ray or of the league. With no teacher, there is no KL to one.

    Given a `part`, it is one of several copies that share each batch and take the same step.
    """

    def __init__(
        self,
        start: Checkpoint,
        teacher: Agent | None,
        config: ReinforcementConfig,
        threads: int = 1,
        part: Part | None = None,
    ) -> None:
        self._config, self._threads = config, threads
        self._agent, self._network = start.agent, start.agent.network()
        self._frames = start.agent.card.frames
        is_taught = config.teacher_kl_weight or config.opening_kl_weight
        self._teacher = teacher.network() if teacher and is_taught else None
        self._optimiser = Optimiser(self._network, config.adam_betas)
        self._optimiser.load_moments(start.moments)
        self._teacher_states: OrderedDict[int, CoreState] = OrderedDict()
        self._ring = Ring(part) if part else None

    def learn(self, parts: list[Unrolls], progress: float = 0.0) -> dict[str, float]:
        """One step. A trajectory's unrolls must come in order, and no two of them in one step.

        `progress` is the share of the run that is done. Returns the metrics of these unrolls.
        """
        config, is_warm = self._config, self._frames >= self._config.critic_warm_up_frames
        torch.set_num_threads(self._threads)
        gradients, metrics, frames = self._gradients(parts, is_warm)
        if self._ring:
            gradients, frames = self._ring.average(gradients, frames)
        rate = config.learning_rate * (1 - progress * (1 - config.final_learning_rate_share))
        norm = self._optimiser.step(gradients, rate if is_warm else None, config.critic_learning_rate)
        torch.set_num_threads(1)
        self._frames += frames
        if parts:
            self._check_still_plays(parts[0])
        return metrics | {"gradient_norm": norm}

    def update(self, parts: list[Unrolls], progress: float = 0.0) -> Update:
        """As `learn`, with the new weights."""
        metrics = self.learn(parts, progress)
        return Update(self._agent.trained(self._network, self._frames), metrics)

    def moments(self) -> dict[str, np.ndarray]:
        return self._optimiser.moments()

    def _gradients(self, parts: list[Unrolls], is_warm: bool) -> tuple[list[Tensor], dict[str, float], int]:
        if not parts:
            return [torch.zeros_like(parameter) for parameter in self._optimiser.parameters], {}, 0
        batch, config = Unrolls.join(parts), self._config
        teacher_draws = self._teacher_draws(self._teacher, batch) if self._teacher else None
        with torch.set_grad_enabled(is_warm):
            output = self._network(
                batch.features, batch.lengths, self._states(batch), batch.actions, config.temperature
            )
        values = self._network.critic(output.core, batch.features.frames)
        loss = reinforcement_loss(batch, output.draws, teacher_draws, values, config)
        gradients = list(self._optimiser.gradients(loss.policy + loss.critic))
        metrics = dict(zip(loss.metrics, torch.stack([*loss.metrics.values()]).tolist(), strict=True))
        metrics["policy_lag_frames"] = self._frames - float(batch.versions.mean())
        return gradients, metrics, int(batch.transitions.sum())

    def _states(self, batch: Unrolls) -> CoreState:
        return floats(batch.states, self._optimiser.parameters[0])

    @torch.no_grad()
    def _teacher_draws(self, teacher: Network, batch: Unrolls) -> list[Draws]:
        """The teacher has a memory of its own, carried from each unroll of a trajectory to the next."""
        fresh, trajectories = teacher.core.initial_state(1)[0], batch.trajectories.tolist()
        states = torch.stack([self._teacher_states.pop(trajectory, fresh) for trajectory in trajectories])
        last = int(batch.transitions.max()) - 1
        output = teacher(batch.features, batch.lengths, states, batch.actions, self._config.temperature, last)
        for trajectory, state, has_ended in zip(trajectories, output.state, batch.ends_game, strict=True):
            if not has_ended:
                self._teacher_states[trajectory] = state.clone()
        while len(self._teacher_states) > _MOST_TRAJECTORIES:
            self._teacher_states.popitem(last=False)  # Its game was lost, and will never end.
        return output.draws

    @torch.no_grad()
    def _check_still_plays(self, unroll: Unrolls) -> None:
        """Weights can be finite and yet overflow. Such must reach neither a game nor a checkpoint."""
        first = unroll.features.span(0, 1)
        output = self._network(first, np.ones(1, np.int64), self._states(unroll)[:1], unroll.actions[:1])
        values = self._network.critic(output.core, first.frames)
        if not all(one.isfinite().all() for one in (values, *(draw.log_probs for draw in output.draws))):
            raise Diverged
