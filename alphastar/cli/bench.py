"""`bench`."""

from typing import Annotated

import typer
from rich.table import Column, Table

from alphastar.bench.rows import ROWS, choose, measure
from alphastar.cli.output import AsJson, emit


def bench(
    rows: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(ROWS)}.", show_default="all")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the speed of the engine, the network and training. All rows take a few minutes."""
    chosen = choose(rows or ())

    from alphastar.training.games.warm_up import compile_once
    from alphastar.training.run.progress import Reporter

    reporter, figures = Reporter(), dict[str, float]()
    compile_once(reporter)
    for name in chosen:
        reporter.say(f"Measuring {ROWS[name].work}.")
        figures |= measure(name)
    table = Table("", Column(justify="right"), box=None, show_header=False)
    for key, figure in figures.items():
        table.add_row(key, f"{figure:,.0f}" if figure >= 100 else f"{figure:#.3g}")
    emit(as_json, figures, table)
