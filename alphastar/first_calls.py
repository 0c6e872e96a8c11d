"""The least work that calls each part's kernels. `compiling` runs each function in a process of its own."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from alphastar.bots.catalogue import BOTS
from alphastar.game.action import ACTION, COMMAND
from alphastar.game.commands import to_commands
from alphastar.game.controller import SEAT
from alphastar.game.engine import GameSetup
from alphastar.game.observation import OBSERVATION
from alphastar.game.statistic import Statistic, note_progress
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
    from alphastar.model.candidates import Candidates

    features = featurise(*_empty_side(), _ONE_SIDE, Sim.supported, ModelConfig())
    Candidates.find(features, _ONE_SIDE, np.zeros(1, ACTION), False, False)


def run_dataset() -> None:
    from alphastar.learning.dataset import Demonstration
    from alphastar.learning.pseudo_rewards import distances_to_goal
    from alphastar.training.datasets.decoding import decode_replay
    from alphastar.training.games.fixtures import Fixture, Side
    from alphastar.training.games.matches import Job, play_job
    from alphastar.training.games.venue import Venue

    side = Side("teacher", BOTS["protoss-teacher"], Statistic())
    with tempfile.TemporaryDirectory() as folder:
        replay, data = Path(folder, "replay"), Path(folder, "data")
        play_job(Job([Fixture(GameSetup(0, "small", 64), (side, side), replay_path=replay)], Venue()))
        decode_replay(replay, data)
        Demonstration.load(data).restore(_ONE_SIDE, np.zeros(1, OBSERVATION))
    distances_to_goal(np.zeros(1, SEAT), _ONE_SIDE)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
