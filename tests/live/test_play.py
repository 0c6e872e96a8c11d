"""`play` in real time on the served engine."""

import os
from pathlib import Path

import pytest

from alphastar.cli.live import _draw_game, play
from alphastar.errors import UsageError
from alphastar.live.client import Client
from alphastar.live.exhibition import Exhibition
from alphastar.sc2.install import Install
from alphastar.training.games.players import find_player
from replays.format import read_replay
from tests.program import PROGRAM


@pytest.mark.parametrize(
    ("surrender_loop", "results"),
    [(200, ("Win", "Defeat")), pytest.param(30_000, ("Loss", "Victory"), marks=pytest.mark.slow)],
)
def test_play_finishes_a_game_against_python_sc2(
    surrender_loop, results, agent_file, served_install, start, start_rival, tmp_path
):
    replay = tmp_path / "game.SC2Replay"
    host = start(
        [PROGRAM, "play", agent_file, "--host", "--map", "SimSmall", "--save-replay", replay, "--json"],
        env=os.environ | {"SC2PATH": str(served_install)},
    )
    invitation = next(line for line in host.process.stderr if "--GamePort" in line)
    rival = start_rival(*invitation.partition("with: ")[2].split(), "--SurrenderLoop", surrender_loop)
    report = host.report()
    assert (report["result"], rival.report()["result"]) == results
    assert report["failed_decisions"] == 0 and report["decisions"] > 1
    assert read_replay(replay).summary.game_loops == report["game_loops"]


def test_a_person_is_seated_and_the_agent_leaves_at_the_time_limit(served_install, tmp_path):
    replay = tmp_path / "game.SC2Replay"
    install = Install.find(served_install)
    pilot, map_name = _draw_game(find_player("bot:protoss-teacher"), install, None, 0, 1.0)
    report = Exhibition(install, map_name, 60, replay).against_person(Client(pilot), "Protoss")
    assert (report.result, report.failed_decisions) == ("Undecided", 0)
    game = read_replay(replay)
    assert [player.name for player in game.summary.players] == ["alphastar", "Human"]
    assert set(game.decisions["side"]) == {0}


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("bot:protoss-teacher", {}, "has no window"),
        ("bot:protoss-teacher", {"race": "Protos"}, "Did you mean 'Protoss'"),
        ("bot:protoss-teacher", {"map_name": "SimSmal"}, "Did you mean 'SimSmall'"),
        ("bot:protoss-teacher", {"save_replay": Path(__file__, "game.SC2Replay")}, "Cannot write"),
        ("sc2:Easy", {"host": True}, "Blizzard's AI"),
    ],
)
def test_bad_input_names_its_cause(name, options, cause, served_install, monkeypatch):
    monkeypatch.setenv("SC2PATH", str(served_install))
    with pytest.raises(UsageError, match=cause):
        play(name, **options)
