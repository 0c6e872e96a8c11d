"""Stage three: the league. One loop hands each free worker an update if one is ready, and else a rollout."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from alphastar.learning.learner import Learner, Update
from alphastar.learning.optimiser import Checkpoint
from alphastar.learning.unrolls import Unrolls
from alphastar.model.agent import Agent
from alphastar.training.context import Context
from alphastar.training.crew import Worker
from alphastar.training.matches import training_seed
from alphastar.training.rollouts import Booking, Briefing, Harvest, RolloutWorker
from alphastar.training.run_folder import IMITATION, MAIN
from league.league import League
from league.members import Role

_CHECKPOINT_SECONDS = 60
_BACKLOG_BATCHES = 3
_RECENT_GAMES = 100
_ROLLOUTS = "rollouts"

Handler = Callable[[Any], None]


@dataclass(eq=False)
class _Trainee:
    """The coordinator's view of one learner."""

    name: str
    worker: Worker
    agent: Agent
    batch_size: int
    life: int = 0  # One more after each reset.
    backlog: list[Unrolls] = field(default_factory=list)
    saved_at: float = field(default_factory=time.monotonic)

    @property
    def frames(self) -> int:
        return self.agent.card.frames

    @property
    def is_behind(self) -> bool:
        return len(self.backlog) >= _BACKLOG_BATCHES * self.batch_size

    def take_batch(self) -> list[Unrolls]:
        """The oldest unrolls, no two of one trajectory. Nothing until there are a batch's worth waiting."""
        batch: dict[int, Unrolls] = {}
        for unroll in self.backlog if len(self.backlog) >= self.batch_size else ():
            if len(batch) < self.batch_size:
                batch.setdefault(int(unroll.trajectories[0]), unroll)
        self.backlog = [unroll for unroll in self.backlog if unroll not in batch.values()]
        return list(batch.values())


@dataclass(eq=False)
class _Post:
    """The coordinator's view of one rollout worker."""

    unbooked: dict[str, int]
    sent: dict[str, Agent] = field(default_factory=dict)
    lives: dict[str, int] = field(default_factory=dict)


class Coordinator:
    def __init__(self, context: Context, league: League) -> None:
        self._context, self._league, self._config = context, league, context.config
        self._imitation = Agent.load(context.folder.agent(IMITATION))
        self._rng = context.rng("league", len(league.store.results()))
        self._recent: deque[float] = deque(maxlen=_RECENT_GAMES)
        workers, games = context.crew.workers, self._config.league.games
        self._trainees: dict[str, _Trainee] = {}
        for place, role in enumerate(games):
            league.add_learner(role, role)
            path = context.folder.checkpoint(role)
            start = Checkpoint.load(path) if path.is_file() else Checkpoint(self._imitation, {})
            # The main agent learns most, so it has the first worker to itself if there is another.
            worker = workers[0] if place == 0 else workers[-1 - (place - 1) % max(len(workers) - 1, 1)]
            self._trainees[role] = _Trainee(str(role), worker, start.agent, self._config.rl.unrolls)
            self._place(self._trainees[role], start)
        league.add_frozen(IMITATION, parent=MAIN)
        self._posts = {
            worker: _Post({str(role): count for role, count in games.items()}) for worker in workers
        }
        for worker in workers:
            worker(
                "place",
                _ROLLOUTS,
                RolloutWorker,
                games,
                context.conditions,
                self._config.rl,
                training_seed(self._rng),
            ).result()

    def run(self) -> None:
        main, total = self._trainees[MAIN], self._config.league.frames
        began, frames_before = time.monotonic(), self._total_frames()
        busy: dict[Future, tuple[Worker, Handler]] = {}
        with self._context.reporter.task("League", total, main.frames) as advance:
            while main.frames < total or busy:
                idle = [
                    worker for worker in self._posts if all(worker is not other for other, _ in busy.values())
                ]
                for worker in idle if main.frames < total else ():
                    if (work := self._update_on(worker) or self._rollout_on(worker)) is not None:
                        busy[work[0]] = worker, work[1]
                for future in wait(busy, return_when=FIRST_COMPLETED).done:
                    busy.pop(future)[1](future.result())
                rate = (self._total_frames() - frames_before) / (time.monotonic() - began)
                advance(main.frames, f"{rate:,.0f} frames/s{self._standing()}")
        last_steps = {member.name: member.steps for member in self._league.store.members()}
        for trainee in self._trainees.values():
            if trainee.frames > last_steps[trainee.name]:
                self._snapshot(trainee)
        for worker in self._posts:
            worker("clear").result()

    def _total_frames(self) -> int:
        return sum(trainee.frames for trainee in self._trainees.values())

    def _standing(self) -> str:
        games = len(self._recent)
        return (
            f", main {sum(self._recent) / games:.0%} in its last {games} games against imitation"
            if games
            else ""
        )

    def _place(self, trainee: _Trainee, start: Checkpoint) -> None:
        threads = max(len(self._context.crew.workers) // 2, 1)
        trainee.worker(
            "place", trainee.name, Learner, start, self._imitation, self._config.rl, threads
        ).result()

    def _update_on(self, worker: Worker) -> tuple[Future, Handler] | None:
        for trainee in self._trainees.values():
            if trainee.worker is worker and (batch := trainee.take_batch()):
                return worker("call", trainee.name, "update", batch), partial(self._take_update, trainee)
        return None

    def _take_update(self, trainee: _Trainee, update: Update) -> None:
        trainee.agent = update.agent
        self._context.log(trainee.name, update.metrics, trainee.frames)
        if self._league.due_snapshot(trainee.name, trainee.frames):
            self._snapshot(trainee)
        elif time.monotonic() - trainee.saved_at >= _CHECKPOINT_SECONDS:
            self._save(trainee)

    def _save(self, trainee: _Trainee) -> None:
        trainee.worker("call", trainee.name, "checkpoint").result().save(
            self._context.folder.checkpoint(trainee.name)
        )
        trainee.agent.save(self._context.folder.agent(trainee.name))
        trainee.saved_at = time.monotonic()

    def _snapshot(self, trainee: _Trainee) -> None:
        name = self._league.next_snapshot_name(trainee.name)
        trainee.agent.save(self._context.folder.agent(name))
        self._save(trainee)
        resets = self._league.add_snapshot(trainee.name, trainee.frames, self._rng)
        self._context.reporter.say(f"{name} joins the league at {trainee.frames:,} frames.")
        if resets:
            trainee.agent, trainee.life, trainee.backlog = (
                self._imitation.at_frames(trainee.frames),
                trainee.life + 1,
                [],
            )
            self._place(trainee, Checkpoint(trainee.agent, {}))
            Checkpoint(trainee.agent, {}).save(self._context.folder.checkpoint(trainee.name))

    def _rollout_on(self, worker: Worker) -> tuple[Future, Handler] | None:
        """None while a learner is behind, which bounds both memory and policy lag."""
        trainees, post, config = self._trainees, self._posts[worker], self._config
        if any(trainee.is_behind for trainee in trainees.values()):
            return None
        resets = frozenset(
            name for name, trainee in trainees.items() if trainee.life != post.lives.get(name, 0)
        )
        bookings = []
        for name in trainees:
            wanted = config.league.games[Role(name)] if name in resets else post.unbooked[name]
            for _ in range(0, wanted, config.league.games_per_draw):
                opponent = self._league.choose_opponent(name, self._rng)
                frozen = None if opponent in trainees else Agent.load(self._context.folder.agent(opponent))
                bookings.append(Booking(name, opponent, config.league.games_per_draw, frozen))
        changed = {
            name: trainee.agent
            for name, trainee in trainees.items()
            if trainee.agent is not post.sent.get(name)
        }
        post.sent, post.lives = (
            post.sent | changed,
            {name: trainee.life for name, trainee in trainees.items()},
        )
        briefing = Briefing(changed, resets, bookings, config.rl.unrolls * config.rl.unroll_length // 2)
        return worker("call", _ROLLOUTS, "collect", briefing), partial(self._take_harvest, post)

    def _take_harvest(self, post: _Post, harvest: Harvest) -> None:
        post.unbooked = harvest.unbooked
        current = {name for name, trainee in self._trainees.items() if trainee.life == post.lives[name]}
        for name, unroll in harvest.unrolls:
            if name in current:
                self._trainees[name].backlog.append(unroll)
        self._league.report(result for result in harvest.results if result.first in current)
        self._recent += [
            result.score for result in harvest.results if (result.first, result.second) == (MAIN, IMITATION)
        ]
