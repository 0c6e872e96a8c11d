"""Stage one: the teachers play, their games are saved as replays, and the replays become a dataset."""

from collections.abc import Sequence
from pathlib import Path

from alphastar.bots.catalogue import Bot, Script
from alphastar.learning import dataset
from alphastar.training.context import Context
from alphastar.training.decoding import decode_replay
from alphastar.training.fixtures import Conditions, Fixture, Side, training_seed
from alphastar.training.matches import Job, play_job, split_evenly
from alphastar.training.players import TEACHER
from alphastar.training.venue import Venue
from replays import format as replay_format

_GAMES_PER_JOB = 50  # Each holds its track in memory until it ends.


def _fixture(context: Context, conditions: Conditions, number: int) -> Fixture:
    rng, config = context.rng("teachers", number), context.config.teachers

    def side() -> Side:
        stray_rate = config.stray_rate if rng.random() < config.straying_share else 0.0
        return Side(TEACHER.name, Bot(TEACHER.race, script=Script(stray_rate)), conditions.draw_goal(rng))

    path = context.folder.replays("teachers") / f"{number:05d}{replay_format.SUFFIX}"
    return Fixture(conditions.draw_setup(training_seed(rng), rng), (side(), side()), replay_path=path)


def _play_and_decode(job: tuple[Sequence[Fixture], Path]) -> int:
    fixtures, folder = job
    play_job(Job(fixtures, Venue()))
    for path in filter(None, (fixture.replay_path for fixture in fixtures)):
        decode_replay(path, folder / path.with_suffix(dataset.SUFFIX).name)
    return len(fixtures)


def build_dataset(context: Context, conditions: Conditions) -> list[Path]:
    """The dataset's files. Those already there are kept. Teachers always play on the built-in engine."""
    games, folder = context.config.teachers.games, context.folder.dataset
    paths = [folder / f"{number:05d}{dataset.SUFFIX}" for number in range(games)]
    missing = [
        _fixture(context, conditions, number) for number, path in enumerate(paths) if not path.is_file()
    ]
    done = games - len(missing)
    jobs = [(part, folder) for part in split_evenly(missing, _GAMES_PER_JOB)]
    with context.reporter.task("Teachers", games, done) as advance:
        for count in context.crew.map(_play_and_decode, jobs):
            done += count
            advance(done, f"{done} games")
    context.crew.clear()
    context.reporter.say(f"The teachers played {games} games, now replays and a dataset.")
    return paths
