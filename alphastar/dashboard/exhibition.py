"""A game between two of a run's agents, played so that it can be watched. The run keeps no trace of it."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from alphastar.training.games.fixtures import Conditions, series
from alphastar.training.games.matches import Job, play_job
from alphastar.training.games.players import agent_player
from alphastar.training.games.venue import Venue
from alphastar.training.run.run_folder import RunFolder
from replays.format import SUFFIX, Replay, read_replay


def play_exhibition(run: RunFolder, first: str, second: str, number: int) -> Replay:
    """On `sim`, the same number gives the same game for as long as the two agents' weights stay."""
    torch.set_num_threads(1)  # The run may be training on the other cores.
    config = run.manifest().config
    one, other = (agent_player(name, run.existing_agent(name)) for name in (first, second))
    venue = Venue.named(config.engine, config.sc2)
    (fixture,) = series(
        one, other, 1, Conditions.for_players([one, other], venue), np.random.default_rng(number)
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"game{SUFFIX}")
        play_job(Job([replace(fixture, replay_path=path)], venue))
        return read_replay(path)
