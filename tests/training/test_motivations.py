"""Motivations change what agents do, in the skirmish. Void Rays beat Zealots, which beat Stalkers."""

import pytest

from alphastar.game.statistic import Statistic
from alphastar.model.agent import Agent
from tests.program import settings
from tests.training.tiny import ALONE, ask

GAMES = 200


@pytest.mark.slow
def test_one_agent_makes_twice_as_many_of_its_unit_and_another_comes_to_beat_its_rival(tmp_path):
    run, rival = tmp_path / "run", tmp_path / "zealots.agent"
    evaluation = "evaluation={games_per_pair=2, focused_games=0, series_games=2, saved_replays=0}"
    arguments = "skirmish", "--out", run, *settings(evaluation, "workers.count=1", "imitation.frames=40000")
    ask("imitate", *arguments)
    zealots = Statistic(("Zealot",), ("Zealot",))
    Agent.load(run / "agents" / "imitation.agent").revised(goals=(zealots,), keeps_goal=True).save(rival)
    learners = "league.learners.main={make='Stalker', count=6}", f"league.learners.hunter.rival='{rival}'"
    ask("train", *arguments, *settings(ALONE, "league.frames=35000", *learners))

    before, maker, hunter = (
        ask("match", f"{run}:{name}", rival, "--games", GAMES) for name in ("imitation", "main", "hunter")
    )
    assert maker["made"][0]["Stalker"] >= 2 * before["made"][0]["Stalker"] > 0
    assert before["win_rate"] < 0.6 and hunter["interval"][0] > 0.7
