"""A short run of the laptop preset on two cores, timed by the clock through its own progress reports."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rich.console import Console

from alphastar.training.pipeline import run_training
from alphastar.training.run.config_files import load_config
from alphastar.training.run.progress import Advance, Reporter

_CORES = 2
_IMITATION, _LEAGUE = "Imitation", "League"
_SETTLING_S = {_IMITATION: 3, _LEAGUE: 10}
# Most of the league's first games end in this time, so that every stage of play counts.
_LAST_STAGE_S = {_IMITATION: 20, _LEAGUE: 65}

# These shorten the stages and change no batch. Imitation is long enough for the league's players to build
# and fight, and the policy is not frozen at first.
_SHORTER = (
    f"workers.count={_CORES}",
    "teachers.games=100",
    "imitation.frames=200_000",
    "imitation.evaluations=1",
    "evaluation.series_games=2",
    "rl.critic_warm_up_frames=0",
    "league.frames_of=all",
)


class _Enough(Exception):
    pass


class _Stopwatch(Reporter):
    """Gives each stage's frames a second after it has settled, and stops the run in its last stage."""

    def __init__(self, last_stage: str) -> None:
        super().__init__()
        self.console, self._last_stage = Console(quiet=True), last_stage
        self.rates: dict[str, float] = {}

    @contextmanager
    def task(self, title: str, total: int, done: int = 0) -> Iterator[Advance]:
        began, marks = time.monotonic(), dict[int, float]()

        def advance(completed: int, remark: str) -> None:
            nonlocal done
            elapsed_s, is_news, done = time.monotonic() - began, completed > done, completed
            if not is_news or elapsed_s < _SETTLING_S.get(title, 0):
                return
            marks[completed], first = elapsed_s, next(iter(marks), completed)
            if completed > first:
                self.rates[title] = (completed - first) / (elapsed_s - marks[first])
                if title == self._last_stage and elapsed_s > _LAST_STAGE_S[title]:
                    raise _Enough

        yield advance
        if title == self._last_stage:
            raise _Enough


def _rates(last_stage: str) -> dict[str, float]:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:_CORES])
    stopwatch = _Stopwatch(last_stage)
    with tempfile.TemporaryDirectory(prefix="alphastar-bench-") as folder, suppress(_Enough):
        run_training(load_config("laptop", _SHORTER), Path(folder, "run"), None, stopwatch)
    return stopwatch.rates


def measure_imitation() -> dict[str, float]:
    return {"imitation_frames_per_s": _rates(_IMITATION)[_IMITATION]}


def measure_both() -> dict[str, float]:
    rates = _rates(_LEAGUE)
    return {"imitation_frames_per_s": rates[_IMITATION], "league_frames_per_s": rates[_LEAGUE]}
