"""A whole run, stage after stage. Each stage picks up from whatever it finds in the run folder."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from alphastar.sim.engine import Sim
from alphastar.training.config import RunConfig
from alphastar.training.context import Context
from alphastar.training.crew import hire
from alphastar.training.evaluation_stage import fill_table, headline_series, member
from alphastar.training.goals import default_goals, goals_from_replays, project_all
from alphastar.training.imitation_stage import imitate
from alphastar.training.league_stage import Coordinator
from alphastar.training.matches import Conditions
from alphastar.training.players import TEACHER
from alphastar.training.progress import Reporter
from alphastar.training.run_folder import IMITATION, MAIN, Manifest, RunFolder
from alphastar.training.teacher_stage import build_dataset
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


def _manifest(config: RunConfig, folder: RunFolder, replays: Path | None, reporter: Reporter) -> Manifest:
    if replays is None and folder.manifest_path.is_file():
        statistics, origin = folder.manifest().goals, "the run so far"
    else:
        goals = goals_from_replays(replays, config.game.race) if replays else default_goals(config.game.race)
        statistics, origin = goals.statistics, goals.origin
        for reason in goals.skipped:
            reporter.say(f"Skipped: {reason}")
    reporter.say(
        f"{len(statistics)} build orders from {origin}: {project_all(statistics, Sim.supported)[1]}."
    )
    return Manifest(config=config, rules_hash=Sim.rules_hash, goals=statistics)


@contextmanager
def _open_run(
    config: RunConfig, out: Path, replays: Path | None, reporter: Reporter
) -> Iterator[tuple[Context, ResultStore]]:
    folder = RunFolder(out.absolute())
    manifest = _manifest(config, folder, replays, reporter)
    goals, _ = project_all(manifest.goals, Sim.supported)
    conditions = Conditions(config.game.maps, config.game.time_limit_loops, goals)
    with (
        folder.claim(manifest),
        hire(config.workers) as crew,
        closing(SummaryWriter(folder.root / "tensorboard")) as board,
        ResultStore(folder.store_path, manifest.context) as store,
    ):
        yield Context(config, folder, conditions, crew, reporter, board), store


def _imitation_stages(context: Context, store: ResultStore) -> Series:
    if not context.folder.agent(IMITATION).is_file():
        imitate(context, build_dataset(context))
    series = headline_series(context, store, member(context, IMITATION), TEACHER)
    context.reporter.say(describe_series(IMITATION, "its teachers", series))
    return series


def run_imitation(config: RunConfig, out: Path, replays: Path | None, reporter: Reporter) -> Series:
    """Returns the imitation agent's record against its teachers."""
    with _open_run(config, out, replays, reporter) as (context, store):
        return _imitation_stages(context, store)


def run_training(config: RunConfig, out: Path, replays: Path | None, reporter: Reporter) -> Summary:
    with _open_run(config, out, replays, reporter) as (context, store):
        against_teachers = _imitation_stages(context, store)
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
