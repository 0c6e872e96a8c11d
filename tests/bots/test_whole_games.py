from itertools import combinations_with_replacement

import numpy as np
import pytest

from alphastar.game.rules import MAX_SUPPLY
from tests.bots.games import RACES, library, play_bots

MATCHUPS = [(f"{one}-teacher", f"{other}-teacher") for one, other in combinations_with_replacement(RACES, 2)]


@pytest.mark.parametrize(("games", "most_draws"), [(4, 0.2), pytest.param(100, 0.1, marks=pytest.mark.slow)])
def test_games_end_in_all_six_matchups(games, most_draws):
    played = play_bots([pair for pair in MATCHUPS for _ in range(games)])
    draws = np.reshape([game.score == 0.5 for game in played], (len(MATCHUPS), games))
    assert draws.mean() < most_draws and not draws.all(1).any()


def test_a_game_on_a_map_of_ladder_size_reaches_full_supply_and_ends():
    games = play_bots([("zerg-greedy", "protoss-greedy")] * 4, map_name="176x176", minutes=30)
    assert any(game.score != 0.5 and game.peak_supply == MAX_SUPPLY for game in games)


@pytest.mark.slow
def test_neither_start_is_favoured():
    bots = [(f"{race}-teacher", goal) for race in RACES for goal in np.resize(library(race), 750)]
    decisive = [game for game in play_bots([(bot, bot) for bot in bots]) if game.score != 0.5]
    assert len(decisive) >= 2000
    assert 0.45 < np.mean([game.score != game.start for game in decisive]) < 0.55


@pytest.mark.slow
def test_games_end_on_every_recorded_ladder_map(shared_data):
    paths = sorted((shared_data / "protocol" / "maps").glob("*.game_info.pb.gz"))
    pairs = [*MATCHUPS, *((f"{race}-hard", f"{race}-teacher") for race in RACES)]
    draws = [[game.score == 0.5 for game in play_bots(pairs, 0, str(path), 30)] for path in paths]
    assert len(paths) == 8 and np.mean(draws) < 0.1 and np.mean(draws, 1).max() < 0.3
