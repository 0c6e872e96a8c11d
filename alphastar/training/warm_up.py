"""Compiling the kernels once, ahead of the workers.

Each worker would otherwise do so for itself, and keep the compiler's memory for the rest of the run.
"""

import subprocess
import sys

import filelock
import numpy as np

from alphastar.game.action import COMMAND
from alphastar.game.commands import to_commands
from alphastar.game.controller import SEAT
from alphastar.game.engine import GameSetup
from alphastar.game.jit import cache_root, is_compiled
from alphastar.game.observation import OBSERVATION
from alphastar.sim.engine import Sim
from alphastar.training.progress import Reporter

_ONE_SIDE = np.zeros(1, np.int64)


def _compile_engine() -> None:
    sim = Sim(1)
    sim.start(0, GameSetup(0, "small", 1), record=True)
    sim.run()
    sim.issue(_ONE_SIDE, np.zeros(1, COMMAND))


def _compile_players() -> None:
    from alphastar.bots.catalogue import Script
    from alphastar.model.config import ModelConfig
    from alphastar.model.features import featurise

    observations, seats = np.zeros(1, OBSERVATION), np.zeros(1, SEAT)
    observations["map"]["width"] = observations["map"]["height"] = 1
    teacher = Script(stray_rate=1).controller(1, Sim.supported, np.random.default_rng(0))
    to_commands(observations, _ONE_SIDE, teacher.decide(observations, seats, _ONE_SIDE).actions)
    featurise(observations, seats, _ONE_SIDE, Sim.supported, ModelConfig())


_JOBS = {"sim": _compile_engine, "bots": _compile_players}


def compile_once(reporter: Reporter) -> None:
    cache_root().mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(cache_root() / "compiling.lock"):
        missing = [package for package in _JOBS if not is_compiled(package)]
        if missing:
            reporter.say("Compiling the engine and the bots. That takes under a minute, once per install.")
        # A child that fails leaves its kernels to be compiled, and its fault to be shown, on first use.
        children = [
            subprocess.Popen([sys.executable, "-m", __name__, package], stderr=subprocess.DEVNULL)
            for package in missing
        ]
        for child in children:
            child.wait()


if __name__ == "__main__":
    _JOBS[sys.argv[1]]()
