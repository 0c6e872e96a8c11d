"""The coordinator's handle on one learner."""

import time
from concurrent.futures import Future

from alphastar.learning.learner import Learner
from alphastar.learning.optimiser import Checkpoint
from alphastar.learning.unrolls import Unrolls
from alphastar.model.agent import Agent
from alphastar.training.context import Context
from alphastar.training.crew import Worker

_BACKLOG_BATCHES = 3


class Trainee:
    def __init__(
        self, name: str, worker: Worker, imitation: Agent, batch_size: int, context: Context
    ) -> None:
        self.name, self.worker = name, worker
        self.life = 0  # One more after each reset.
        self._imitation, self._batch_size, self._context = imitation, batch_size, context
        path = context.folder.checkpoint(name)
        self._begin(Checkpoint.load(path) if path.is_file() else Checkpoint(imitation, {}))

    def _begin(self, start: Checkpoint) -> None:
        context = self._context
        self.agent = start.agent.revised(**context.setting)
        self.backlog: list[Unrolls] = []
        self.saved_at = time.monotonic()
        threads = max(len(context.crew.workers) // 2, 1)
        start = Checkpoint(self.agent, start.moments)
        self.worker("place", self.name, Learner, start, self._imitation, context.config.rl, threads).result()

    @property
    def frames(self) -> int:
        return self.agent.card.frames

    @property
    def is_behind(self) -> bool:
        return len(self.backlog) >= _BACKLOG_BATCHES * self._batch_size

    def start_update(self, progress: float) -> Future | None:
        """On the oldest unrolls, no two of one trajectory. None until a batch's worth are waiting."""
        if len(self.backlog) < self._batch_size:
            return None
        batch: dict[int, Unrolls] = {}
        for unroll in self.backlog:
            if len(batch) < self._batch_size:
                batch.setdefault(int(unroll.trajectories[0]), unroll)
        self.backlog = [unroll for unroll in self.backlog if unroll not in batch.values()]
        return self.worker("call", self.name, "update", list(batch.values()), progress)

    def save(self) -> None:
        checkpoint = self.worker("call", self.name, "checkpoint").result()
        checkpoint.save(self._context.folder.checkpoint(self.name))
        self.agent.save(self._context.folder.agent(self.name))
        self.saved_at = time.monotonic()

    def reset(self) -> None:
        """Back to the imitation weights. The count of frames goes on."""
        self.life += 1
        self._begin(Checkpoint(self._imitation.revised(frames=self.frames), {}))
        self.save()
