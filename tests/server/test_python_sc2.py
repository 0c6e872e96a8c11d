"""Whole games by a bot on python-sc2, which has a venv of its own since it overwrites s2clientprotocol."""

import json
import os
import subprocess

import portpicker
import pytest

from replays.info import summarise
from tests.server.clients import OPTIONS, api, game_request, launch, results
from tests.server.fixtures import sc2_bot_command


def play(install, *flags):
    environment = {**os.environ, "SC2PATH": str(install), "SC2_WSL_DETECT": "0"}
    done = subprocess.run(
        sc2_bot_command(*flags), env=environment, capture_output=True, text=True, timeout=600
    )
    # Not every logged error counts: python-sc2 logs one if a process has quit before its clean-up.
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_it_expands_builds_researches_attacks_and_wins(served_install, tmp_path):
    report = play(served_install, "--Replay", tmp_path / "game.SC2Replay")
    assert {"Nexus", "Assimilator", "Gateway", "Forge", "CyberneticsCore"} <= set(report["built"])
    assert report["researched"] == ["PROTOSSGROUNDWEAPONSLEVEL1"] and report["attacked"] and report["deaths"]
    assert report["result"] == "Victory"
    assert summarise(tmp_path / "game.SC2Replay").players[0].result == "Win"


@pytest.mark.parametrize("realtime", [False, True])
def test_it_joins_as_the_second_player_by_the_ladders_contract(controller, served_install, realtime):
    start = portpicker.pick_unused_port() - 2
    join = api.RequestJoinGame(race="Protoss", options=OPTIONS, server_ports={"game_port": start + 2})
    controller.create_game(game_request({"type": "Participant"}, realtime=realtime))
    guest = launch(served_install)
    flags = [
        "--GamePort",
        guest.port,
        "--StartPort",
        start,
        "--LadderServer",
        "127.0.0.1",
        "--OpponentId",
        "x",
    ]
    flags += ["--RealTime", "--SurrenderLoop", 24] if realtime else ["--SurrenderLoop", 1500]
    with guest, subprocess.Popen(sc2_bot_command(*flags), stdout=subprocess.PIPE) as bot:
        try:
            controller.join_game(join)
            while not (seen := controller.observe(target_game_loop=10_000 * realtime)).player_result:
                controller.step(100)
            report = json.loads(bot.communicate(timeout=60)[0].splitlines()[-1])
        finally:
            bot.kill()
    assert results(seen) == {1: "Victory", 2: "Defeat"} and report["result"] == "Defeat"
    assert realtime or "Pylon" in report["built"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [
        ("--Mirror",),
        ("--Map", "SimMedium", "--Difficulty", "CheatInsane", "--Build", "Rush"),
        ("--Map", "SimLarge", "--Difficulty", "Hard", "--Build", "Air", "--Seed", 2),
    ],
)
def test_it_finishes_other_games(served_install, flags):
    report = play(served_install, *flags)
    assert report["result"] in ("Victory", "Defeat") and report["deaths"]
