"""`doctor`."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table

from alphastar.cli.output import AsJson, emit

if TYPE_CHECKING:
    from alphastar.sc2.doctor import Finding


def _torch() -> "Finding":
    import torch

    from alphastar.sc2.doctor import Finding

    if torch.cuda.is_available():
        devices = ", ".join(map(torch.cuda.get_device_name, range(torch.cuda.device_count())))
        return Finding("torch", "ok", f"{torch.__version__} with CUDA {torch.version.cuda} on {devices}")
    reason = "it finds no GPU or driver" if torch.version.cuda else "this build has no CUDA; see pytorch.org"
    return Finding("torch", "note", f"{torch.__version__} on the CPU alone: {reason}")


def _kernel_cache() -> "Finding":
    from alphastar.game.kernel_cache import cache_root
    from alphastar.sc2.doctor import Finding

    folder = cache_root()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        advice = "Set XDG_CACHE_HOME to a folder that you can write."
        return Finding("kernel cache", "note", f"{folder}: {error.strerror}. {advice}")
    return Finding("kernel cache", "ok", str(folder))


def doctor(
    install: Annotated[Path | None, typer.Option(help="The game's folder, in place of SC2PATH.")] = None,
    map_name: Annotated[str | None, typer.Option("--map", help="Play the short game on this map.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check this machine and its StarCraft II, and play a short game. Exits with 1 if that cannot be done."""
    from alphastar.sc2.doctor import examine

    findings = [_torch(), _kernel_cache(), *examine(install, map_name)]
    is_ready = all(finding.status != "problem" for finding in findings)
    table = Table("check", "status", Column("detail", overflow="fold"), box=None)
    for finding in findings:
        table.add_row(finding.name, finding.status, finding.detail)
    verdict = (
        "Ready for --engine sc2." if is_ready else "Not ready for --engine sc2. --engine sim needs no game."
    )
    emit(as_json, {"ready": is_ready, "checks": list(map(asdict, findings))}, table, verdict)
    if not is_ready:
        raise typer.Exit(1)
