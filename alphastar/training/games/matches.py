"""Playing a list of games between any players."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np

from alphastar.game.engine import Engine
from alphastar.model.agent import Agent
from alphastar.training.games.arena import Arena, Outcome
from alphastar.training.games.fixtures import Fixture
from alphastar.training.games.incidents import Incidents
from alphastar.training.games.usher import usher
from alphastar.training.games.venue import Venue
from alphastar.training.run.progress import Reporter
from alphastar.training.workers.courier import Parcel, parcelled
from alphastar.training.workers.crew import Crew
from league.files import atomic_path
from league.results import GameResult
from replays import sc2replay
from replays.format import write_replay

Item = TypeVar("Item")

_ROUNDS_PER_LAUNCH = 2
_MOST_AGENTS_PER_JOB = 16


@dataclass(frozen=True)
class Job:
    fixtures: Sequence[Fixture]
    venue: Venue
    temperature: float = 1.0
    agents: Mapping[Path, Agent] = field(default_factory=dict)
    """Files read beforehand, for a worker that cannot reach them."""


@dataclass
class Played:
    results: list[GameResult] = field(default_factory=list)
    """Each with its series' first player first."""
    incidents: Incidents = field(default_factory=Incidents)


def _settle(fixture: Fixture, outcome: Outcome, engine: Engine) -> GameResult:
    if fixture.replay_path and outcome.replay:
        write_replay(fixture.replay_path, outcome.replay)
        if native := engine.native_replay(outcome.game):
            with atomic_path(fixture.replay_path.with_suffix(sc2replay.SUFFIX)) as temporary:
                temporary.write_bytes(native)
    (first, second), score, made = outcome.names, outcome.score, outcome.made
    if fixture.is_swapped:
        first, second, score, made = second, first, 1 - score, made[::-1]
    return GameResult(first, second, score, fixture.setup.seed, outcome.loops, evaluation=True, counts=made)


def play_job(job: Job) -> Played:
    """A game that the engine loses is played again. On `sim`, the games follow from the job alone."""
    waiting, played = deque(job.fixtures), Played()
    free = list(range(min(len(waiting), job.venue.games_at_once)))[::-1]
    in_play: dict[int, Fixture] = {}
    with closing(job.venue.open(len(free))) as engine:
        rng = np.random.default_rng([fixture.setup.seed for fixture in job.fixtures])
        is_recorded = any(fixture.replay_path for fixture in job.fixtures)
        arena, enter = Arena(engine), usher(engine, rng, job.agents, job.temperature, is_recorded)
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


def split_evenly(fixtures: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """Into an even number of parts, so that two cores finish together. The cores do not decide the parts."""
    parts = 2 * -(-len(fixtures) // (2 * most))
    edges = np.linspace(0, len(fixtures), parts + 1).astype(int)
    return [fixtures[first:end] for first, end in pairwise(edges) if end > first]


def split_into_jobs(fixtures: Sequence[Fixture], venue: Venue) -> list[Sequence[Fixture]]:
    """No job needs more than a few agents in memory, however many there are in all."""
    # A job on the real game is a few rounds long, since each launches its own engines.
    most = venue.games_at_once * (_ROUNDS_PER_LAUNCH if venue.install else 1)
    return [part for some in split_evenly(fixtures, most) for part in _with_few_agents(some)]


def _agent_files(*fixtures: Fixture) -> list[Path]:
    return sorted({side.member for one in fixtures for side in one.sides if isinstance(side.member, Path)})


def _with_few_agents(fixtures: Sequence[Fixture]) -> list[Sequence[Fixture]]:
    if len(_agent_files(*fixtures)) <= _MOST_AGENTS_PER_JOB:
        return [fixtures]
    ordered, middle = sorted(fixtures, key=_agent_files), len(fixtures) // 2
    return _with_few_agents(ordered[:middle]) + _with_few_agents(ordered[middle:])


def pack_job(fixtures: Sequence[Fixture], venue: Venue, temperature: float = 1.0) -> Job:
    return Job(fixtures, venue, temperature, {path: Agent.load(path) for path in _agent_files(*fixtures)})


def play_afar(job: Job) -> Parcel[Played]:
    """As `play_job`, but the replays come back in the parcel."""

    def play_into(job: Job, folder: Path) -> Played:
        fixtures = [
            replace(one, replay_path=one.replay_path and folder / one.replay_path.name)
            for one in job.fixtures
        ]
        return play_job(replace(job, fixtures=fixtures))

    return parcelled(play_into, job)


def play(
    crew: Crew,
    fixtures: Sequence[Fixture],
    venue: Venue,
    reporter: Reporter,
    title: str,
    temperature: float = 1.0,
) -> Iterator[list[GameResult]]:
    """Batches of results as they come, with progress shown. Any replays must all be bound for one folder."""
    (folder,) = {fixture.replay_path.parent for fixture in fixtures if fixture.replay_path} or {Path()}
    jobs = (pack_job(part, venue, temperature) for part in split_into_jobs(fixtures, venue))
    done, incidents = 0, Incidents()
    with reporter.task(title, len(fixtures)) as advance:
        for parcel in crew.map(play_afar, jobs):
            played = parcel.unpack(folder)
            done, incidents = done + len(played.results), incidents + played.incidents
            advance(done, f"{done} of {len(fixtures)} games")
            yield played.results
    for sentence in incidents.sentences():
        reporter.say(sentence)
