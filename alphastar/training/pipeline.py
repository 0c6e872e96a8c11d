"""A whole run, stage after stage. Each stage picks up from whatever it finds in the run folder."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from alphastar.scripting.rewards import UserPotential
from alphastar.training.context import Context
from alphastar.training.games.fixtures import Conditions
from alphastar.training.games.players import Player, teacher_of
from alphastar.training.games.venue import Venue
from alphastar.training.games.warm_up import compile_once
from alphastar.training.learners.opponents import find_guests
from alphastar.training.run.config import RunConfig
from alphastar.training.run.progress import Reporter
from alphastar.training.run.roster import IMITATION, MAIN, of_race, roster
from alphastar.training.run.run_folder import Manifest, RunFolder
from alphastar.training.stages.beginnings import make_first_agents, true_goals
from alphastar.training.stages.evaluation_stage import Referee, headline_series, member
from alphastar.training.stages.league_stage import Coordinator
from alphastar.training.workers.crew import hire
from league.csv_table import write_csv
from league.payoff import Payoff, Series
from league.plot import plot_payoff
from league.report import describe_series
from league.standings import Standings
from league.store import ResultStore


@dataclass(frozen=True)
class Headline:
    """How one race's agents did."""

    imitation: str
    final_main: str
    """The snapshot that has the main agent's last weights."""
    imitation_against_teachers: Series
    main_against_imitation: Series


@dataclass(frozen=True)
class Summary:
    headlines: dict[str, Headline]
    """By race, the run's own first."""
    payoff: Payoff
    standings: Standings


@contextmanager
def open_run(
    config: RunConfig, out: Path, replays: Path | None, reporter: Reporter, guests: Iterable[Player] = ()
) -> Iterator[Context]:
    """Bad input is refused before anything is written."""
    folder, venue, game = RunFolder(out.absolute()), Venue.named(config.engine, config.sc2), config.game
    for reward in {learner.rl.reward for learner in roster(config)} - {""}:
        UserPotential(reward)
    on_sim = Conditions((*game.maps, *config.teachers.maps), game.time_limit_loops, ())
    for race in (*config.races, *(guest.race for guest in guests)):
        on_sim.check_races((game.race, race))
    conditions = Conditions(venue.maps(game.maps), game.time_limit_loops, (), venue)
    manifest = Manifest(
        config=config, context=conditions.context, goals=true_goals(config, folder, replays, reporter)
    )
    folder.check_claim(manifest)
    with (
        hire(config.workers, reporter.say) as crew,
        folder.claim(manifest),
        ResultStore(folder.store_path, manifest.context) as store,
    ):
        compile_once(reporter)
        context = Context(config, folder, conditions, crew, reporter, store)
        yield replace(context, conditions=make_first_agents(context, manifest.goals, replays))


def _against_teachers(context: Context) -> dict[str, Series]:
    """Both sides are dealt z, since a teacher needs one."""
    records, context = {}, replace(context, conditions=replace(context.conditions, deals_z=True))
    for race in context.config.races:
        name = of_race(context.config, race, IMITATION)
        records[race] = headline_series(context, member(context, name), teacher_of(race))
        context.reporter.say(describe_series(name, "its teachers", records[race]))
    return records


def run_imitation(
    config: RunConfig, out: Path, replays: Path | None, reporter: Reporter
) -> dict[str, Series]:
    """Returns each race's record against its teachers, the run's own first."""
    with open_run(config, out, replays, reporter) as context:
        return _against_teachers(context)


def run_training(config: RunConfig, out: Path, replays: Path | None, reporter: Reporter) -> Summary:
    guests = find_guests(config)
    with open_run(config, out, replays, reporter, guests.values()) as context:
        against_teachers = _against_teachers(context)
        coordinator = Coordinator(context, guests)
        coordinator.run()
        headlines = {}
        for race, record in against_teachers.items():
            imitation, main = (
                of_race(config, race, IMITATION),
                context.store.member(of_race(config, race, MAIN)),
            )
            if main and main.source and main.source != imitation:
                series = headline_series(context, member(context, main.source), member(context, imitation))
                headlines[race] = Headline(imitation, main.source, record, series)
            else:  # It has learnt nothing yet, or the race has only learners of other names.
                headlines[race] = Headline(imitation, imitation, record, Series(0, 0, 0))
        Referee(context, coordinator.league).finish()
        payoff = context.folder.payoff()
        write_csv(payoff, out / "payoff.csv")
        plot_payoff(payoff, out / "payoff.png")
        return Summary(headlines, payoff, Standings.of(payoff, IMITATION, context.store.members()))
