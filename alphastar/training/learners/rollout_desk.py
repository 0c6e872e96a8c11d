"""The coordinator's dealings with the rollout workers: it briefs them, and takes in what they bring."""

import time
from collections import deque
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from alphastar.game.statistic import Statistic
from alphastar.model.agent import Agent
from alphastar.training.context import Context
from alphastar.training.games.fixtures import training_seed
from alphastar.training.games.incidents import Incidents
from alphastar.training.games.players import Player
from alphastar.training.learners.curriculum import Curriculum
from alphastar.training.learners.opponents import book_guest
from alphastar.training.learners.population import Population
from alphastar.training.learners.posts import Post, new_posts
from alphastar.training.learners.rollouts import Booking, Briefing, Harvest, RolloutWorker
from alphastar.training.run.roster import IMITATION, MAIN
from alphastar.training.workers.worker import Worker
from league.results import GameResult

_ROLLOUTS = "the rollouts"
_RECENT_GAMES = 100
_FROZEN = (-1, -1)


class RolloutDesk:
    def __init__(
        self, context: Context, population: Population, guests: dict[str, Player], rng: np.random.Generator
    ) -> None:
        self._context, self._config, self._guests, self._rng = context, context.config, guests, rng
        self._league, self._trainees = population.league, population.trainees
        computer = self._config.computer
        self._curriculum = Curriculum(computer, context.store.results()) if computer.difficulties else None
        self._recent = deque[float](maxlen=_RECENT_GAMES)
        self.posts: dict[Worker, Post] = {}
        self.incidents = Incidents()

    @property
    def standing(self) -> str:
        scores = self._recent
        return (
            f"main {np.mean(scores):.0%} in its last {len(scores)} against {self._yardstick}"
            if scores
            else ""
        )

    def staff(self, workers: list[Worker]) -> dict[Worker, Future]:
        """Give a post to each worker that has none. If a learner is left unserved, all get new ones."""
        games = {name: trainee.enrolment.games for name, trainee in self._trainees.items()}
        share, venue = self._config.workers.learners_each, self._context.conditions.venue
        for worker in self.posts.keys() - set(workers):
            del self.posts[worker]
            worker("remove", _ROLLOUTS)
        vacant = [worker for worker in workers if worker not in self.posts]
        added = new_posts(games, list(self.posts.values()), len(vacant), share, venue)
        if games.keys() - {name for post in (*self.posts.values(), *added) for name in post.games}:
            vacant, added = workers, new_posts(games, [], len(workers), share, venue)
        self.posts |= zip(vacant, added, strict=True)
        for name, trainee in self._trainees.items():
            in_play = sum(post.games.get(name, 0) for post in self.posts.values())
            trainee.batch_size = min(trainee.enrolment.rl.unrolls, in_play)
        arguments = self._context.conditions, self._config.rl
        return {
            worker: worker(
                "place", _ROLLOUTS, RolloutWorker, post.games, *arguments, training_seed(self._rng)
            )
            for worker, post in zip(vacant, added, strict=True)
        }

    def brief(self, worker: Worker) -> Future | None:
        """None while one of its learners is behind, which bounds both memory and policy lag."""
        post = self.posts[worker]
        served = [self._trainees[name] for name in post.games]
        if any(trainee.is_behind for trainee in served):
            return None
        starts = {one.name: one.incentive for one in served if one.life != post.lives.get(one.name)}
        post.lives = {one.name: one.life for one in served}
        booked = []
        for name, games in post.games.items():
            per_draw = min(self._config.league.games_per_draw, games)
            wanted = games if name in starts else post.unbooked[name]
            booked += [one for _ in range(0, wanted, per_draw) for one in self._book(name, per_draw)]
        bookings = [booking for booking, _ in booked]
        agents = {booking.member: path for booking, path in booked if isinstance(booking.member, str)}
        unrolls = min(self._config.rl.unrolls, sum(post.games.values()))
        briefing = Briefing(self._weights_to_send(post, agents), starts, bookings, unrolls)
        return worker("call", _ROLLOUTS, "collect", briefing)

    def take(self, post: Post, harvest: Harvest) -> None:
        post.unbooked, post.held = harvest.unbooked, {key: post.held[key] for key in harvest.held}
        self.incidents += harvest.incidents
        current = {name for name, life in post.lives.items() if self._trainees[name].life == life}
        for name in current:
            self._trainees[name].receive(unroll for owner, unroll in harvest.unrolls if owner == name)
        results = []
        for result, goal in zip(harvest.results, harvest.goals, strict=True):
            trainee = self._trainees[result.first]
            if result.first in current and trainee.note_game(result, goal):
                results.append(result)
                was_dealt_z = trainee.incentive.z_share and goal != Statistic()
                if result.first == MAIN and (self._curriculum or not was_dealt_z):
                    self._follow_main(result)
        self._league.report(results)

    @property
    def _yardstick(self) -> str:
        return self._curriculum.opponent.name if self._curriculum else IMITATION

    def _follow_main(self, result: GameResult) -> None:
        if result.second == self._yardstick:
            self._recent.append(result.score)
        if self._curriculum and self._curriculum.note(result):
            self._recent.clear()
            self._context.reporter.say(f"main has beaten {result.second}, and meets {self._yardstick}.")

    def _book(self, learner: str, games: int) -> list[tuple[Booking, Path | None]]:
        """With the agent file that each booking needs."""
        trainee, share = self._trainees[learner], self._config.league.sparring_share
        if trainee.sparring and not self._curriculum and self._rng.random() < share:
            return [(booking, None) for booking in trainee.sparring.book(learner, games, self._rng)]
        name = self._yardstick if self._curriculum else self._league.choose_opponent(learner, self._rng)
        if (member := self._context.store.member(name)) is None:
            booking, path = book_guest(learner, name, self._guests[name], games, self._rng)
        else:
            booking, path = Booking(learner, name, games, name, member.race), self._context.folder.agent(name)
        goals = trainee.repertoire.draw(games, self._rng) if trainee.repertoire else ()
        return [(replace(booking, goals=goals), path)]

    def _weights_to_send(self, post: Post, booked: dict[str, Path | None]) -> dict[str, Agent]:
        """Those that the worker needs and lacks: frozen players once, and learners as they change."""
        agents, now = {}, time.monotonic()
        if is_due := now - post.refreshed_at >= self._config.workers.refresh_s:
            post.refreshed_at = now
        for key in {*post.games, *post.held, *booked}:
            trainee, held = self._trainees.get(key), post.held.get(key)
            version = (trainee.life, trainee.frames) if trainee else _FROZEN
            if held is None or held[0] != version[0] or (is_due and held != version):
                post.held[key] = version
                agents[key] = trainee.agent if trainee else Agent.load(cast(Path, booked[key]))
        return dict(sorted(agents.items()))
