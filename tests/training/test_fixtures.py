from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from alphastar.errors import UsageError
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import UNITS
from alphastar.training.games.fixtures import Conditions, series
from alphastar.training.games.matches import split_into_jobs
from alphastar.training.games.players import BOTS, TEACHER, Player
from alphastar.training.games.venue import Venue
from alphastar.training.learners.curriculum import Curriculum
from alphastar.training.run.config import ComputerConfig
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


@pytest.mark.parametrize("deals_z", [False, True])
def test_an_agent_has_a_z_only_if_it_keeps_its_own_or_the_series_deals_them(deals_z):
    own = BOTS["bot:protoss-air"].members[0].goal
    agents = Player(
        "agents", "Protoss", "mixture", (Path("free"), Path("keeper")), (0.5, 0.5), None, {1: own}
    )
    fixtures = series(agents, TEACHER, 20, replace(CONDITIONS, deals_z=deals_z), np.random.default_rng(0))
    goals = {side.member: set() for game in fixtures for side in game.sides}
    for side in (side for game in fixtures for side in game.sides):
        goals[side.member].add(side.goal)
    assert goals[Path("keeper")] == {own} and goals[TEACHER.members[0]] <= set(CONDITIONS.goals)
    assert goals[Path("free")] <= (set(CONDITIONS.goals) if deals_z else {Statistic()})


def test_each_race_is_dealt_its_own_z():
    zerg = replace(TEACHER, name="zerg", race="Zerg")
    fixtures = series(
        TEACHER, zerg, 8, Conditions.for_players([TEACHER, zerg], Venue()), np.random.default_rng(0)
    )
    assert [game.setup.races for game in fixtures] == [("Protoss", "Zerg"), ("Zerg", "Protoss")] * 4
    for game in fixtures:
        for side, race in zip(game.sides, game.setup.races, strict=True):
            assert {UNITS.rows[UNITS[name]]["race"] for name in side.goal.order} == {race}


def test_a_scenario_sets_the_z_the_time_limit_and_the_sides(tmp_path):
    def games(first, second, name):
        return series(
            first,
            second,
            30,
            Conditions.for_players([first, second], Venue(), name),
            np.random.default_rng(0),
        )

    skirmishes = games(TEACHER, TEACHER, "skirmish")
    assert {side.goal.order for game in skirmishes for side in game.sides} == {
        ("Zealot",),
        ("Stalker",),
        ("VoidRay",),
    }
    assert {game.setup.time_limit_loops for game in skirmishes} == {1232}
    fight = tmp_path / "fight.toml"
    sides = (f'[[sides]]\nsquads = [{{ unit = "{unit}", at = [9, 9] }}]\n' for unit in ("Zergling", "Zealot"))
    fight.write_text("size = [32, 32]\nseconds = 9\n" + "".join(sides))
    fights = games(TEACHER, replace(TEACHER, name="zerg", race="Zerg"), str(fight))
    assert {(game.sides[0].name, game.is_swapped) for game in fights} == {("zerg", True)}
    with pytest.raises(UsageError, match="is Zerg against Protoss"):
        games(TEACHER, TEACHER, str(fight))


def test_no_job_needs_many_agents_however_large_the_league():
    players = [replace(TEACHER, name=str(number), members=(Path(str(number)),)) for number in range(60)]
    rng = np.random.default_rng(0)
    fixtures = [game for other in players[1:] for game in series(players[0], other, 2, CONDITIONS, rng)]
    jobs = split_into_jobs(fixtures, Venue())
    assert Counter(game for job in jobs for game in job) == Counter(fixtures)
    assert max(len({side.member for game in job for side in game.sides}) for job in jobs) <= 16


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
