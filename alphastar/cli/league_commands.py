"""The `league` commands: tables, mixtures, ratings and lineage, and games among many players."""

import gc
from dataclasses import asdict
from fnmatch import fnmatchcase
from itertools import compress, product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Group, RenderableType
from rich.text import Text

import alphastar
from alphastar.cli.match import DealZ, Engine, Games, MapName, Ray, SaveReplays, Seed, Temperature
from alphastar.cli.output import AsJson, emit
from alphastar.errors import UsageError, suggest

if TYPE_CHECKING:
    from league.payoff import Payoff

app = typer.Typer(help="Payoff tables, Nash mixtures and ratings.", no_args_is_help=True)

Csv = Annotated[Path | None, typer.Option(help="Also write the win rates to this CSV file.")]
Plot = Annotated[Path | None, typer.Option(help="Also draw a heat map in this image file.")]

_MOST_SHOWN_WHOLE, _SHOWN_OF_MORE = 20, 12


def payoff_view(table: "Payoff", in_full: bool = False) -> RenderableType:
    """Of a large table, only the players that matter most."""
    from league.report import payoff_table

    if in_full or len(table.players) <= _MOST_SHOWN_WHOLE:
        return payoff_table(table)
    from league.standings import Standings

    leaders = Standings.of(table, table.players[table.games.sum(1).argmax()]).leaders(_SHOWN_OF_MORE)
    note = (
        f"These are {len(leaders)} of {len(table.players)} players: the mixture's, then the highest rated. "
        "`league payoff` shows others with --only 'main-*', or with --all, --csv or --plot."
    )
    return Group(payoff_table(table.subset(leaders)), Text(note))


def _present(
    table: "Payoff",
    context: dict[str, str],
    csv: Path | None,
    plot: Path | None,
    as_json: bool,
    in_full: bool,
) -> None:
    emit(as_json, table.to_json() | context, "" if as_json else payoff_view(table, in_full))
    if csv is not None:
        from league.csv_table import write_csv

        write_csv(table, csv)
    if plot is not None:
        from league.plot import plot_payoff

        plot_payoff(table, plot)


def _matching(patterns: list[str], players: tuple[str, ...]) -> list[str]:
    """In the table's order. A pattern is a name, or one with wildcards."""
    found = set()
    for pattern in patterns:
        names = [pattern] if pattern in players else [name for name in players if fnmatchcase(name, pattern)]
        if not names:
            raise UsageError(f"No player in the table matches {pattern!r}.{suggest(pattern, players)}")
        found.update(names)
    return [name for name in players if name in found]


@app.command()
def payoff(
    run: Path,
    only: Annotated[
        list[str] | None, typer.Option(help="Keep these players, such as 'main-*'. May be repeated.")
    ] = None,
    in_full: Annotated[bool, typer.Option("--all", help="Print all of a large table.")] = False,
    csv: Csv = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's payoff table: each row's win rate against each column."""
    gc.disable()  # It would take a fifth of the time, sweeping imports that are never garbage.
    from alphastar.training.run.run_folder import RunFolder

    folder = RunFolder(run)
    table = folder.payoff()
    if only:
        table = table.subset(_matching(only, table.players))
    _present(table, folder.manifest().context, csv, plot, as_json, in_full)


@app.command()
def nash(
    source: Annotated[Path, typer.Argument(help="A run, or a CSV file of win rates.")],
    top: Annotated[
        int | None, typer.Option(min=1, help="Cut it to a team of so many, and give the cost.")
    ] = None,
    without: Annotated[list[str] | None, typer.Option(help="Leave this player out. May be repeated.")] = None,
    race: Annotated[str | None, typer.Option(help="Of a run: this race's best mixture against all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print the maximum-entropy Nash mixture."""
    import numpy as np

    from league.csv_table import read_csv
    from league.nash import known_mixture, nash_mixture
    from league.report import mixture_table
    from league.team import pick_team

    among = None
    if source.is_dir():
        from alphastar.training.run.run_folder import RunFolder

        table = RunFolder(source).payoff()
        players, win_rate = table.players, table.win_rate
        among = RunFolder(source).players_of(race.title()) if race else None
    elif race:
        raise UsageError("A CSV file says nothing of races. Give --race with a run.")
    else:
        players, win_rate = read_csv(source)
    is_kept = ~np.isin(players, _matching(without or [], players))
    players, win_rate = tuple(compress(players, is_kept)), win_rate[np.ix_(is_kept, is_kept)]
    mixture = known_mixture(players, win_rate, among) if source.is_dir() else nash_mixture(players, win_rate)
    if top is None:
        emit(as_json, mixture.to_json(), mixture_table(mixture))
        return
    team = pick_team(players, win_rate, mixture, top)
    names = sorted(
        (name for name, share in team.weights.items() if share), key=lambda name: -team.weights[name]
    )
    cost = max(team.exploitability - mixture.exploitability, 0.0)
    emit(
        as_json,
        team.to_json() | {"team": names, "cost": cost},
        mixture_table(team),
        f"The cut costs {cost:.4f}: the best reply wins {(1 + team.exploitability) / 2:.1%} against this "
        f"team, and {(1 + mixture.exploitability) / 2:.1%} against the whole mixture.",
    )


@app.command()
def ratings(run: Path, as_json: AsJson = False) -> None:
    """Rank a run's players by Elo and by Nash averaging, and report cycles and forgetting."""
    from league.report import standings_table

    opened = alphastar.Run(run)
    standings = opened.standings()
    emit(as_json, standings.to_json() | opened.context, standings_table(standings))


@app.command()
def lineage(run: Path, as_json: AsJson = False) -> None:
    """List a run's players, each with the one that it came from and its motivations."""
    from alphastar.training.run.run_folder import RunFolder
    from league.report import lineage_table

    members = RunFolder(run).members()
    emit(
        as_json,
        [asdict(member) for member in members],
        lineage_table(sorted(members, key=lambda one: not one.frozen)),
    )


@app.command()
def tournament(
    players: Annotated[list[str], typer.Argument(help="Two or more, named as for `match`.")],
    games: Games = 20,
    seed: Seed = 0,
    map_name: MapName = None,
    engine: Engine = "sim",
    temperature: Temperature = 1.0,
    deal_z: DealZ = False,
    save_replays: SaveReplays = None,
    ray: Ray = None,
    csv: Csv = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Play a round robin, and print its payoff table."""
    played = alphastar.tournament(
        players,
        games,
        seed=seed,
        map=map_name,
        engine=engine,
        temperature=temperature,
        deal_z=deal_z,
        save_replays=save_replays,
        ray=ray,
    )
    _present(played.payoff, played.context, csv, plot, as_json, in_full=True)


@app.command()
def relative(
    first: Annotated[Path, typer.Argument(help="A run.")],
    second: Annotated[Path, typer.Argument(help="Another.")],
    games: Games = 20,
    players: Annotated[
        int, typer.Option(min=1, help="From each run: its mixture's, then the highest rated.")
    ] = 12,
    seed: Seed = 0,
    map_name: MapName = None,
    engine: Engine = "sim",
    ray: Ray = None,
    as_json: AsJson = False,
) -> None:
    """Relative population performance: the first league's win rate when both play their best mixtures."""
    import numpy as np

    from alphastar.api.playing import play_pairs
    from league.payoff import Payoff
    from league.ratings import relative_performance

    if first.resolve() == second.resolve():
        raise UsageError("A league is level with itself. Give two different runs.")
    teams = [
        [run.player(name) for name in run.standings().leaders(players)]
        for run in map(alphastar.Run, (first, second))
    ]
    pairs = product(teams[0], teams[1])
    results, context = play_pairs(pairs, games, seed=seed, map=map_name, engine=engine, ray=ray)
    rows, columns = ([player.name for player in team] for team in teams)
    result = relative_performance(
        Payoff.from_results(rows + columns, results), rows, columns, np.random.default_rng(seed)
    )
    low, high = result.interval
    emit(
        as_json,
        asdict(result) | {"games": len(results)} | context,
        f"{first} against {second}: {result.win_rate:.1%} (95% interval {low:.1%} to {high:.1%}), from "
        f"{len(results):,} games between {len(rows)} and {len(columns)} players.",
    )
