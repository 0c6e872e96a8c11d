"""`bench`."""

from typing import Annotated

import typer

from alphastar.cli.output import AsJson, emit


def bench(
    games: Annotated[int, typer.Option(min=1, max=100_000, help="Games to time.")] = 256,
    map_name: Annotated[str, typer.Option("--map", help="small, medium, large, or a size.")] = "small",
    as_json: AsJson = False,
) -> None:
    """Measure speed on one core: whole bot games with observations, and reading the real game's."""
    from alphastar.sc2.benchmark import observation_ms
    from alphastar.training.benchmarks import sim_game_loops_per_s

    rate, reading_ms = sim_game_loops_per_s(map_name, games), observation_ms()
    emit(
        as_json,
        {"sim_game_loops_per_s": rate, "sc2_observation_ms": reading_ms},
        f"sim: {rate:,.0f} game loops/s over {games} games on {map_name} maps",
        f"sc2: {reading_ms:.2f} ms to turn a 300-unit observation into arrays",
    )
