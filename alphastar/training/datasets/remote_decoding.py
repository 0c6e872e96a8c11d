"""Decoding `.SC2Replay` files on a cluster: each worker gets a few as bytes, and uses its node's install."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from alphastar.learning.dataset import SUFFIX
from alphastar.training.datasets.decoding import UNREADABLE, DecodingReport, Kept, Skipped, place_under
from alphastar.training.datasets.human_replays import SideFilter, decode_real_replays
from alphastar.training.run.progress import Reporter
from alphastar.training.workers.courier import parcelled
from alphastar.training.workers.crew import Crew
from replays.errors import ReplayError
from replays.files import MIB, read_file

_REPLAYS_PER_JOB = 16  # Each job launches the game anew.
_LARGEST_REPLAY_BYTES = 64 * MIB


@dataclass(frozen=True)
class _Job:
    replays: dict[Path, bytes]
    done: list[Path]
    """Dataset files that the run has already."""
    wanted: SideFilter


def _decode(job: _Job, out: Path) -> DecodingReport:
    """The report's paths are relative."""
    with tempfile.TemporaryDirectory(prefix="alphastar-") as name:
        folder = Path(name)
        files = {folder / place: content for place, content in job.replays.items()}
        for path, content in (files | {out / place: b"" for place in job.done}).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        report = decode_real_replays(list(files), folder, out, job.wanted, workers=1)
    for place in job.done:
        (out / place).unlink()
    return DecodingReport(
        tuple(
            Kept(one.replay.relative_to(folder), one.path.relative_to(out), one.new_frames)
            for one in report.kept
        ),
        tuple(
            Skipped(one.replay.relative_to(folder), one.reason, one.detail.replace(f"{folder}/", ""))
            for one in report.passed_over
        ),
    )


def decode_on_crew(
    crew: Crew, paths: Sequence[Path], folder: Path, out: Path, wanted: SideFilter, reporter: Reporter
) -> DecodingReport:
    """As `decode_real_replays`."""
    sources = {place_under(folder, path): path for path in paths}
    outcomes: list[Kept | Skipped] = []

    def job(places: list[Path]) -> _Job:
        replays = {}
        for place in places:
            try:
                replays[place] = read_file(sources[place], _LARGEST_REPLAY_BYTES)
            except ReplayError as error:
                outcomes.append(Skipped(sources[place], UNREADABLE, str(error)))
        sides = (place.with_suffix(f".player{number}{SUFFIX}") for place in replays for number in (1, 2))
        return _Job(replays, [side for side in sides if (out / side).is_file()], wanted)

    places = list(sources)
    size = max(min(_REPLAYS_PER_JOB, len(places) // len(crew.workers)), 1)
    jobs = (job(places[first : first + size]) for first in range(0, len(places), size))
    with reporter.task("Decoding", len(places)) as advance:
        for number, parcel in enumerate(crew.map(partial(parcelled, _decode), jobs), 1):
            report = parcel.unpack(out)
            outcomes += [replace(one, replay=sources[one.replay], path=out / one.path) for one in report.kept]
            outcomes += [replace(one, replay=sources[one.replay]) for one in report.passed_over]
            advance(done := min(number * size, len(places)), f"{done} of {len(places)} replays")
    return DecodingReport.of(outcomes)
