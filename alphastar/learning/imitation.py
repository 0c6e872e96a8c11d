"""Supervised learning of the teachers' actions."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from alphastar.game.action import HEADS, USES_HEAD
from alphastar.learning.config import ImitationConfig
from alphastar.learning.dataset import Demonstration
from alphastar.learning.optimiser import Checkpoint, Diverged, Optimiser
from alphastar.learning.streams import WindowReader, Windows, endless_batches
from alphastar.learning.syllabus import Syllabus, sides_to_imitate
from alphastar.model.agent import best_device
from alphastar.model.core import CoreState
from alphastar.model.draws import head_log_probs, sum_by_head
from alphastar.model.layers import floats, mask
from alphastar.model.network import Network, Output

_WARM_UP_SHARE = 0.03
_FEWEST_STREAMS_A_THREAD = 16
_EVALUATION_LENGTH = 128
_CRITIC_RATE_SHARE = 0.25  # One result labels a whole game, so the critic overfits long before the policy.


@dataclass(frozen=True)
class HeadReport:
    loss: float
    """Cross-entropy in nats, per frame that uses the head."""
    accuracy: float
    """The share of those frames in which the likeliest choice is exactly the teacher's."""


@dataclass(eq=False)
class _Shard:
    batches: Iterator[Windows]
    state: CoreState


def imitation_loss(
    network: Network, batch: Windows, output: Output
) -> tuple[Float[Tensor, ""], Float[Tensor, ""]]:
    """Per frame: the cross-entropy of every argument used, and the win baseline's squared error."""
    log_probs = head_log_probs(output.draws, len(batch.features)).sum(1)
    values = network.critic(output.core, batch.features.frames)[:, 0]
    errors = values - floats(batch.returns, values)
    return -(log_probs * mask(batch.is_label, log_probs)).mean(), errors.square().mean()


class Imitator:
    """On a CPU each batch is split between threads, which scales better than splitting each operation."""

    def __init__(
        self, start: Checkpoint, paths: Sequence[Path], config: ImitationConfig, seed: int, cores: int
    ) -> None:
        torch.set_num_threads(1)  # Adam's many small operations only lose by waking a second thread.
        self.frames = start.agent.card.frames
        self._agent, self._config = start.agent, config
        self._network = start.agent.network()
        self._optimiser = Optimiser(self._network, (0.9, 0.99), config.weight_decay)
        self._optimiser.load_moments(start.moments)
        shards = (
            1
            if best_device().type == "cuda"
            else max(min(cores, config.sequences // _FEWEST_STREAMS_A_THREAD), 1)
        )
        streams, syllabus = config.sequences // shards, Syllabus.of(paths, start.agent.card.race)
        self._shards = [
            _Shard(
                endless_batches(syllabus, streams, start.agent.card, config, rng),
                self._network.core.initial_state(streams),
            )
            for rng in np.random.default_rng([seed, self.frames]).spawn(shards)
        ]
        self._threads = ThreadPoolExecutor(
            shards, initializer=torch.set_num_threads, initargs=(max(cores // shards, 1),)
        )
        self._coming = self._read_ahead()

    def _read_ahead(self) -> Iterator[Windows]:
        return self._threads.map(next, [shard.batches for shard in self._shards])

    def _gradients(self, shard: _Shard, batch: Windows) -> tuple[tuple[Tensor, ...], float, int]:
        state = shard.state * mask(~batch.is_first, shard.state)[:, None, None, None]
        output = self._network(batch.features, batch.lengths, state, batch.actions)
        shard.state = output.state.detach()
        policy_loss, value_loss = imitation_loss(self._network, batch, output)
        gradients = self._optimiser.gradients((policy_loss + value_loss) / len(self._shards))
        return gradients, policy_loss.item(), len(batch.features)

    def update(self) -> float:
        """One step of Adam, at a rate that warms up and then falls along a cosine. Returns the loss."""
        results = self._threads.map(self._gradients, self._shards, self._coming)
        self._coming = self._read_ahead()  # It falls to whichever thread would else wait for the others.
        gradients, losses, frames = zip(*results, strict=True)
        self.frames += sum(frames)
        done = min(self.frames / self._config.frames, 1)
        rate = self._config.learning_rate * min(done / _WARM_UP_SHARE, (1 + math.cos(math.pi * done)) / 2)
        totals = [sum(parts[1:], parts[0]) for parts in zip(*gradients, strict=True)]
        self._optimiser.step(totals, rate, rate * _CRITIC_RATE_SHARE)
        return float(np.mean(losses))

    @torch.inference_mode()
    def _score_game(self, path: Path) -> Float[np.ndarray, "3 heads"]:
        """Each head's summed loss, hits and uses."""
        game, totals = Demonstration.load(path), np.zeros((3, len(HEADS)))
        reader = WindowReader(self._agent.card, _EVALUATION_LENGTH)
        for side in sides_to_imitate(game, self._agent.card.race):
            state = self._network.core.initial_state(1)
            for window in reader.read(game, side, game.goals[side]):
                output = self._network(window.features, window.lengths, state, window.actions)
                state, count = output.state, len(window.features)
                misses = [(draw.log_probs.argmax(1) != draw.choices).float() for draw in output.draws]
                is_hit = (sum_by_head(output.draws, misses, count) == 0).cpu().numpy()
                losses = -head_log_probs(output.draws, count).cpu().numpy()
                is_used = USES_HEAD[window.actions["function"]] & window.is_label[:, None]
                totals += (np.stack([losses, is_hit, is_used]) * is_used).sum(1)
        return totals

    def evaluate(self, paths: Sequence[Path]) -> dict[str, HeadReport]:
        losses, hits, uses = np.sum(list(self._threads.map(self._score_game, paths)), 0)
        if not np.isfinite(losses).all():
            raise Diverged
        return {
            head: HeadReport(losses[place] / uses[place], hits[place] / uses[place])
            for place, head in enumerate(HEADS)
            if uses[place]
        }

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self._agent.trained(self._network, self.frames), self._optimiser.moments())

    def close(self) -> None:
        self._threads.shutdown()
