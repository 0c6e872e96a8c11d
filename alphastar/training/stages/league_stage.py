"""Stage three: the league. One loop hands each free worker an update if one is ready, and else games."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from alphastar.learning.learner import Update
from alphastar.learning.ring import RingBroken
from alphastar.runtime import HeapTrimmer
from alphastar.training.context import Context
from alphastar.training.games.players import Player
from alphastar.training.learners.population import Population
from alphastar.training.learners.posts import learner_teams
from alphastar.training.learners.rollout_desk import RolloutDesk
from alphastar.training.learners.trainee import Trainee
from alphastar.training.run.roster import LEAGUE, MAIN
from alphastar.training.stages.evaluation_stage import Referee
from alphastar.training.workers.worker import Worker, WorkerLost

_UPDATES, _ROLLOUTS, _EVALUATION = _KINDS = "updates", "rollouts", "evaluation"


@dataclass(frozen=True)
class _Call:
    worker: Worker
    kind: str
    handle: Callable[[Any], None] = lambda answer: None
    began: float = field(default_factory=time.monotonic)


class Coordinator:
    """It alone writes to the run's folder. Workers hold nothing that cannot be made again."""

    def __init__(self, context: Context, guests: dict[str, Player]) -> None:
        self._context, self._config, self._crew = context, context.config, context.crew
        rng = context.rng("league", context.store.game_count())
        self._population = Population(context, list(guests), rng)
        self.league, self._trainees = self._population.league, self._population.trainees
        self._desk = RolloutDesk(context, self._population, guests, rng)
        self._referee = Referee(context, self.league)
        self._logbook = context.logbook(LEAGUE, self._population.frames)
        self._calls: dict[Future, _Call] = {}
        self._busy_s = dict.fromkeys(_KINDS, 0.0)
        self._trimmer = HeapTrimmer()

    def run(self) -> None:
        try:
            if self._frames < self._config.league.frames:
                self._train()
        except KeyboardInterrupt:
            for trainee in self._trainees.values():
                trainee.save()
            raise
        while not self._survives(self._population.snapshot_all):
            pass
        self._crew.clear()
        waiting = self._population.waiting.values()
        absences = [f"{one.name} never joined, since there is no {one.origin} to fork." for one in waiting]
        for sentence in (*self._desk.incidents.sentences(), *absences):
            self._context.reporter.say(sentence)

    @property
    def _frames(self) -> int:
        """Those that count against the budget."""
        return (
            self._population.frames if self._config.league.frames_of == "all" else self._trainees[MAIN].frames
        )

    def _train(self) -> None:
        self._crew.muster()
        total, began, frames_before = self._config.league.frames, time.monotonic(), self._population.frames
        with self._context.reporter.task("League", total, self._frames) as advance:
            while self._frames < total or self._calls:
                available = self._crew.available()
                if self._frames < total and available and not self._survives(self._hand_out):
                    continue
                self._crew.wait(self._calls, available)
                for future in [future for future in self._calls if future.done()]:
                    self._survives(partial(self._take, future))
                rate = (self._population.frames - frames_before) / (time.monotonic() - began)
                advance(self._frames, ", ".join(filter(None, (f"{rate:,.0f} frames/s", self._desk.standing))))
                if self._logbook.is_due:
                    self._log(len(available))
                self._trimmer.trim_if_due()
        self._log(len(self._crew.available()))

    def _log(self, workers: int) -> None:
        total_s = sum(self._busy_s.values()) or 1
        self._logbook.add(
            {"workers": workers} | {f"time/{kind}": self._busy_s[kind] / total_s for kind in _KINDS}
        )
        self._logbook.write(self._population.frames)

    def _survives(self, step: Callable[[], None]) -> bool:
        """Whether the step was done with no worker lost."""
        try:
            step()
        except WorkerLost as loss:
            self._lose(loss.worker, loss.reason)
            return False
        return True

    def _lose(self, worker: Worker, reason: str) -> None:
        """The other parts of its learners may be waiting for it for ever, so their workers go too."""
        lost = {worker}
        while hit := [one for one in self._trainees.values() if lost.intersection(one.workers)]:
            for trainee in hit:
                lost.update(trainee.workers)
                trainee.lose_workers(reason)
        for future, call in list(self._calls.items()):
            if call.worker in lost:
                del self._calls[future]
                if call.kind == _EVALUATION:
                    self._referee.abandon()
        for one in lost:
            self._desk.posts.pop(one, None)
            self._crew.replace(one, reason)

    def _take(self, future: Future) -> None:
        if (call := self._calls.get(future)) is None:
            return
        try:
            answer = future.result()
        except RingBroken as error:
            raise WorkerLost(call.worker, str(error)) from error
        del self._calls[future]
        self._busy_s[call.kind] += time.monotonic() - call.began
        call.handle(answer)

    def _hand_out(self) -> None:
        self._staff()
        busy = {call.worker for call in self._calls.values()}
        progress = min(self._frames / self._config.league.frames, 1)
        for trainee in self._trainees.values():
            if trainee.workers[0] not in busy and (futures := trainee.start_update(progress)):
                busy.update(futures)
                lead, *others = futures
                self._calls[futures[lead]] = _Call(lead, _UPDATES, partial(self._take_update, trainee))
                self._calls |= {futures[other]: _Call(other, _UPDATES) for other in others}
        # An evaluation would hold up the learners on its worker, so it goes to the main agent's last of all.
        hosts = {worker for trainee in self._trainees.values() for worker in trainee.workers}
        posts = self._desk.posts
        judges = (posts.keys() - hosts) or (posts.keys() - set(self._trainees[MAIN].workers)) or posts.keys()
        for worker, post in posts.items():
            if worker in busy:
                continue
            has_time = self._busy_s[_EVALUATION] < self._config.evaluation.share * sum(self._busy_s.values())
            if worker in judges and (future := self._referee.start(worker, has_time)):
                self._calls[future] = _Call(worker, _EVALUATION, self._referee.take)
            elif future := self._desk.brief(worker):
                self._calls[future] = _Call(worker, _ROLLOUTS, partial(self._desk.take, post))

    def _staff(self) -> None:
        """Bring the workers that are up into line with the learners that have joined."""
        config, players, hosts = self._config.workers, self._crew.for_playing(), self._crew.for_learning()
        self._calls |= {
            future: _Call(worker, _ROLLOUTS) for worker, future in self._desk.staff(players).items()
        }
        shares_machine = not config.learners and not config.address
        threads = max(len(hosts) // (2 * config.span), 1) if shares_machine else config.learner_cores
        teams = learner_teams(len(self._trainees), hosts, config.span)
        for trainee, team in zip(self._trainees.values(), teams, strict=True):
            if trainee.workers != team and not trainee.is_updating:
                trainee.settle(team, threads)

    def _take_update(self, trainee: Trainee, update: Update) -> None:
        trainee.finish_update(update)
        self._population.tend(trainee)
