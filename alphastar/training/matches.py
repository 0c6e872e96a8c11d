"""Playing a list of games between any players."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from alphastar.bots.catalogue import Bot, Script
from alphastar.game.controller import Controller
from alphastar.game.engine import Engine
from alphastar.model.actor import Actor
from alphastar.model.agent import Agent
from alphastar.training.arena import Arena, Entrant, Outcome
from alphastar.training.crew import Crew
from alphastar.training.fixtures import Fixture, Side
from alphastar.training.incidents import Incidents
from alphastar.training.progress import Reporter
from alphastar.training.venue import Venue
from league.files import atomic_path
from league.results import GameResult
from replays import sc2replay
from replays.format import write_replay

_ROUNDS_PER_LAUNCH = 2


@dataclass(frozen=True)
class Job:
    fixtures: Sequence[Fixture]
    venue: Venue
    temperature: float = 1.0


@dataclass
class Played:
    results: list[GameResult] = field(default_factory=list)
    """Each with its series' first player first."""
    incidents: Incidents = field(default_factory=Incidents)


def _usher(job: Job, engine: Engine) -> Callable[[Side], Entrant]:
    """Sides that play by the same file or script share a controller, and so a batch."""
    rng = np.random.default_rng([fixture.setup.seed for fixture in job.fixtures])
    is_recorded = any(fixture.replay_path for fixture in job.fixtures)

    @cache
    def actor(path: Path) -> Controller:
        return Actor(Agent.load(path), engine, int(rng.integers(1 << 31)), job.temperature, is_recorded)

    @cache
    def bot(script: Script) -> Controller:
        return script.controller(len(engine.observations), engine.supported, rng)

    def enter(side: Side) -> Entrant:
        if isinstance(side.member, Path):
            return Entrant(side.name, actor(side.member), side.goal)
        return Entrant(
            side.name, bot(side.member.script) if isinstance(side.member, Bot) else None, side.goal
        )

    return enter


def _settle(fixture: Fixture, outcome: Outcome, engine: Engine) -> GameResult:
    if fixture.replay_path and outcome.replay:
        write_replay(fixture.replay_path, outcome.replay)
        if native := engine.native_replay(outcome.game):
            with atomic_path(fixture.replay_path.with_suffix(sc2replay.SUFFIX)) as temporary:
                temporary.write_bytes(native)
    (first, second), score = outcome.names, outcome.score
    if fixture.is_swapped:
        first, second, score = second, first, 1 - score
    return GameResult(first, second, score, fixture.setup.seed, outcome.loops, evaluation=True)


def play_job(job: Job) -> Played:
    """A game that the engine loses is played again. On `sim`, the games follow from the job alone."""
    waiting, played = deque(job.fixtures), Played()
    free = list(range(min(len(waiting), job.venue.games_at_once)))[::-1]
    in_play: dict[int, Fixture] = {}
    with closing(job.venue.open(len(free))) as engine:
        arena, enter = Arena(engine), _usher(job, engine)
        while waiting or in_play:
            while waiting and free:
                game, fixture = free.pop(), waiting.popleft()
                in_play[game] = fixture
                entrants = enter(fixture.sides[0]), enter(fixture.sides[1])
                arena.start(game, fixture.setup, entrants, fixture.replay_path is not None)
            for outcome in arena.step():
                fixture = in_play.pop(outcome.game)
                free.append(outcome.game)
                if math.isnan(outcome.score):
                    waiting.append(fixture)
                else:
                    played.results.append(_settle(fixture, outcome, engine))
        played.incidents = arena.take_incidents()
    return played


def split_evenly(fixtures: Sequence[Fixture], most: int) -> list[Sequence[Fixture]]:
    """Into an even number of parts, so that two cores finish together. The cores do not decide the parts."""
    parts = 2 * -(-len(fixtures) // (2 * most))
    edges = np.linspace(0, len(fixtures), parts + 1).astype(int)
    return [fixtures[first:end] for first, end in pairwise(edges) if end > first]


def play(
    crew: Crew,
    fixtures: Sequence[Fixture],
    venue: Venue,
    reporter: Reporter,
    title: str,
    temperature: float = 1.0,
) -> Iterator[list[GameResult]]:
    """Batches of results as they come, with progress shown."""
    # A job on the real game is a few rounds long, since each launches its own engines.
    most = venue.games_at_once * (_ROUNDS_PER_LAUNCH if venue.install else 1)
    done, incidents = 0, Incidents()
    with reporter.task(title, len(fixtures)) as advance:
        for played in crew.map(
            play_job, (Job(part, venue, temperature) for part in split_evenly(fixtures, most))
        ):
            done, incidents = done + len(played.results), incidents + played.incidents
            advance(done, f"{done} of {len(fixtures)} games")
            yield played.results
    for sentence in incidents.sentences():
        reporter.say(sentence)
