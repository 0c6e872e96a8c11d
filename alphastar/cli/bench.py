"""`bench`."""

from typing import Annotated

import typer

from alphastar.cli.output import AsJson, emit


def bench(
    games: Annotated[int, typer.Option(min=1, max=100_000, help="Games to time.")] = 256,
    map_name: Annotated[str, typer.Option("--map", help="small, medium, large, or a size.")] = "small",
    as_json: AsJson = False,
) -> None:
    """Measure the built-in engine on one core, over whole bot games with observations."""
    from alphastar.training.benchmarks import sim_game_loops_per_s

    rate = sim_game_loops_per_s(map_name, games)
    emit(
        as_json,
        {"sim_game_loops_per_s": rate},
        f"sim: {rate:,.0f} game loops/s over {games} games on {map_name} maps",
    )
