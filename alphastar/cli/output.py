"""Standard output: the result, as text or as JSON."""

import json
from typing import Annotated, Any

import typer
from rich.console import Console, RenderableType

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else on standard output.")]


def emit(as_json: bool, data: Any, *renderables: RenderableType) -> None:
    if as_json:
        print(json.dumps(data, allow_nan=False))
        return
    console = Console(markup=False, highlight=False, emoji=False)
    for renderable in renderables:
        console.print(renderable, soft_wrap=isinstance(renderable, str))
