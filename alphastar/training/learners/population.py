"""The league's learners with their files: joining, snapshots, and the new lives that follow them."""

import re
import time

import numpy as np

from alphastar.errors import UsageError
from alphastar.model.agent import Agent
from alphastar.training.context import Context
from alphastar.training.games.goals import goals_of_race
from alphastar.training.learners.trainee import Trainee
from alphastar.training.run import motivation
from alphastar.training.run.roster import IMITATION, of_race, roster
from league.league import League
from league.members import Member


class Population:
    def __init__(self, context: Context, guests: list[str], rng: np.random.Generator) -> None:
        self._context, self._rng = context, rng
        config, store = context.config, context.store
        self.league = League(store, config.league.rules, self._mutate, guests)
        self.trainees: dict[str, Trainee] = {}
        self.waiting = {one.name: one for one in roster(config)}
        """Forks of snapshots that have yet to be taken."""
        self._check_files()
        for race in config.races:
            self.league.add_frozen(of_race(config, race, IMITATION), race=race)
        for member in store.members():
            if member.is_learning:
                self._finish_interrupted_snapshot(member.name)
                if member.name not in self.waiting:
                    self.league.retire(member.name)
        self._admit()

    @property
    def frames(self) -> int:
        return sum(trainee.frames for trainee in self.trainees.values())

    def tend(self, trainee: Trainee) -> None:
        """After an update: take a snapshot or a checkpoint, if one is due."""
        if self.league.due_snapshot(trainee.name, trainee.frames):
            self._snapshot(trainee)
            self._admit()
        elif time.monotonic() - trainee.saved_at >= self._context.config.checkpoint_s:
            trainee.fetch_moments()
            trainee.save()

    def snapshot_all(self) -> None:
        """Freeze what each has learnt since its last snapshot. A new life now would leave it untrained."""
        for trainee in self.trainees.values():
            if trainee.frames > self.league.learner(trainee.name).steps:
                self._snapshot(trainee, is_last=True)

    def _snapshot(self, trainee: Trainee, is_last: bool = False) -> None:
        """The checkpoint, the file, and then the store. A run that stops between any two can go on."""
        name = self.league.next_snapshot_name(trainee.name)
        trainee.fetch_moments()
        trainee.logbook.write(trainee.frames)
        trainee.save()
        trainee.agent.save(self._context.folder.agent(name))
        news = f"{name} joins the league at {trainee.frames:,} frames."
        if reborn := self.league.add_snapshot(trainee.name, trainee.frames, self._rng, is_last):
            trainee.begin_anew(reborn, trainee.agent)
            news += (
                ""
                if reborn.source == reborn.origin
                else f" {reborn.name} goes on as a fork of {reborn.source}."
            )
        self._context.reporter.say(news)

    def _finish_interrupted_snapshot(self, learner: str) -> None:
        path = self._context.folder.agent(self.league.next_snapshot_name(learner))
        if path.is_file():
            self.league.add_snapshot(learner, Agent.load(path).card.frames, self._rng)

    def _admit(self) -> None:
        store = self._context.store
        while ready := [one for one in self.waiting.values() if store.member(one.origin)]:
            for one in ready:
                member = self.league.add_learner(
                    one.name, one.role, one.origin, one.race, one.traits.to_json(), one.pinned
                )
                self.trainees[one.name] = Trainee(self.waiting.pop(one.name), member, self._context)

    def _check_files(self) -> None:
        """Refuse a folder whose files and store disagree, before anything is written over."""
        folder, members = self._context.folder, self._context.store.members()
        known = {member.name for member in members}
        known |= {self.league.next_snapshot_name(member.name) for member in members if member.is_learning}
        for name in folder.agent_names():
            if name not in known and (name in self.waiting or re.search(r"-\d{3,}$", name)):
                raise UsageError(
                    f"{folder.store_path} knows nothing of {folder.agent(name)}, so it was lost or is from "
                    "earlier. Restore it from a copy, or begin a new run with start_from."
                )
        for member in members:
            if member.frozen:
                Agent.load(folder.agent(member.name))

    def _mutate(self, fork: Member, rng: np.random.Generator) -> dict[str, object]:
        context, store = self._context, self._context.store
        goals = () if context.config.starts_at_random else goals_of_race(context.conditions.goals, fork.race)
        form = store.form(fork.source or "")
        met = [member.name for member in store.members() if member.frozen and member.name in form]
        nemesis = min(
            met, key=lambda name: form[name].win_rate(context.config.league.rules.prior_games), default=""
        )
        return motivation.mutate(fork.traits, context.config.league.mutation, goals, nemesis, rng)
