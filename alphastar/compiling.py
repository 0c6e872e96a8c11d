"""Compiling the kernels once, ahead of whatever needs them.

Each worker would otherwise do so for itself, and keep the compiler's memory for the rest of the run.
"""

import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import filelock

from alphastar.game.kernel_cache import cache_folder, cache_root, remove_unused
from alphastar.runtime import usable_cores


@dataclass(frozen=True)
class Part:
    title: str
    package: str
    exercise: str
    """A function of `first_calls`. Calling a kernel once leaves it on disk."""
    plays_a_game: bool = False
    """Then it waits for the other parts."""

    @property
    def receipt(self) -> Path:
        """Written last, so that a compilation that was broken off is taken up again."""
        return cache_folder(Path(__file__).parent / self.package) / "compiled"


ENGINE = Part("the engine", "sim", "run_engine")
BENCHMARK_BOTS = Part("the benchmark bots", "bots/benchmark", "run_benchmark_bot")
TEACHERS = Part("the teachers", "bots", "run_teacher")
FEATURES = Part("the network's features", "model", "run_features")
DATASETS = Part("the datasets", "learning", "run_dataset", plays_a_game=True)


def _compile(part: Part) -> None:
    if part.receipt.exists():  # Another program got the lock first.
        return
    # A child that fails leaves its kernels to be compiled, and its fault to be shown, on first use.
    command = [sys.executable, "-P", "-m", "alphastar.first_calls", part.exercise]
    if subprocess.run(command, stderr=subprocess.DEVNULL).returncode == 0:
        part.receipt.touch()


def compile_ahead(parts: Iterable[Part], say: Callable[[str], None]) -> None:
    """Those not yet on disk, side by side. Other programs that want them wait."""
    missing = [part for part in parts if not part.receipt.exists()]
    if not missing:
        return
    titles = ", ".join(part.title for part in missing)
    say(f"Compiling {titles}. That takes a minute or so, once per install.")
    cache_root().mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(cache_root() / "compiling.lock"), ThreadPoolExecutor(usable_cores()) as threads:
        remove_unused()
        for is_late in (False, True):
            list(threads.map(_compile, [part for part in missing if part.plays_a_game == is_late]))
