"""`replays info` and `replays decode`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from alphastar.cli.output import AsJson, emit
from alphastar.errors import UsageError
from replays.errors import ReplayError

if TYPE_CHECKING:
    from alphastar.training.decoding import DecodingReport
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


def _report_json(report: "DecodingReport") -> dict[str, Any]:
    return {
        "games": report.games,
        "files": len(report.paths),
        "new_frames": report.new_frames,
        "skipped": report.skipped,
        "skipped_files": [
            {"file": str(one.replay), "reason": one.reason, "detail": one.detail}
            for one in report.passed_over
        ],
    }


def _report_text(report: "DecodingReport", out: Path) -> list[str]:
    lines = [f"Kept {report.games} games, as {len(report.paths)} files in {out}."]
    if report.kept:
        lines.append(f"Decoded {report.new_frames:,} new frames.")
    examples = {one.reason: one for one in reversed(report.passed_over)}
    for reason, count in report.skipped.items():
        lines.append(f"Skipped {count}: {reason}. {examples[reason].detail or examples[reason].replay}")
    return lines


@app.command()
def decode(
    folder: Annotated[Path, typer.Argument(help="A folder of replays, ours or .SC2Replay files.")],
    out: Annotated[Path, typer.Option(help="The dataset's folder. Run again to resume.")],
    race: Annotated[str | None, typer.Option(help="Of a .SC2Replay, keep only sides of this race.")] = None,
    min_mmr: Annotated[int, typer.Option(min=0, help="Keep only sides known to be rated this high.")] = 0,
    result: Annotated[
        str | None, typer.Option(help="Keep only sides with this result: win, loss, tie.")
    ] = None,
    workers: Annotated[int, typer.Option(min=0, help="Engines at once. 0 is one for each core.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Turn replays into imitation data. A .SC2Replay needs the build of the game that it was played on."""
    from alphastar.training.decoding import decode_own_replays
    from alphastar.training.human_replays import SideFilter, decode_real_replays
    from alphastar.training.progress import Reporter
    from replays import sc2replay

    wanted, paths = SideFilter.parse(race, min_mmr, result), _expand([folder])
    if not folder.exists():
        raise UsageError(f"{folder} does not exist. Give a folder of replays, or one replay.")
    real = [path for path in paths if path.suffix.lower() == sc2replay.SUFFIX.lower()]
    report = decode_own_replays(sorted(set(paths) - set(real)), folder, out, workers)
    report += decode_real_replays(real, folder, out, wanted, workers=workers, reporter=Reporter())
    emit(as_json, _report_json(report), *_report_text(report, out))
    if not report.kept:
        raise UsageError(
            f"No replay in {folder} could be decoded. With no engine, `alphastar train --replays` can still "
            "take the build orders of .SC2Replay files."
        )
