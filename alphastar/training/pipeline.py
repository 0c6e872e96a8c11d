"""A whole run, stage after stage. Each stage picks up from whatever it finds in the run folder."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from torch.utils.tensorboard import SummaryWriter

from alphastar.errors import UsageError
from alphastar.game.masks import ALL_FUNCTIONS
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.model.agent import Agent
from alphastar.model.card import AgentCard, read_card
from alphastar.runtime import release_freed_memory
from alphastar.sim.engine import Sim
from alphastar.training.config import RunConfig
from alphastar.training.context import Context
from alphastar.training.crew import hire
from alphastar.training.evaluation_stage import fill_table, headline_series, member
from alphastar.training.fixtures import Conditions
from alphastar.training.goals import Goals, default_goals, goals_from_replays, project_all
from alphastar.training.imitation_stage import imitate
from alphastar.training.league_stage import Coordinator
from alphastar.training.players import TEACHER, find_player
from alphastar.training.progress import Reporter
from alphastar.training.run_folder import IMITATION, MAIN, Manifest, RunFolder
from alphastar.training.teacher_stage import build_dataset
from alphastar.training.venue import Venue
from league.csv_table import write_csv
from league.league import League
from league.nash import Mixture
from league.payoff import Payoff, Series
from league.plot import plot_payoff
from league.report import describe_series
from league.store import ResultStore


@dataclass(frozen=True)
class Summary:
    imitation_against_teachers: Series
    main_against_imitation: Series
    final_main: str
    """The snapshot that has the main agent's last weights."""
    payoff: Payoff
    mixture: Mixture


def _true_goals(
    config: RunConfig, folder: RunFolder, replays: Path | None, reporter: Reporter
) -> tuple[Statistic, ...]:
    if replays is not None:
        goals = goals_from_replays(replays, config.game.race)
    elif folder.manifest_path.is_file():
        goals = Goals(folder.manifest().goals, "the run so far")
    elif config.start_from:
        goals = Goals(read_card(_agent_file(config.start_from)).goals, config.start_from)
    else:
        goals = default_goals(config.game.race)
    for reason in goals.skipped:
        reporter.say(f"Skipped: {reason}")
    report = project_all(goals.statistics, Sim.supported)[1]
    reporter.say(
        f"{len(goals.statistics)} build orders from {goals.origin}; on the built-in engine, {report}."
    )
    return goals.statistics


def _agent_file(name: str) -> Path:
    path, *others = find_player(name).members
    if others or not isinstance(path, Path):
        raise UsageError(f"start_from must name one agent, such as RUN:main, and {name} is not one.")
    return path


@contextmanager
def _open_run(
    config: RunConfig, out: Path, replays: Path | None, reporter: Reporter
) -> Iterator[tuple[Context, ResultStore]]:
    folder, venue, game = RunFolder(out.absolute()), Venue.named(config.engine, config.sc2), config.game
    Conditions(game.maps, game.time_limit_loops, ())  # Refuses a bad map before any work is done.
    conditions = Conditions(venue.maps(game.maps), game.time_limit_loops, (), venue)
    manifest = Manifest(
        config=config, context=venue.context, goals=_true_goals(config, folder, replays, reporter)
    )
    with (
        folder.claim(manifest),
        hire(config.workers) as crew,
        closing(SummaryWriter(folder.root / "tensorboard")) as board,
        ResultStore(folder.store_path, manifest.context) as store,
    ):
        reporter.warn_of_compiling()
        context = Context(config, folder, conditions, crew, reporter, board)
        if not folder.agent(IMITATION).is_file():
            _make_imitation_agent(context, manifest.goals, replays)
            release_freed_memory()
        goals = read_card(folder.agent(IMITATION)).goals
        yield replace(context, conditions=replace(conditions, goals=goals)), store


def _human_dataset(context: Context, replays: Path | None) -> list[Path]:
    """What the installed game can play back of the user's replays."""
    if replays is None or context.conditions.venue.install is None:
        return []
    from alphastar.training.human_replays import decode_human_replays

    report = decode_human_replays(replays, context.folder.dataset / "human", context.config.game.race)
    context.reporter.say(
        f"The game played back {len(report.paths)} sides, whose own actions will be imitated."
    )
    for reason, count in report.skipped.items():
        context.reporter.say(f"Not played back, so at most giving a build order: {count}, {reason}.")
    return list(report.paths)


def _make_imitation_agent(context: Context, goals: tuple[Statistic, ...], replays: Path | None) -> None:
    config = context.config
    if config.start_from:
        agent = Agent.load(_agent_file(config.start_from))
        learnt = np.isin(FUNCTIONS.names, agent.card.functions)
        agent.revised(frames=0, goals=project_all(goals, learnt)[0]).save(context.folder.agent(IMITATION))
        return
    human = _human_dataset(context, replays)
    teaching = Conditions(
        config.game.maps, config.game.time_limit_loops, project_all(goals, Sim.supported)[0]
    )
    functions = ALL_FUNCTIONS if human else Sim.supported
    card = AgentCard(
        race=config.game.race,
        model=config.model,
        functions=tuple(np.array(FUNCTIONS.names)[functions]),
        goals=project_all(goals, functions)[0],
        maps=teaching.maps,
        time_limit_loops=teaching.time_limit_loops,
        engine=Sim.name,
        rules_hash=Sim.rules_hash,
    )
    paths = [*build_dataset(context, teaching), *human]
    imitate(context, card, [paths[index] for index in context.rng("held back").permutation(len(paths))])


def _against_teachers(context: Context, store: ResultStore) -> Series:
    series = headline_series(context, store, member(context, IMITATION), TEACHER)
    context.reporter.say(describe_series(IMITATION, "its teachers", series))
    return series


def run_imitation(config: RunConfig, out: Path, replays: Path | None, reporter: Reporter) -> Series:
    """Returns the imitation agent's record against its teachers."""
    with _open_run(config, out, replays, reporter) as (context, store):
        return _against_teachers(context, store)


def run_training(config: RunConfig, out: Path, replays: Path | None, reporter: Reporter) -> Summary:
    with _open_run(config, out, replays, reporter) as (context, store):
        against_teachers = _against_teachers(context, store)
        Coordinator(context, League(store, config.league.rules)).run()
        final = max((one for one in store.members() if one.parent == MAIN), key=lambda one: one.steps).name
        against_imitation = headline_series(
            context, store, member(context, final), member(context, IMITATION)
        )
        fill_table(context, store)
        payoff = context.folder.payoff()
        write_csv(payoff, out / "payoff.csv")
        plot_payoff(payoff, out / "payoff.png")
        return Summary(against_teachers, against_imitation, final, payoff, context.folder.mixture())
