"""`league payoff`, `league nash` and `league tournament`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from alphastar.cli.match import Engine, Games, MapName, SaveReplays, Seed, Temperature, round_robin
from alphastar.cli.output import AsJson, emit
from alphastar.errors import UsageError

if TYPE_CHECKING:
    from league.payoff import Payoff

app = typer.Typer(help="Payoff tables and Nash mixtures.", no_args_is_help=True)

Csv = Annotated[Path | None, typer.Option(help="Also write the win rates to this CSV file.")]
Plot = Annotated[Path | None, typer.Option(help="Also draw a heat map in this image file.")]


def _present(
    table: "Payoff", context: dict[str, str], csv: Path | None, plot: Path | None, as_json: bool
) -> None:
    from league.report import payoff_table

    emit(as_json, table.to_json() | context, payoff_table(table))
    if csv is not None:
        from league.csv_table import write_csv

        write_csv(table, csv)
    if plot is not None:
        from league.plot import plot_payoff

        plot_payoff(table, plot)


@app.command()
def payoff(run: Path, csv: Csv = None, plot: Plot = None, as_json: AsJson = False) -> None:
    """Print a run's payoff table: each row's win rate against each column."""
    from alphastar.training.run_folder import RunFolder

    folder = RunFolder(run)
    _present(folder.payoff(), folder.manifest().context, csv, plot, as_json)


@app.command()
def nash(
    source: Annotated[Path, typer.Argument(help="A run, or a CSV file of win rates.")],
    as_json: AsJson = False,
) -> None:
    """Print the maximum-entropy Nash mixture."""
    from league.csv_table import read_csv
    from league.nash import nash_mixture
    from league.report import mixture_table

    if source.is_dir():
        from alphastar.training.run_folder import RunFolder

        mixture = RunFolder(source).mixture()
    else:
        mixture = nash_mixture(*read_csv(source))
    emit(as_json, mixture.to_json(), mixture_table(mixture))


@app.command()
def tournament(
    players: Annotated[list[str], typer.Argument(help="Two or more agent files, RUN:NAME or bot:NAME.")],
    games: Games = 20,
    seed: Seed = 0,
    map_name: MapName = None,
    engine: Engine = "sim",
    temperature: Temperature = 1.0,
    save_replays: SaveReplays = None,
    csv: Csv = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Play a round robin, and print its payoff table."""
    from league.payoff import Payoff

    if len(players) < 2 or len(set(players)) < len(players):
        raise UsageError("A tournament needs two or more players, each named once.")
    results, context = round_robin(players, games, seed, map_name, engine, temperature, save_replays)
    _present(Payoff.from_results(players, results), context, csv, plot, as_json)
