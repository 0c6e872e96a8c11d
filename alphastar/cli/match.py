"""`match` and `players`."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table

from alphastar.cli.output import AsJson, emit

if TYPE_CHECKING:
    from league.results import GameResult

PlayerName = Annotated[str, typer.Argument(help="An agent file, RUN:NAME, bot:NAME or sc2:DIFFICULTY.")]
Games = Annotated[int, typer.Option(min=1, max=1_000_000, help="Games for each pair of players.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same games.")]
MapName = Annotated[
    str | None,
    typer.Option("--map", help="On sim: one of `maps list`, a size, a path or a scenario. On sc2: its name."),
]
Engine = Annotated[str, typer.Option(help="sim, or sc2 for the real game.")]
Temperature = Annotated[float, typer.Option(min=0.01, max=10, help="Of every agent's sampling.")]
SaveReplays = Annotated[Path | None, typer.Option(help="Save each game in this folder.")]


Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on this Ray cluster: its head's HOST:PORT, or auto."),
]


def play_pairs(
    pairs: Iterable[tuple[str, str]],
    games: int,
    seed: int,
    map_name: str | None,
    engine: str,
    temperature: float,
    save_replays: Path | None,
    ray: str | None,
) -> tuple[list["GameResult"], dict[str, str]]:
    """Each pair's results, its first player first, and the engine and rules that they were played under."""
    from alphastar.training.players import find_player

    pairs = list(pairs)
    players = {name: replace(find_player(name), name=name) for name in dict.fromkeys(chain(*pairs))}

    import numpy as np

    from alphastar.training.config import Sc2Config, WorkersConfig
    from alphastar.training.crew import hire
    from alphastar.training.fixtures import Conditions, saving_replays, series
    from alphastar.training.matches import play
    from alphastar.training.progress import Reporter
    from alphastar.training.venue import Venue
    from alphastar.training.warm_up import compile_once

    venue = Venue.named(engine, Sc2Config())
    conditions, rng = (
        Conditions.for_players(list(players.values()), venue, map_name),
        np.random.default_rng(seed),
    )
    fixtures = [
        game for one, other in pairs for game in series(players[one], players[other], games, conditions, rng)
    ]
    if save_replays is not None:
        save_replays.mkdir(parents=True, exist_ok=True)
        fixtures = saving_replays(fixtures, save_replays)
    reporter = Reporter()
    compile_once(reporter)
    with hire(WorkersConfig(ray=False, address=ray or ""), reporter.say) as crew:
        batches = play(crew, fixtures, venue, reporter, "Playing", temperature)
        return [result for batch in batches for result in batch], venue.context


def match(
    first: PlayerName,
    second: PlayerName,
    games: Games = 100,
    seed: Seed = 0,
    map_name: MapName = None,
    engine: Engine = "sim",
    temperature: Temperature = 1.0,
    save_replays: SaveReplays = None,
    ray: Ray = None,
    as_json: AsJson = False,
) -> None:
    """Play a series, and give the first player's win rate. A draw counts as half."""
    results, context = play_pairs(
        [(first, second)], games, seed, map_name, engine, temperature, save_replays, ray
    )

    from league.payoff import Series
    from league.report import describe_series
    from league.results import mean_counts

    series = Series.from_scores(result.score for result in results)
    made = [mean_counts(result.counts[side] for result in results) for side in range(2)]
    emit(as_json, series.to_json() | {"made": made} | context, describe_series(first, second, series))


def players(
    run: Annotated[Path | None, typer.Argument(help="List this run's agents too.")] = None,
    as_json: AsJson = False,
) -> None:
    """List who can play, by the names that `match` takes."""
    from alphastar.training.players import list_players
    from alphastar.training.run_folder import RunFolder

    listed = list_players(RunFolder(run) if run else None)
    table = Table(Column("name", overflow="fold"), "race", "kind", box=None)
    for player in listed:
        table.add_row(*player.values())
    emit(as_json, listed, table)
