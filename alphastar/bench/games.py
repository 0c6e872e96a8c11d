"""The engine on whole games: map generation, both sides' observations and the bots' decisions included."""

from dataclasses import replace
from itertools import product

import numpy as np

from alphastar.bench.timing import rate
from alphastar.game.vocabulary import RACES
from alphastar.training.games.fixtures import Conditions, series
from alphastar.training.games.matches import Job, play_job
from alphastar.training.games.players import teacher_of
from alphastar.training.games.venue import Venue
from alphastar.training.run.config import GameConfig

MAPS = ("small", "72x64", "72x72", "medium")
_GAME = GameConfig(maps=MAPS, minutes=15)
_GAMES_A_MATCHUP = 14


def measure() -> dict[str, float]:
    venue, rng = Venue(), np.random.default_rng(0)
    teachers = [teacher_of(race) for race in RACES[1:]]
    conditions = replace(
        Conditions.for_players(teachers, venue), maps=MAPS, time_limit_loops=_GAME.time_limit_loops
    )
    fixtures = [
        fixture
        for first, second in product(teachers, teachers)
        for fixture in series(first, second, _GAMES_A_MATCHUP, conditions, rng)
    ]

    def play(count: int) -> int:
        return sum(result.length for result in play_job(Job(fixtures[:count], venue)).results)

    play(1)  # Loads the kernels.
    return {"sim_game_loops_per_s": rate(lambda: play(len(fixtures)))}
