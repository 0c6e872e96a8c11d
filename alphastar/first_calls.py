"""The least work that calls each part's kernels. `compiling` runs each function in a process of its own."""

import sys

import numpy as np

from alphastar.bots.catalogue import BOTS
from alphastar.game.action import COMMAND
from alphastar.game.commands import to_commands
from alphastar.game.controller import SEAT
from alphastar.game.engine import GameSetup
from alphastar.game.observation import OBSERVATION
from alphastar.game.statistic import note_progress
from alphastar.model.config import ModelConfig
from alphastar.model.features import featurise
from alphastar.sim.engine import Sim

_ONE_SIDE = np.zeros(1, np.int64)


def _empty_side() -> tuple[np.ndarray, np.ndarray]:
    observations = np.zeros(1, OBSERVATION)
    observations["map"]["width"] = observations["map"]["height"] = 1
    return observations, np.zeros(1, SEAT)


def _decide(bot: str) -> np.ndarray:
    controller = BOTS[bot].script.controller(1, Sim.supported, np.random.default_rng(0))
    return controller.decide(*_empty_side(), _ONE_SIDE).actions


def run_engine() -> None:
    sim = Sim(1)
    sim.start(0, GameSetup(0, "small", 1), record=True)
    sim.run()
    sim.issue(_ONE_SIDE, np.zeros(1, COMMAND))


def run_benchmark_bot() -> None:
    _decide("protoss-hard")


def run_teacher() -> None:
    observations, seats = _empty_side()
    to_commands(observations, _ONE_SIDE, _decide("protoss-random"))
    note_progress(observations, _ONE_SIDE, seats)


def run_features() -> None:
    featurise(*_empty_side(), _ONE_SIDE, Sim.supported, ModelConfig())


if __name__ == "__main__":
    globals()[sys.argv[1]]()
