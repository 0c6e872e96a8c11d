"""The `alphastar` program."""

import sys

import typer

from alphastar.cli import (
    bench,
    compare,
    dashboard,
    doctor,
    fidelity,
    league_commands,
    live,
    maps,
    match,
    replay_commands,
    serve,
    train,
    watch,
)
from alphastar.errors import UsageError
from alphastar.runtime import keep_freed_memory
from league.errors import LeagueError
from replays.errors import ReplayError

app = typer.Typer(
    help="StarCraft II league training: imitation, a league with exploiters, and its Nash mixture.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    train.train,
    train.imitate,
    compare.compare,
    match.match,
    match.players,
    watch.watch,
    dashboard.dashboard,
    live.play,
    live.export,
    serve.serve,
    doctor.doctor,
    bench.bench,
    fidelity.fidelity,
):
    app.command()(command)
app.add_typer(league_commands.app, name="league")
app.add_typer(maps.app, name="maps")
app.add_typer(replay_commands.app, name="replays")


def main() -> None:
    keep_freed_memory()
    try:
        app()
    except (UsageError, LeagueError, ReplayError, OSError) as error:
        # An error from a Ray actor comes wrapped in its traceback.
        sys.exit(f"Error: {getattr(error, 'cause', error)}")
