"""`match` and `players`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.table import Column, Table

import alphastar
from alphastar.cli.output import AsJson, emit

PlayerName = Annotated[
    str,
    typer.Argument(
        help="An agent file, RUN:NAME, pretrained:RACE, bot:NAME, py:FILE:CLASS or sc2:DIFFICULTY."
    ),
]
Games = Annotated[int, typer.Option(min=1, max=1_000_000, help="Games for each pair of players.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same games.")]
MapName = Annotated[
    str | None,
    typer.Option("--map", help="On sim: one of `maps list`, a size, a path or a scenario. On sc2: its name."),
]
Engine = Annotated[str, typer.Option(help="sim, or sc2 for the real game.")]
Temperature = Annotated[float, typer.Option(min=0.01, max=10, help="Of every agent's sampling.")]
DealZ = Annotated[
    bool, typer.Option("--deal-z", help="Give agents a build order to follow, as teachers have.")
]
SaveReplays = Annotated[Path | None, typer.Option(help="Save each game in this folder.")]


Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on this Ray cluster: its head's HOST:PORT, or auto."),
]


def match(
    first: PlayerName,
    second: PlayerName,
    games: Games = 100,
    seed: Seed = 0,
    map_name: MapName = None,
    engine: Engine = "sim",
    temperature: Temperature = 1.0,
    deal_z: DealZ = False,
    save_replays: SaveReplays = None,
    ray: Ray = None,
    as_json: AsJson = False,
) -> None:
    """Play a series, and give the first player's win rate. A draw counts as half."""
    played = alphastar.match(
        first,
        second,
        games,
        seed=seed,
        map=map_name,
        engine=engine,
        temperature=temperature,
        deal_z=deal_z,
        save_replays=save_replays,
        ray=ray,
    )
    emit(as_json, played.to_json(), str(played))


def players(
    run: Annotated[Path | None, typer.Argument(help="List this run's agents too.")] = None,
    as_json: AsJson = False,
) -> None:
    """List who can play, by the names that `match` takes."""
    listed = alphastar.list_players(run)
    table = Table(Column("name", overflow="fold"), "race", "kind", box=None)
    for player in listed:
        table.add_row(*player.values())
    emit(as_json, listed, table)
