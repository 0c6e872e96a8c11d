from collections import Counter

import numpy as np
import pytest

from alphastar.bots.styles import RACE_STYLES, STYLES
from alphastar.game.statistic import Statistic
from alphastar.training.learners.sparring import Sparring
from league.results import GameResult
from league.settings import LeagueSettings
from tests.training.tiny import ALONE, ask, measurements, results, training

RULES = LeagueSettings(snapshot_steps=1, forced_snapshot_steps=1)


def test_games_go_to_the_z_that_the_learner_has_yet_to_beat():
    beaten, even, hopeless = STYLES["greedy"], STYLES["rush"], RACE_STYLES["Zerg"]["rush"]
    scores = {beaten.statistic: 1, even.statistic: 0.5, hopeless.statistic: 0}
    sparring, rng = Sparring(list(scores), ["Protoss", "Zerg"], RULES), np.random.default_rng(0)
    for booking in sparring.book("main", 300, rng):
        assert sparring.note(GameResult("main", booking.opponent, scores[booking.member.goal], 0, 1))
    booked = Counter((booking.race, booking.member.goal) for booking in sparring.book("main", 2000, rng))
    assert booked["Protoss", beaten.statistic] < 50
    assert booked["Protoss", even.statistic] == pytest.approx(booked["Zerg", hopeless.statistic], rel=0.15)
    assert not sparring.note(GameResult("main", "imitation", 1, 0, 1))


def test_a_run_with_no_z_has_nobody_to_spar_with():
    assert not Sparring([Statistic()], ["Protoss"], RULES)


def test_sparring_trains_the_main_agent_and_stays_out_of_the_leagues_results(tmp_path):
    ask(*training(tmp_path, ALONE, "league.sparring_share=1"))
    assert all(result.evaluation for result in results(tmp_path))
    assert any("games/sparring_win_rate" in entry.values for entry in measurements(tmp_path, "main"))
