"""Stage three: the league. One loop hands each free worker an update if one is ready, and else a rollout."""

import time
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from alphastar.learning.learner import Update
from alphastar.model.agent import Agent
from alphastar.training.context import Context
from alphastar.training.crew import Worker
from alphastar.training.curriculum import Curriculum
from alphastar.training.fixtures import training_seed
from alphastar.training.incidents import Incidents
from alphastar.training.rollouts import Booking, Briefing, Harvest, RolloutWorker
from alphastar.training.run_folder import IMITATION, MAIN
from alphastar.training.trainee import Trainee
from league.league import League
from league.members import Role

_CHECKPOINT_SECONDS = 60
_RECENT_GAMES = 100
_ROLLOUTS = "rollouts"

Work = tuple[Future, Callable[[Any], None]]
"""A call under way, and what to do with its answer."""


@dataclass(eq=False)
class _Post:
    """What the coordinator last told one rollout worker, and heard from it."""

    unbooked: dict[str, int]
    sent: dict[str, Agent] = field(default_factory=dict)
    lives: dict[str, int] = field(default_factory=dict)


def _games_per_learner(context: Context) -> dict[str, int]:
    """On each worker. The real game has its own limit, which the learners share in the same proportions."""
    league, venue = context.config.league, context.conditions.venue
    games = {name: count for name, count in league.games.model_dump().items() if count}
    if context.config.computer.difficulties:
        games = {MAIN: games[MAIN]}
    if venue.install is None:
        return games
    return {name: max(venue.games_at_once * count // sum(games.values()), 1) for name, count in games.items()}


class Coordinator:
    def __init__(self, context: Context, league: League) -> None:
        self._context, self._league, self._config = context, league, context.config
        past = league.store.results()
        self._rng = context.rng("league", len(past))
        self._curriculum = (
            Curriculum(self._config.computer, past) if self._config.computer.difficulties else None
        )
        self._recent: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_RECENT_GAMES))
        self._incidents = Incidents()
        self._games, workers = _games_per_learner(context), context.crew.workers
        imitation = Agent.load(context.folder.agent(IMITATION))
        self._trainees: dict[str, Trainee] = {}
        league.add_frozen(IMITATION)
        for place, (name, games) in enumerate(self._games.items()):
            league.add_learner(name, Role(name), IMITATION)
            # The main agent learns most, so it has the first worker to itself if there is another.
            worker = workers[0] if place == 0 else workers[-1 - (place - 1) % max(len(workers) - 1, 1)]
            batch_size = min(self._config.rl.unrolls, games * len(workers))
            self._trainees[name] = Trainee(name, worker, imitation, batch_size, context)
        self._posts = {worker: _Post(dict(self._games)) for worker in workers}

    def run(self) -> None:
        for worker in self._posts:
            arguments = self._games, self._context.conditions, self._config.rl, training_seed(self._rng)
            worker("place", _ROLLOUTS, RolloutWorker, *arguments).result()
        self._train()
        last_steps = {member.name: member.steps for member in self._league.store.members()}
        for trainee in self._trainees.values():
            if trainee.frames > last_steps[trainee.name]:
                self._snapshot(trainee)
        self._context.crew.clear()
        for sentence in self._incidents.sentences():
            self._context.reporter.say(sentence)

    def _train(self) -> None:
        main, total = self._trainees[MAIN], self._config.league.frames
        began, frames_before = time.monotonic(), self._total_frames()
        busy: dict[Worker, Work] = {}
        with self._context.reporter.task("League", total, main.frames) as advance:
            while main.frames < total or busy:
                for worker in self._posts if main.frames < total else ():
                    if worker not in busy and (work := self._update_on(worker) or self._rollout_on(worker)):
                        busy[worker] = work
                done = wait([future for future, _ in busy.values()], return_when=FIRST_COMPLETED).done
                for worker in [worker for worker, (future, _) in busy.items() if future in done]:
                    future, handle = busy.pop(worker)
                    handle(future.result())
                rate = (self._total_frames() - frames_before) / (time.monotonic() - began)
                advance(main.frames, f"{rate:,.0f} frames/s{self._standing()}")

    def _total_frames(self) -> int:
        return sum(trainee.frames for trainee in self._trainees.values())

    def _standing(self) -> str:
        yardstick = self._curriculum.opponent.name if self._curriculum else IMITATION
        scores = self._recent[yardstick]
        return (
            f", main {sum(scores) / len(scores):.0%} in its last {len(scores)} against {yardstick}"
            if scores
            else ""
        )

    def _update_on(self, worker: Worker) -> Work | None:
        progress = min(self._trainees[MAIN].frames / self._config.league.frames, 1)
        for trainee in self._trainees.values():
            if trainee.worker is worker and (future := trainee.start_update(progress)):
                return future, partial(self._take_update, trainee)
        return None

    def _take_update(self, trainee: Trainee, update: Update) -> None:
        trainee.agent = update.agent
        self._context.log(trainee.name, update.metrics, trainee.frames)
        if self._league.due_snapshot(trainee.name, trainee.frames):
            self._snapshot(trainee)
        elif time.monotonic() - trainee.saved_at >= _CHECKPOINT_SECONDS:
            trainee.save()

    def _snapshot(self, trainee: Trainee) -> None:
        name = self._league.next_snapshot_name(trainee.name)
        trainee.agent.save(self._context.folder.agent(name))
        trainee.save()
        if self._league.add_snapshot(trainee.name, trainee.frames, self._rng):
            trainee.reset()
        self._context.reporter.say(f"{name} joins the league at {trainee.frames:,} frames.")

    def _book(self, learner: str, games: int) -> Booking:
        if self._curriculum:
            return Booking(learner, self._curriculum.opponent.name, games, self._curriculum.opponent)
        opponent = self._league.choose_opponent(learner, self._rng)
        frozen = None if opponent in self._trainees else Agent.load(self._context.folder.agent(opponent))
        return Booking(learner, opponent, games, frozen)

    def _rollout_on(self, worker: Worker) -> Work | None:
        """None while a learner is behind, which bounds both memory and policy lag."""
        trainees, post, config = self._trainees.values(), self._posts[worker], self._config
        if any(trainee.is_behind for trainee in trainees):
            return None
        resets = frozenset(one.name for one in trainees if one.life != post.lives.get(one.name, 0))
        bookings = []
        for name, games in self._games.items():
            per_draw = min(config.league.games_per_draw, games)
            wanted = games if name in resets else post.unbooked[name]
            bookings += [self._book(name, per_draw) for _ in range(0, wanted, per_draw)]
        changed = {one.name: one.agent for one in trainees if one.agent is not post.sent.get(one.name)}
        post.sent |= changed
        post.lives = {one.name: one.life for one in trainees}
        briefing = Briefing(
            changed, resets, bookings, unrolls=min(config.rl.unrolls, sum(self._games.values()))
        )
        return worker("call", _ROLLOUTS, "collect", briefing), partial(self._take_harvest, post)

    def _take_harvest(self, post: _Post, harvest: Harvest) -> None:
        post.unbooked = harvest.unbooked
        self._incidents += harvest.incidents
        current = {name for name, trainee in self._trainees.items() if trainee.life == post.lives[name]}
        for name, unroll in harvest.unrolls:
            if name in current:
                self._trainees[name].backlog.append(unroll)
        results = [result for result in harvest.results if result.first in current]
        # Blizzard's AI is no member of the league, so its games are recorded but steer no matchmaking.
        (self._league.store.record if self._curriculum else self._league.report)(results)
        for result in (result for result in results if result.first == MAIN):
            self._recent[result.second].append(result.score)
            if self._curriculum and self._curriculum.note(result):
                self._context.reporter.say(
                    f"main has beaten {result.second}, and meets {self._curriculum.opponent.name}."
                )
