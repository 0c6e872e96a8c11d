import pytest

from alphastar.game.engine import Computer
from alphastar.server.computer import SKILLS, STYLE_OF_BUILD
from alphastar.server.lobby import Lobby, Player
from alphastar.server.match import Match
from tests.server.clients import api


def play(first, second, seed, loops, race="Protoss"):
    players = tuple(Player(race_requested=race, computer=one) for one in (first, second))
    match = Match(
        Lobby(map="small", map_name="", map_path="", seed=seed, players=players, time_limit_loops=loops)
    )
    match.seat_computers()
    match.advance(loops)
    return match


def test_every_difficulty_and_build_of_the_protocol_is_played():
    assert list(SKILLS) == api.Difficulty.keys()
    assert ["RandomBuild", *STYLE_OF_BUILD] == api.AIBuild.keys()


def test_each_build_has_its_own_build_order():
    matches = [
        play(Computer("CheatInsane", build), Computer("VeryEasy"), 0, 3500) for build in STYLE_OF_BUILD
    ]
    assert len({match.seats["progress"]["statistic"]["order"][0].tobytes() for match in matches}) == len(
        matches
    )


@pytest.mark.parametrize(
    ("stronger", "weaker", "games"),
    [
        ("VeryHard", "VeryEasy", 6),
        pytest.param("MediumHard", "VeryEasy", 45, marks=pytest.mark.slow),
        pytest.param("VeryHard", "MediumHard", 45, marks=pytest.mark.slow),
        pytest.param("CheatInsane", "VeryHard", 45, marks=pytest.mark.slow),
    ],
)
def test_a_higher_difficulty_wins_more(stronger, weaker, games):
    builds, races = list(STYLE_OF_BUILD) * games, ["Protoss", "Terran", "Zerg"] * games
    scores = [
        play(
            Computer(stronger, builds[seed]), Computer(weaker, builds[seed]), seed, 20_000, races[seed]
        ).score
        for seed in range(games)
    ]
    assert sum(scores) / games >= 0.6
