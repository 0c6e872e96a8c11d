"""`serve`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from alphastar.cli.output import AsJson, emit


def serve(
    install: Annotated[
        Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier install.")
    ],
    as_json: AsJson = False,
) -> None:
    """Write an SC2PATH whose game binary is the built-in engine, for pysc2, python-sc2 and --engine sc2."""
    from alphastar.sc2.install import Install
    from alphastar.server.install import write_install

    folder = install.resolve()
    maps = write_install(folder)
    emit(
        as_json,
        {"path": str(folder), "maps": maps, "rules_hash": Install(folder).rules_hash},
        f"Maps: {', '.join(maps)}",
        f"To play on it: export SC2PATH={shlex.quote(str(folder))}",
    )
