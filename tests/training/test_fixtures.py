from dataclasses import replace

import numpy as np
import pytest

from alphastar.training.config import ComputerConfig
from alphastar.training.curriculum import Curriculum
from alphastar.training.fixtures import Conditions, series
from alphastar.training.players import BOTS, TEACHER
from alphastar.training.venue import Venue
from league.results import GameResult

CONDITIONS = Conditions.for_players([TEACHER], Venue())


def test_the_players_swap_starts_on_each_map_and_the_starts_keep_their_z():
    fixtures = series(TEACHER, replace(TEACHER, name="other"), 20, CONDITIONS, np.random.default_rng(0))
    for there, back in zip(fixtures[::2], fixtures[1::2], strict=True):
        assert there.setup == back.setup and [side.goal for side in there.sides] == [
            side.goal for side in back.sides
        ]
        assert [side.name for side in there.sides] == [side.name for side in back.sides[::-1]]
    assert len({fixture.setup.seed for fixture in fixtures}) == 10


def test_a_mixture_draws_its_members_by_their_shares():
    rush, air = (BOTS[f"bot:protoss-{style}"].members[0] for style in ("rush", "air"))
    mixture = replace(TEACHER, name="mixture", members=(rush, air), shares=(0.8, 0.2))
    fixtures = series(mixture, TEACHER, 2000, CONDITIONS, np.random.default_rng(0))
    drawn = [side.goal for fixture in fixtures for side in fixture.sides if side.name == "mixture"]
    assert drawn.count(rush.goal) / 2000 == pytest.approx(0.8, abs=0.03) and set(drawn) == {
        rush.goal,
        air.goal,
    }


def test_the_curriculum_rises_on_recent_wins_and_stops_at_the_top():
    config = ComputerConfig(difficulties=("Easy", "Hard"), promotion_games=4, promotion_win_rate=0.75)

    def level(*games):
        return Curriculum(
            config, [GameResult("main", f"sc2:{name}", score, 0, 1) for name, score in games]
        ).opponent.name

    assert level(*[("Easy", 1)] * 3) == level(*[("Easy", 0), ("Easy", 1)] * 9) == "sc2:Easy"
    assert (
        level(*[("Easy", 0)] * 9, *[("Easy", 1)] * 3)
        == level(*[("Easy", 1)] * 4, *[("Hard", 1)] * 9)
        == "sc2:Hard"
    )
