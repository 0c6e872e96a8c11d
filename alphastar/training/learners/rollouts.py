"""A rollout worker: it keeps the learners' games going, and cuts their play into unrolls."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from alphastar.bots.catalogue import Bot, Script
from alphastar.game.controller import Controller
from alphastar.game.engine import Computer
from alphastar.game.statistic import Statistic
from alphastar.learning.config import ReinforcementConfig
from alphastar.learning.pseudo_rewards import Incentive
from alphastar.learning.unrolls import Moment, Trajectory, Unrolls
from alphastar.model.actor import Actor, Step
from alphastar.model.agent import Agent
from alphastar.model.card import AgentCard
from alphastar.training.games.arena import Arena, Entrant, Outcome
from alphastar.training.games.fixtures import Conditions, training_seed
from alphastar.training.games.incidents import Incidents
from league.results import GameResult

_SPARE_SHARE = 0.05  # Of a learner's slots are booked ahead, so that one seldom waits for the next briefing.


@dataclass(frozen=True)
class Booking:
    """Games for a learner against one opponent."""

    learner: str
    opponent: str
    games: int
    member: str | Bot | Computer
    """A string is an agent's key in the briefings."""
    race: str
    goals: tuple[Statistic, ...] = ()
    """The learner's z in each game, if it is trying them out."""


@dataclass(frozen=True)
class Briefing:
    agents: dict[str, Agent]
    """Those that the worker lacks, or whose weights have changed. A learner's key is its name."""
    starts: dict[str, Incentive]
    """Learners that begin a life. Their games so far are abandoned, and all their slots need booking."""
    bookings: list[Booking]
    unrolls: int
    """Come back with about so many."""


@dataclass
class Harvest:
    unrolls: list[tuple[str, Unrolls]] = field(default_factory=list)
    results: list[GameResult] = field(default_factory=list)
    """Each with its learner first."""
    goals: list[Statistic] = field(default_factory=list)
    """The learner's z in each of those games."""
    unbooked: dict[str, int] = field(default_factory=dict)
    """How many more games each learner needs booked."""
    held: list[str] = field(default_factory=list)
    """The agents that the worker still has. It keeps an opponent only while it has games with it."""
    incidents: Incidents = field(default_factory=Incidents)


class RolloutWorker:
    """A plain object. Each learner has its own slots for games."""

    def __init__(
        self, games: dict[str, int], conditions: Conditions, config: ReinforcementConfig, seed: int
    ) -> None:
        self._conditions, self._config, self._rng = conditions, config, np.random.default_rng(seed)
        self._owners = [learner for learner, count in games.items() for _ in range(count)]
        self._arena = Arena(conditions.venue.open(len(self._owners)))
        self._free = set(range(len(self._owners)))
        self._booked = {learner: deque[Booking]() for learner in games}
        self._in_play: dict[int, Booking] = {}
        self._actors: dict[str, Actor] = {}
        self._cards: dict[str, AgentCard] = {}
        self._bots: dict[Script, Controller] = {}
        self._incentives: dict[str, Incentive] = {}
        self._trajectories: dict[int, Trajectory] = {}
        self._harvest = Harvest()

    def collect(self, briefing: Briefing) -> Harvest:
        self._take(briefing)
        self._harvest = harvest = Harvest()
        self._fill_slots()
        while len(self._arena) and len(harvest.unrolls) < briefing.unrolls:
            for outcome in self._arena.step():
                self._finish(outcome)
            self._fill_slots()
        for learner, booked in self._booked.items():
            free = sum(self._owners[game] == learner for game in self._free)
            harvest.unbooked[learner] = (
                free + math.ceil(_SPARE_SHARE * self._owners.count(learner)) - len(booked)
            )
        in_use = {one.member for some in (self._in_play.values(), *self._booked.values()) for one in some}
        for key in self._actors.keys() - self._booked.keys() - in_use:
            del self._actors[key], self._cards[key]
        harvest.held, harvest.incidents = list(self._actors), self._arena.take_incidents()
        return harvest

    def close(self) -> None:
        self._arena.engine.close()

    def _take(self, briefing: Briefing) -> None:
        for key, agent in briefing.agents.items():
            if key in self._actors:
                agent.copy_into(self._actors[key].network)
            else:
                on_step = partial(self._note, key) if key in self._booked else None
                self._actors[key] = Actor(
                    agent,
                    len(self._arena.engine.observations),
                    self._arena.engine.supported,
                    training_seed(self._rng),
                    self._config.temperature,
                    on_step=on_step,
                )
            self._cards[key] = agent.card
        self._incentives |= briefing.starts
        for game, learner in enumerate(self._owners):
            if learner in briefing.starts:
                self._booked[learner].clear()
                self._free.add(game)
        for booking in briefing.bookings:
            self._booked[booking.learner] += [
                replace(booking, games=1, goals=booking.goals[game : game + 1])
                for game in range(booking.games)
            ]

    def _fill_slots(self) -> None:
        for game in sorted(self._free):
            if booked := self._booked[self._owners[game]]:
                self._free.remove(game)
                self._start(game, booked.popleft())

    def _entrant(self, booking: Booking, is_learner: bool, map_name: str) -> Entrant:
        name, member = (booking.learner,) * 2 if is_learner else (booking.opponent, booking.member)
        race, engine = self._race(booking, is_learner), self._arena.engine
        dealt = self._conditions.draw_goal(self._rng, race, map_name)
        if name == booking.learner and booking.goals:
            return Entrant(name, self._actors[name], booking.goals[0])
        if isinstance(member, str):
            is_dealt = self._rng.random() < self._incentives[booking.learner].z_share
            goal = self._cards[member].own_goal or (dealt if is_dealt else Statistic())
            return Entrant(name, self._actors[member], goal)
        if isinstance(member, Computer):
            return Entrant(name, None, dealt)
        if member.script not in self._bots:
            self._bots[member.script] = member.script.controller(
                len(engine.observations), engine.supported, self._rng
            )
        return Entrant(name, self._bots[member.script], member.goal or dealt)

    def _race(self, booking: Booking, is_learner: bool) -> str:
        return self._cards[booking.learner].race if is_learner else booking.race

    def _start(self, game: int, booking: Booking) -> None:
        rng, learner = self._rng, booking.learner
        computer = booking.member if isinstance(booking.member, Computer) else None
        is_first = computer is not None or rng.random() < 0.5
        races = self._race(booking, is_first), self._race(booking, not is_first)
        setup = self._conditions.draw_setup(training_seed(rng), rng, races)
        entrants = (
            self._entrant(booking, is_first, setup.map),
            self._entrant(booking, not is_first, setup.map),
        )
        self._arena.start(game, replace(setup, computer=computer), entrants)
        self._in_play[game] = booking
        for side, entrant in enumerate(entrants, 2 * game):
            self._trajectories.pop(side, None)
            if entrant.name == learner:
                rewards_on = self._incentives[learner].draw(entrant.goal != Statistic(), rng)
                self._trajectories[side] = Trajectory(int(rng.integers(1 << 62)), rewards_on)

    def _note(self, learner: str, step: Step) -> None:
        arena, incentive = self._arena, self._incentives[learner]
        potentials = incentive.potentials(arena.engine.observations, arena.seats, arena.tallies, step.sides)
        moment = Moment(step, potentials, self._cards[learner].frames)
        for row, side in enumerate(step.sides.tolist()):
            if (trajectory := self._trajectories.get(side)) is not None:
                trajectory.rows.append((moment, row))
                if len(trajectory.rows) > self._config.unroll_length:
                    self._harvest.unrolls.append((learner, trajectory.cut()))

    def _finish(self, outcome: Outcome) -> None:
        booking, scores = self._in_play.pop(outcome.game), (outcome.score, 1 - outcome.score)
        self._free.add(outcome.game)
        trajectories = [self._trajectories.pop(2 * outcome.game + owner, None) for owner in range(2)]
        if math.isnan(outcome.score):
            return
        for trajectory, score in zip(trajectories, scores, strict=True):
            if trajectory is not None and trajectory.rows:
                self._harvest.unrolls.append((booking.learner, trajectory.cut(final_reward=2 * score - 1)))
        own = outcome.names.index(booking.learner)
        made = outcome.made[own], outcome.made[1 - own]
        self._harvest.goals.append(outcome.goals[own])
        self._harvest.results.append(
            GameResult(
                booking.learner, booking.opponent, scores[own], outcome.setup.seed, outcome.loops, counts=made
            )
        )
