"""`replays info` and `replays decode`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from alphastar.cli.output import AsJson, emit
from alphastar.errors import UsageError
from replays.errors import ReplayError

if TYPE_CHECKING:
    from replays.summary import ReplaySummary

app = typer.Typer(help="Read replays, ours or the real game's.", no_args_is_help=True)


def _clock(loop: int) -> str:
    from alphastar.game.rules import LOOPS_PER_SECOND

    minutes, seconds = divmod(int(loop / LOOPS_PER_SECOND), 60)
    return f"{minutes}:{seconds:02d}"


def _describe(path: Path, summary: "ReplaySummary") -> str:
    lines = [str(path), f"  {summary.map}, {_clock(summary.game_loops)}, {summary.version}"]
    for number, player in enumerate(summary.players, 1):
        lines.append(f"  {player.name or f'Player {number}'}: {player.race}, {player.result or 'no result'}")
        if player.build_order:
            lines.append(
                "    " + ", ".join(f"{_clock(step.loop)} {step.name}" for step in player.build_order)
            )
    return "\n".join(lines + [f"  {lack}" for lack in summary.lacks])


def _expand(paths: list[Path]) -> list[Path]:
    from replays import format as ours
    from replays import sc2replay
    from replays.info import find_replays

    files = []
    for path in paths:
        found = (
            find_replays(path, ours.SUFFIX) + find_replays(path, sc2replay.SUFFIX)
            if path.is_dir()
            else [path]
        )
        if not found:
            raise UsageError(f"{path} holds no {ours.SUFFIX} or {sc2replay.SUFFIX} files.")
        files += found
    return files


@app.command()
def info(
    files: Annotated[list[Path], typer.Argument(help="Replays, or folders of them.")], as_json: AsJson = False
) -> None:
    """Print each replay's version, map, players and build orders. No engine is needed."""
    from replays.info import summarise

    entries, texts = [], []
    for path in _expand(files):
        try:
            summary = summarise(path)
        except ReplayError as error:
            print(f"Error: {error}", file=sys.stderr)
            entries.append({"file": str(path), "error": str(error)})
        else:
            entries.append({"file": str(path), **asdict(summary)})
            texts.append(_describe(path, summary))
    emit(as_json, entries, *texts)
    raise typer.Exit(len(texts) < len(entries))


@app.command()
def decode(
    folder: Annotated[Path, typer.Argument(help="A folder of our replays.")],
    out: Annotated[Path, typer.Option(help="The dataset's folder.")],
    as_json: AsJson = False,
) -> None:
    """Turn our replays into imitation data: exact observations and actions."""
    from alphastar.training.decoding import decode_folder

    report = decode_folder(folder, out)
    for reason in report.skipped:
        print(f"Skipped: {reason}", file=sys.stderr)
    if not report.games:
        raise UsageError(f"No replay in {folder} could be decoded.")
    emit(as_json, asdict(report), f"{report.games} games, {report.frames:,} frames, are in {out}.")
