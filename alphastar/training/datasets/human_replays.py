"""Imitation data from `.SC2Replay` files, each played on its own build. A dataset file holds one side."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from alphastar.errors import UsageError, suggest
from alphastar.game.commands import to_actions
from alphastar.game.controller import SEAT
from alphastar.game.observation import OBSERVATION
from alphastar.game.statistic import note_progress
from alphastar.game.vocabulary import NO_OP, RACES
from alphastar.learning.dataset import SUFFIX, Demonstration, DemonstrationWriter
from alphastar.runtime import usable_cores
from alphastar.sc2.install import Install
from alphastar.sc2.process import (
    DEADLINE_S,
    EngineFault,
    GameProcess,
    Refusal,
    known_data_version,
    load_pysc2,
)
from alphastar.sc2.replay_commands import plan_steps
from alphastar.sc2.replay_engines import LaunchFault, ReplayEngines, Version
from alphastar.sc2.replay_viewing import Viewing
from alphastar.training.datasets.decoding import UNREADABLE, DecodingReport, Kept, Skipped, place_under
from alphastar.training.run.progress import Reporter
from replays import sc2replay
from replays.errors import ReplayError
from replays.info import find_replays, summarise
from replays.summary import SCORES, PlayerSummary, ReplaySummary, score_of

Value = TypeVar("Value")

NO_BUILD = "no installed build can play it"
FEWEST_LOOPS = 1000


@dataclass(frozen=True)
class SideFilter:
    race: str | None = None
    min_mmr: int = 0
    result: str | None = None

    @classmethod
    def parse(cls, race: str | None, min_mmr: int, result: str | None) -> "SideFilter":
        """Names may be in any letter case."""
        for kind, name, choices in (("race", race, RACES[1:]), ("result", result, tuple(SCORES))):
            if name is not None and name.title() not in choices:
                raise UsageError(f"There is no {kind} {name!r}.{suggest(name, choices)}")
        return cls(race and race.title(), min_mmr, result and result.title())

    def choose(self, players: Sequence[PlayerSummary]) -> tuple[list[int], str]:
        """The sides that pass; or none, and the test that left none."""
        tests: dict[str, Callable[[PlayerSummary], bool]] = {
            f"no {self.race} player": lambda player: self.race in (None, player.race),
            "no result": lambda player: player.result in SCORES,
            f"no side with the result {self.result}": lambda player: self.result in (None, player.result),
            f"no side with an MMR of {self.min_mmr} or more": (
                lambda player: max(player.mmr or 0, 0) >= self.min_mmr
            ),
        }
        sides = list(range(len(players)))
        for reason, passes in tests.items():
            if not (sides := [side for side in sides if passes(players[side])]):
                return [], reason
        return sides, ""


@dataclass(frozen=True, order=True)
class _Job:
    version: Version
    replay: Path
    side: int
    score: float
    destination: Path


def why_unplayable(summary: ReplaySummary, install: Install | UsageError) -> str:
    if isinstance(install, UsageError):
        return str(install)
    # A served install saves our own format under the real game's suffix, and plays nothing else.
    if summary.base_build is None:
        return "" if install.is_served else "It is from the served engine, and SC2PATH is the real game."
    if install.is_served:
        return f"It needs build {summary.base_build} of the real game, and SC2PATH is the served engine."
    if summary.base_build in install.builds:
        return ""
    return f"It needs build {summary.base_build}, and the install has {', '.join(map(str, install.builds))}."


def build_for(summary: ReplaySummary) -> Version:
    if summary.base_build is None:
        return Version()
    return Version(summary.base_build, summary.data_version or known_data_version(summary.version))


def _survey(
    replay: Path, stem: Path, wanted: SideFilter, install: Install | UsageError
) -> Iterator[_Job | Kept | Skipped]:
    """What is to become of a replay's sides, as far as can be told with no engine."""
    try:
        summary = summarise(replay)
    except ReplayError as error:
        yield Skipped(replay, UNREADABLE, str(error))
        return
    sides, reason = wanted.choose(summary.players)
    if len(summary.players) != 2:
        sides, reason = [], "not a 1v1"
    elif summary.game_loops < FEWEST_LOOPS:
        sides, reason = [], "too short"
    if not sides:
        yield Skipped(replay, reason)
    for side in sides:
        destination = stem.with_suffix(f".player{side + 1}{SUFFIX}")
        if destination.is_file():
            yield Kept(replay, destination, 0)
        elif obstacle := why_unplayable(summary, install):
            yield Skipped(replay, NO_BUILD, f"{replay}: {obstacle}")
        else:
            yield _Job(build_for(summary), replay, side, score_of(summary.players[side].result), destination)


def _demonstration(job: _Job, install: Install, process: GameProcess) -> Demonstration | None:
    """None for a side that gave no orders, such as Blizzard's AI."""
    viewing = Viewing(process, install, job.replay.read_bytes(), job.side + 1)
    actions, end_loop, ids = viewing.collect_actions()
    loops, commands = plan_steps(actions, end_loop, ids)
    if not commands["count"].any():
        return None
    observations, seats, sides = np.zeros(2, OBSERVATION), np.zeros(2, SEAT), np.array([job.side])
    # One more look, at the very end, completes z.
    for index in viewing.observe_at(np.append(loops, end_loop - 1), ids, observations[job.side]):
        note_progress(observations, sides, seats)
        if index == 0:
            writer = DemonstrationWriter(len(loops), observations["map"])
        if index == len(loops):
            break
        if viewing.is_over:  # This step is the last, and whatever came next was no part of the game.
            loops, commands = loops[: index + 1], commands[: index + 1]
            writer.steps, writer.actions = writer.steps[: index + 1], writer.actions[: index + 1]
        command = commands[index : index + 1]
        command["target_tag"] = viewing.current_tag(int(command["target_tag"][0]), observations[job.side])
        writer.add(index, observations, job.side)
        writer.actions[index : index + 1] = to_actions(observations, sides, command)
    writer.actions["delay"] = np.diff(loops, append=end_loop)
    # A command that points at units out of view has become a no-op, which the player did not choose.
    writer.steps["strayed"] = (commands["function"] != NO_OP) & (writer.actions["function"] == NO_OP)
    scores = np.array([job.score, 1 - job.score])
    return writer.finish(seats["progress"]["statistic"].copy(), scores[::-1] if job.side else scores)


def _decode(engines: ReplayEngines, install: Install, job: _Job) -> Kept | Skipped:
    try:
        game = engines.run(job.version, partial(_demonstration, job, install))
    except LaunchFault as fault:
        return Skipped(job.replay, "its build does not launch", f"{job.replay}: {fault}")
    except (Refusal, UsageError) as refusal:
        return Skipped(job.replay, "the engine cannot decode it", f"{job.replay}: {refusal}")
    except EngineFault as fault:
        return Skipped(job.replay, "the engine hangs or crashes on it", f"{job.replay}: {fault}")
    if game is None:
        return Skipped(job.replay, "the player gave no orders")
    rules_hash = (
        f"{job.version.build}-{job.version.data_version}" if job.version.build else install.rules_hash
    )
    game.save(job.destination, "sc2", rules_hash)
    return Kept(job.replay, job.destination, len(game.steps))


def _gather(
    values: Iterable[Value], total: int, reporter: Reporter | None, title: str, noun: str
) -> list[Value]:
    """As a list, with progress shown."""
    if reporter is None:
        return list(values)
    gathered = []
    with reporter.task(title, total) as advance:
        for value in values:
            gathered.append(value)
            advance(len(gathered), f"{len(gathered)} of {total} {noun}")
    return gathered


def _decode_all(
    jobs: Sequence[_Job], install: Install, workers: int, deadline_s: float, reporter: Reporter | None
) -> list[Kept | Skipped]:
    load_pysc2()  # Once, before the threads would race to.
    engines = ReplayEngines(install, deadline_s)
    with ExitStack() as cleanup:
        cleanup.callback(engines.close)
        threads = ThreadPoolExecutor(workers or usable_cores())
        cleanup.callback(threads.shutdown, cancel_futures=True)
        cleanup.callback(engines.stop)
        outcomes = threads.map(partial(_decode, engines, install), jobs)
        return _gather(outcomes, len(jobs), reporter, "Decoding", "sides")


def _find_install() -> Install | UsageError:
    try:
        return Install.find()
    except UsageError as absence:
        return absence


def decode_real_replays(
    paths: Sequence[Path],
    folder: Path,
    out: Path,
    wanted: SideFilter,
    install: Install | None = None,
    workers: int = 0,
    deadline_s: float = DEADLINE_S,
    reporter: Reporter | None = None,
) -> DecodingReport:
    """Decode replays under `folder` to the same places under `out`. Files already there are kept."""
    found = install or _find_install()
    surveys = (list(_survey(path, out / place_under(folder, path), wanted, found)) for path in paths)
    fates = [fate for some in _gather(surveys, len(paths), reporter, "Reading", "files") for fate in some]
    outcomes = [fate for fate in fates if not isinstance(fate, _Job)]
    jobs = sorted(fate for fate in fates if isinstance(fate, _Job))
    if jobs and isinstance(found, Install):
        outcomes += _decode_all(jobs, found, workers, deadline_s, reporter)
    return DecodingReport.of(outcomes)


def decode_human_replays(
    folder: Path,
    out: Path,
    race: str | None = None,
    min_mmr: int = 0,
    result: str | None = None,
    install: Install | None = None,
    workers: int = 0,
    deadline_s: float = DEADLINE_S,
    reporter: Reporter | None = None,
) -> DecodingReport:
    """Every `.SC2Replay` under `folder`. It is no error to keep none: their build orders may still serve."""
    paths, wanted = find_replays(folder, sc2replay.SUFFIX), SideFilter.parse(race, min_mmr, result)
    return decode_real_replays(paths, folder, out, wanted, install, workers, deadline_s, reporter)
