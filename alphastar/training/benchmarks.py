"""Speed on one core."""

import time

import numpy as np

from alphastar.training.fixtures import Conditions, series
from alphastar.training.matches import Job, play_job, split_evenly
from alphastar.training.players import TEACHER
from alphastar.training.venue import Venue

_GAMES_AT_ONCE = 64


def sim_game_loops_per_s(map_name: str, games: int, seed: int = 0) -> float:
    """Whole teacher games: map generation, the engine, both sides' observations and the bots' decisions."""
    venue = Venue()
    conditions = Conditions.for_players([TEACHER], venue, map_name)
    fixtures = series(TEACHER, TEACHER, games, conditions, np.random.default_rng(seed))
    play_job(Job(fixtures[:1], venue))  # Compiles or loads the kernels.
    began = time.process_time()
    jobs = (Job(part, venue) for part in split_evenly(fixtures, _GAMES_AT_ONCE))
    return sum(result.length for job in jobs for result in play_job(job).results) / (
        time.process_time() - began
    )
