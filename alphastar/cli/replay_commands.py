"""`replays info`, `replays decode` and `replays convert`."""

import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from alphastar.cli.output import AsJson, emit
from alphastar.cli.pool import process_pool
from alphastar.errors import UsageError
from replays.errors import ReplayError

if TYPE_CHECKING:
    from alphastar.sc2.install import Install
    from alphastar.sc2.process import GameProcess
    from alphastar.training.datasets.decoding import DecodingReport
    from replays.summary import ReplaySummary

Value = TypeVar("Value")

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


def _expand(paths: list[Path], each: Callable = map) -> list[Path]:
    from replays import format as ours
    from replays import sc2replay
    from replays.info import find_replays

    files = []
    for path in paths:
        found = (
            find_replays(path, ours.SUFFIX) + find_replays(path, sc2replay.SUFFIX, each)
            if path.is_dir()
            else [path]
        )
        if not found:
            raise UsageError(f"{path} holds no {ours.SUFFIX} or {sc2replay.SUFFIX} files.")
        files += found
    return files


def _entry(path: Path) -> tuple[dict[str, Any], str]:
    """As JSON and as text."""
    from replays.info import summarise

    try:
        summary = summarise(path)
    except ReplayError as error:
        return {"file": str(path), "error": str(error)}, ""
    return {"file": str(path), **asdict(summary)}, _describe(path, summary)


@app.command()
def info(
    files: Annotated[list[Path], typer.Argument(help="Replays, or folders of them.")], as_json: AsJson = False
) -> None:
    """Print each replay's version, map, players and build orders. No engine is needed."""
    entries, texts = [], []
    with process_pool(None if any(map(Path.is_dir, files)) else len(files)) as pool:
        for entry, text in pool.map(_entry, _expand(files, pool.map)):
            entries.append(entry)
            if text:
                texts.append(text)
            else:
                print(f"Error: {entry['error']}", file=sys.stderr)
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
    from alphastar.training.datasets.decoding import DecodingReport, decode_own_replays
    from alphastar.training.datasets.human_replays import SideFilter, decode_real_replays
    from alphastar.training.datasets.provenance import claim_places, is_real
    from alphastar.training.run.progress import Reporter

    wanted = SideFilter.parse(race, min_mmr, result)
    if not folder.exists():
        raise UsageError(f"{folder} does not exist. Give a folder of replays, or one replay.")
    if out.is_file():
        raise UsageError(f"{out} is a file. Give --out a folder for the dataset.")
    paths, refused = claim_places(_expand([folder]), folder, out)
    real, own = [path for path in paths if is_real(path)], [path for path in paths if not is_real(path)]
    report = DecodingReport.of(refused) + decode_own_replays(own, folder, out, workers)
    report += decode_real_replays(real, folder, out, wanted, workers=workers, reporter=Reporter())
    emit(as_json, _report_json(report), *_report_text(report, out))
    if not report.kept and paths:
        raise UsageError(
            f"No replay in {folder} could be decoded. With no engine, `alphastar train --replays` can still "
            "take the build orders of .SC2Replay files."
        )
    if not report.kept:
        raise UsageError(f"No replay in {folder} was added to {out}.")


def on_its_build(path: Path, job: Callable[["Install", bytes, "GameProcess"], Value]) -> tuple[Value, str]:
    """Run a job on the build that can play a replay. Gives its result, and that build's rules."""
    from alphastar.sc2.install import Install
    from alphastar.sc2.process import EngineFault
    from alphastar.sc2.replay_engines import ReplayEngines
    from alphastar.training.datasets.human_replays import build_for, why_unplayable
    from replays.info import summarise

    summary, install = summarise(path), Install.find()
    obstacle = why_unplayable(summary, install) if len(summary.players) == 2 else "It is not a 1v1."
    if obstacle:
        raise UsageError(f"{path} cannot be played here. {obstacle}")
    version = build_for(summary)
    try:
        with closing(ReplayEngines(install)) as engines:
            result = engines.run(version, lambda process: job(install, path.read_bytes(), process))
    except EngineFault as fault:
        raise UsageError(f"The game cannot play {path} ({fault}). Try `alphastar doctor`.") from fault
    return result, f"{version.build}-{version.data_version}" if version.build else install.rules_hash


@app.command()
def convert(
    file: Annotated[Path, typer.Argument(help="A .SC2Replay of a 1v1.")],
    out: Annotated[
        Path | None, typer.Option(help="The file to write. By default, a new one beside it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play a .SC2Replay on its build of the game, and save it in our format, which can be watched in full."""
    from alphastar.sc2 import replay_conversion
    from alphastar.training.games.recording import converted_replay
    from alphastar.training.run.progress import Reporter
    from replays.format import SUFFIX, write_replay
    from replays.info import summarise

    summary, destination = summarise(file), out or file.with_suffix(SUFFIX)
    if destination.exists() and (out is None or destination.samefile(file)):
        raise UsageError(f"{destination} exists already. Name another file with --out.")
    Reporter().say(f"Playing {file} twice from each side.")
    conversion, rules_hash = on_its_build(file, replay_conversion.convert)
    write_replay(destination, converted_replay(summary, rules_hash, conversion))
    emit(as_json, {"file": str(destination)}, f"Wrote {destination}")
