"""Speed on one core."""

import time
from dataclasses import replace

import numpy as np

from alphastar.training.matches import Conditions, Job, play_job, series, split_evenly
from alphastar.training.players import TEACHER

_GAMES_AT_ONCE = 64


def sim_game_loops_per_s(map_name: str, games: int, seed: int = 0) -> float:
    """Whole teacher games: map generation, the engine, both sides' observations and the bots' decisions."""
    conditions = replace(Conditions.for_players([TEACHER]), maps=(map_name,))
    fixtures = series(TEACHER, TEACHER, games, conditions, np.random.default_rng(seed))
    play_job(Job(fixtures[:1]))  # Compiles or loads the kernels.
    began = time.process_time()
    loops = sum(
        played.outcome.loops
        for part in split_evenly(fixtures, _GAMES_AT_ONCE)
        for played in play_job(Job(part))
    )
    return loops / (time.process_time() - began)
