"""Stage one: the teachers play, their games are saved as replays, and the replays become a dataset."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, product
from pathlib import Path

import numpy as np

from alphastar.bots.catalogue import Bot, Script, teachers_own_goals
from alphastar.game.statistic import ORDER_LENGTH, Statistic
from alphastar.learning import dataset
from alphastar.training.context import Context
from alphastar.training.datasets.decoding import decode_replay
from alphastar.training.games.fixtures import Conditions, Fixture, Side, training_seed
from alphastar.training.games.goals import goals_of_race, splice
from alphastar.training.games.matches import Job, play_job, split_evenly
from alphastar.training.games.players import teacher_of
from alphastar.training.games.venue import Venue
from alphastar.training.run.run_folder import RunFolder
from alphastar.training.workers.courier import parcelled
from replays import format as replay_format

_GAMES_PER_JOB = 50  # Each holds its track in memory until it ends.


def _replay(folder: RunFolder, number: int) -> Path:
    return folder.replays("teachers") / f"{number:05d}{replay_format.SUFFIX}"


def _data(folder: RunFolder, number: int) -> Path:
    return folder.dataset / f"{number:05d}{dataset.SUFFIX}"


def _varied(goal: Statistic, others: Sequence[Statistic], race: str, rng: np.random.Generator) -> Statistic:
    """A clone learns a few dozen orders by heart. Hundreds teach it to read any."""
    styles = {own.order for own in teachers_own_goals(race)}
    sequels = [other for other in goals_of_race(others, race) if other.order not in styles]
    if goal not in sequels:
        return goal
    return splice(goal, sequels[rng.integers(len(sequels))], int(rng.integers(1, ORDER_LENGTH)))


def _fixture(context: Context, conditions: Conditions, number: int, races: tuple[str, str]) -> Fixture:
    rng, config = context.rng("teachers", number), context.config.teachers
    setup = conditions.draw_setup(training_seed(rng), rng, races)

    def side(race: str) -> Side:
        stray_rate = config.stray_rate if rng.random() < config.straying_share else 0.0
        goal = conditions.draw_goal(rng, race, setup.map)
        if (
            config.spliced_share
            and not conditions.scenario(setup.map)
            and rng.random() < config.spliced_share
        ):
            goal = _varied(goal, conditions.goals, race, rng)
        return Side(teacher_of(race).name, Bot(race, script=Script(stray_rate, for_dataset=True)), goal)

    return Fixture(setup, (side(races[0]), side(races[1])))


def _play_and_decode(games: Sequence[tuple[int, Fixture]], root: Path) -> int:
    folder = RunFolder(root)
    play_job(
        Job([replace(fixture, replay_path=_replay(folder, number)) for number, fixture in games], Venue())
    )
    for number, _ in games:
        decode_replay(_replay(folder, number), _data(folder, number))
    return len(games)


def build_dataset(context: Context, conditions: Conditions, wanted: Sequence[str]) -> dict[str, list[Path]]:
    """The dataset's files for each wanted race, which meets every race of the run in them.

    Files already there are kept. Teachers always play on the built-in engine.
    """
    folder, races = context.folder, context.config.races
    matchups = zip(range(context.config.teachers.games * len(races)), cycle(product(races, races)))
    games = {number: matchup for number, matchup in matchups if set(matchup) & set(wanted)}
    missing = [
        (number, _fixture(context, conditions, number, matchup))
        for number, matchup in games.items()
        if not (_data(folder, number).is_file() and _replay(folder, number).is_file())
    ]
    done = len(games) - len(missing)
    with context.reporter.task("Teachers", len(games), done) as advance:
        for parcel in context.crew.map(
            partial(parcelled, _play_and_decode), split_evenly(missing, _GAMES_PER_JOB)
        ):
            done += parcel.unpack(folder.root)
            advance(done, f"{done} games")
    context.crew.clear()
    context.reporter.say(f"The teachers played {len(games)} games, now replays and a dataset.")
    return {race: [_data(folder, number) for number in games if race in games[number]] for race in wanted}
