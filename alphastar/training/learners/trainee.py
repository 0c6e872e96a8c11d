"""The coordinator's handle on one learner. It has the latest weights, so a worker's death loses none."""

import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import replace

import numpy as np

from alphastar.errors import UsageError
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.learning.learner import Learner, Update
from alphastar.learning.optimiser import Checkpoint
from alphastar.learning.ring import Part, Rendezvous, RingBroken
from alphastar.learning.unrolls import Unrolls
from alphastar.model.agent import Agent
from alphastar.scripting.rewards import UserPotential
from alphastar.training.context import Context
from alphastar.training.learners.repertoire import Repertoire
from alphastar.training.learners.sparring import Sparring
from alphastar.training.run.motivation import Traits
from alphastar.training.run.roster import IMITATION, Enrolment, of_race
from alphastar.training.workers.worker import Worker, WorkerLost
from league.members import Member, Role
from league.results import GameResult
from league.settings import Scheme

_BACKLOG_BATCHES = 3
_MOST_LOSSES_IN_A_ROW = 4


class Trainee:
    def __init__(self, enrolment: Enrolment, member: Member, context: Context) -> None:
        self.name, self.enrolment, self._context = enrolment.name, enrolment, context
        self.workers: list[Worker] = []
        """Those that hold its parts, the lead first."""
        self.batch_size, self.is_updating = enrolment.rl.unrolls, False
        self._imitation = Agent.load(context.folder.agent(of_race(context.config, enrolment.race, IMITATION)))
        self._losses = 0
        self._potential = UserPotential(enrolment.rl.reward) if enrolment.rl.reward else None
        path = context.folder.checkpoint(self.name)
        saved = Checkpoint.load(path) if path.is_file() else None
        # One from a past life is what a crash leaves between a snapshot and the reset that follows it.
        if saved and saved.life == member.life and saved.agent.card.frames >= member.steps:
            self._begin(member, saved)
        else:
            self.begin_anew(member, saved.agent if saved else None)
        self.logbook = context.logbook(self.name, self.frames)

    @property
    def frames(self) -> int:
        return self.agent.card.frames

    @property
    def is_behind(self) -> bool:
        return len(self._backlog) >= _BACKLOG_BATCHES * self.batch_size

    def begin_anew(self, member: Member, before: Agent | None) -> None:
        """From the member's source. The count of frames goes on.

        Back at its origin it keeps the critic that it had `before`, which is warm. A fork has its source's.
        """
        source = Agent.load(self._context.folder.agent(member.source or self.enrolment.origin))
        if before and member.source == member.origin:
            critic = {name: array for name, array in before.weights.items() if name.startswith("critic.")}
            source = replace(source, weights=source.weights | critic)
        self._begin(member, Checkpoint(source.revised(frames=member.steps), {}))

    def _begin(self, member: Member, start: Checkpoint) -> None:
        traits, card = Traits.model_validate(member.traits), self._imitation.card
        goal = traits.goal(np.isin(FUNCTIONS.names, card.functions))
        hunts = member.role is not Role.MAIN or bool(traits.rival)
        config = self._context.config
        tries_z = hunts and config.league.exploiters_try_z and not (goal or card.keeps_goal)
        self.repertoire = Repertoire(card.goals, start.agent.card.own_goal) if tries_z else None
        goal = self.repertoire.favourite if self.repertoire else goal
        spars = not hunts and config.league.rules.scheme is Scheme.LEAGUE and not config.starts_at_random
        goals = self._context.conditions.goals if spars else ()
        self.sparring = Sparring(goals, config.races, config.league.rules)
        self.agent = start.agent.revised(
            goals=(goal,) if goal else card.goals,
            keeps_goal=bool(goal) or card.keeps_goal,
            **self._context.setting,
        )
        self.life, self._moments, self._config = member.life, start.moments, traits.tune(self.enrolment.rl)
        self.incentive = replace(
            traits.incentive(self._config, is_dealt_z=not hunts), potential=self._potential
        )
        self._backlog: list[Unrolls] = []
        self.leave()
        self.save()

    def settle(self, workers: list[Worker], threads: int) -> None:
        """Put a part on each of these workers."""
        self.fetch_moments()
        self.leave()
        self.workers = workers
        parts: Sequence[Part | None] = self._parts() if len(workers) > 1 else [None]
        teacher = None if self._context.config.starts_at_random else self._imitation
        arguments = self.name, Learner, Checkpoint(self.agent, self._moments), teacher, self._config, threads
        calls = [worker("place", *arguments, part) for worker, part in zip(workers, parts, strict=True)]
        try:
            for placed in as_completed(calls):
                placed.result()
        except RingBroken as error:
            raise WorkerLost(workers[0], str(error)) from error

    def leave(self) -> None:
        for worker in self.workers:
            worker("remove", self.name)
        self.workers = []

    def lose_workers(self, reason: str) -> None:
        """Adam's moments go back to the last checkpoint's."""
        self.workers, self.is_updating = [], False
        self._losses += 1
        if self._losses == _MOST_LOSSES_IN_A_ROW:
            raise UsageError(
                f"The workers of {self.name} died {self._losses} times with no update made: {reason} "
                "If they ran out of memory, lower rl.unrolls. Then run the command again."
            )

    def receive(self, unrolls: Iterable[Unrolls]) -> None:
        self._backlog += unrolls

    def note_game(self, result: GameResult, goal: Statistic) -> bool:
        """Whether the game is one for the league's records, as sparring is not."""
        self.logbook.add_game(result)
        if self.repertoire:
            self.repertoire.note(goal, result.score)
        if is_sparring := self.sparring.note(result):
            self.logbook.add({"games/sparring_win_rate": result.score})
        return not is_sparring

    def start_update(self, progress: float) -> dict[Worker, Future]:
        """On the oldest unrolls, no two of one trajectory. Nothing until a batch's worth are waiting."""
        if self.is_updating or len(self._backlog) < self.batch_size or not (batch := self._take_batch()):
            return {}
        self.is_updating, calls = True, {}
        progress *= self.enrolment.role is Role.MAIN  # An exploiter starts afresh, so its rate never falls.
        for rank, worker in enumerate(self.workers):
            # A trajectory keeps to one part, which holds the teacher's memory of it.
            share = [unroll for identity, unroll in batch.items() if identity % len(self.workers) == rank]
            calls[worker] = worker("call", self.name, "learn" if rank else "update", share, progress)
        return calls

    def finish_update(self, update: Update) -> None:
        self.agent, self.is_updating, self._losses = update.agent, False, 0
        if favourite := self.repertoire and self.repertoire.favourite:
            self.agent = self.agent.revised(goals=(favourite,), keeps_goal=True)
        self.logbook.add(update.metrics | {"queued_unrolls": len(self._backlog)})
        if self.logbook.is_due:
            self.logbook.write(self.frames)

    def fetch_moments(self) -> None:
        if self.workers:
            self._moments = self.workers[0]("call", self.name, "moments").result()

    def save(self) -> None:
        """The latest weights, with the moments last fetched."""
        folder = self._context.folder
        Checkpoint(self.agent, self._moments, self.life).save(folder.checkpoint(self.name))
        self.agent.save(folder.agent(self.name))
        self.saved_at = time.monotonic()

    def _parts(self) -> list[Part]:
        lead, door = self.workers[0], f"{self.name} rendezvous"
        lead("place", door, Rendezvous, lead.address.result()).result()
        address, has_gpu = (
            lead("call", door, "address").result(),
            all(worker.gpus == 1 for worker in self.workers),
        )
        return [
            Part(rank, len(self.workers), worker.address.result(), address, has_gpu)
            for rank, worker in enumerate(self.workers)
        ]

    def _take_batch(self) -> dict[int, Unrolls]:
        config = self._config
        oldest = self.frames - config.max_lag_batches * self.batch_size * config.unroll_length
        fresh = [unroll for unroll in self._backlog if unroll.versions[0] >= oldest]
        self.logbook.add({"stale_unrolls": len(self._backlog) - len(fresh)})
        batch: dict[int, Unrolls] = {}
        self._backlog = []
        for unroll in fresh:
            identity = int(unroll.trajectories[0])
            if len(fresh) >= self.batch_size > len(batch) and identity not in batch:
                batch[identity] = unroll
            else:
                self._backlog.append(unroll)
        return batch
