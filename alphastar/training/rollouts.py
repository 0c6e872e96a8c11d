"""A rollout worker: it keeps the learners' games going, and cuts their play into unrolls."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from functools import partial
from weakref import WeakValueDictionary

import numpy as np

from alphastar.game.engine import Computer
from alphastar.learning.config import ReinforcementConfig
from alphastar.learning.pseudo_rewards import distances_to_goal
from alphastar.learning.unrolls import Moment, Trajectory, Unrolls
from alphastar.model.actor import Actor, Step
from alphastar.model.agent import Agent
from alphastar.model.critic import REWARDS
from alphastar.training.arena import Arena, Entrant, Outcome
from alphastar.training.fixtures import Conditions, training_seed
from alphastar.training.incidents import Incidents
from alphastar.training.players import Player
from league.members import Role
from league.results import GameResult

_SPARE_SHARE = 0.05  # Of a learner's slots are booked ahead, so that one seldom waits for the next briefing.


@dataclass(frozen=True)
class Booking:
    """Games for a learner against one opponent."""

    learner: str
    opponent: str
    games: int
    fixed: Agent | Player | None
    """A frozen agent's weights, or Blizzard's AI. None if the opponent is a learner."""


@dataclass(frozen=True)
class Briefing:
    agents: dict[str, Agent]
    """Learners whose weights have changed."""
    resets: frozenset[str]
    """Learners whose games belong to a past life. All their slots need booking anew."""
    bookings: list[Booking]
    unrolls: int
    """Come back with about so many."""


@dataclass
class Harvest:
    unrolls: list[tuple[str, Unrolls]] = field(default_factory=list)
    results: list[GameResult] = field(default_factory=list)
    """Each with its learner first."""
    unbooked: dict[str, int] = field(default_factory=dict)
    """How many more games each learner needs booked."""
    incidents: Incidents = field(default_factory=Incidents)


class RolloutWorker:
    """A plain object. Learners are named by their roles."""

    def __init__(
        self, games: dict[str, int], conditions: Conditions, config: ReinforcementConfig, seed: int
    ) -> None:
        self._conditions, self._config, self._rng = conditions, config, np.random.default_rng(seed)
        self._owners = [learner for learner, count in games.items() for _ in range(count)]
        self._arena = Arena(conditions.venue.open(len(self._owners)))
        self._free = set(range(len(self._owners)))
        self._booked: dict[str, deque[tuple[str, Actor | Player]]] = {
            learner: deque() for learner in self._owners
        }
        self._learners: dict[str, Actor] = {}
        self._versions: dict[str, int] = {}
        self._frozen: WeakValueDictionary[str, Actor] = WeakValueDictionary()  # Kept only while in use.
        self._trajectories: dict[int, Trajectory] = {}
        self._harvest = Harvest()

    def collect(self, briefing: Briefing) -> Harvest:
        for learner, agent in briefing.agents.items():
            if learner not in self._learners:
                self._learners[learner] = self._new_actor(agent, learner)
            agent.copy_into(self._learners[learner].network)
            self._versions[learner] = agent.card.frames
        for game, learner in enumerate(self._owners):
            if learner in briefing.resets:
                self._booked[learner].clear()
                self._free.add(game)
        for booking in briefing.bookings:
            self._booked[booking.learner] += [(booking.opponent, self._opponent(booking))] * booking.games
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
        harvest.incidents = self._arena.take_incidents()
        return harvest

    def close(self) -> None:
        self._arena.engine.close()

    def _new_actor(self, agent: Agent, learner: str | None) -> Actor:
        on_step = partial(self._note, learner) if learner else None
        return Actor(
            agent, self._arena.engine, training_seed(self._rng), self._config.temperature, on_step=on_step
        )

    def _opponent(self, booking: Booking) -> Actor | Player:
        if not isinstance(booking.fixed, Agent):
            return booking.fixed or self._learners[booking.opponent]
        actor = self._frozen.get(booking.opponent) or self._new_actor(booking.fixed, None)
        self._frozen[booking.opponent] = actor
        return actor

    def _fill_slots(self) -> None:
        for game in sorted(self._free):
            learner = self._owners[game]
            if self._booked[learner]:
                self._free.remove(game)
                self._start(game, learner, *self._booked[learner].popleft())

    def _start(self, game: int, learner: str, opponent_name: str, opponent: Actor | Player) -> None:
        rng, conditions = self._rng, self._conditions
        setup = conditions.draw_setup(training_seed(rng), rng)
        first = Entrant(learner, self._learners[learner], conditions.draw_goal(rng))
        second = Entrant(
            opponent_name, opponent if isinstance(opponent, Actor) else None, conditions.draw_goal(rng)
        )
        if isinstance(opponent, Player) and isinstance(computer := opponent.members[0], Computer):
            setup = replace(setup, races=(setup.races[0], opponent.race), computer=computer)
        elif rng.random() < 0.5:
            first, second = second, first
        self._arena.start(game, setup, (first, second))
        for side, entrant in enumerate((first, second), 2 * game):
            self._trajectories.pop(side, None)
            if entrant.name == learner:
                rewards_on = rng.random(len(REWARDS)) < self._config.pseudo_reward_share * (
                    learner == Role.MAIN
                )
                rewards_on[0] = True
                self._trajectories[side] = Trajectory(int(rng.integers(1 << 62)), rewards_on)

    def _note(self, learner: str, step: Step) -> None:
        moment = Moment(step, distances_to_goal(self._arena.seats, step.sides), self._versions[learner])
        for row, side in enumerate(step.sides.tolist()):
            if (trajectory := self._trajectories.get(side)) is not None:
                trajectory.rows.append((moment, row))
                if len(trajectory.rows) > self._config.unroll_length:
                    self._harvest.unrolls.append((learner, trajectory.cut()))

    def _finish(self, outcome: Outcome) -> None:
        learner, scores = self._owners[outcome.game], (outcome.score, 1 - outcome.score)
        self._free.add(outcome.game)
        trajectories = [self._trajectories.pop(2 * outcome.game + owner, None) for owner in range(2)]
        for trajectory, score in zip(trajectories, scores, strict=True):
            if trajectory is not None and trajectory.rows and not math.isnan(score):
                self._harvest.unrolls.append((learner, trajectory.cut(final_reward=2 * score - 1)))
        if math.isnan(outcome.score):
            return
        own = outcome.names.index(learner)
        self._harvest.results.append(
            GameResult(learner, outcome.names[1 - own], scores[own], outcome.setup.seed, outcome.loops)
        )
