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


def test_protoss_expands_warps_in_and_wins(served_install, tmp_path):
    report = play(served_install, "--EnemyRace", "Zerg", "--Replay", tmp_path / "game.SC2Replay")
    assert {"Nexus", "Assimilator", "Gateway", "Forge", "CyberneticsCore"} <= set(report["built"])
    assert {"WARPGATERESEARCH", "PROTOSSGROUNDWEAPONSLEVEL1"} == set(report["researched"])
    assert {"CHRONOBOOSTENERGYCOST", "warping in"} <= set(report["seen"]) and report["made"]["WarpGate"]
    assert (report["result"], report["enemy_race"]) == ("Victory", "Zerg") and report["deaths"]
    assert summarise(tmp_path / "game.SC2Replay").players[0].result == "Win"


def test_terran_walls_a_ladder_maps_ramp_and_wins(ladder_install):
    report = play(ladder_install, "--Race", "Terran", "--Map", "AcropolisLE", "--Step", 32)
    assert (report["map"], report["expansions"], report["result"]) == ("Acropolis LE", 16, "Victory")
    assert {"CommandCenter", "Refinery", "BarracksTechLab", "BarracksReactor"} <= set(report["built"])
    assert {"OrbitalCommand", "MULE", "SupplyDepotLowered", "Marine"} <= set(report["made"])
    assert {"ramp walled", "two at a time"} <= set(report["seen"]) and report["researched"] == ["STIMPACK"]
    assert (
        report["built"].count("Refinery") == report["built"].count("BarracksTechLab") == 1
    )  # By `already_pending`.


def test_zerg_injects_spreads_creep_and_wins(served_install):
    report = play(served_install, "--Race", "Zerg", "--EnemyRace", "Terran", "--Map", "SimMedium")
    assert {"Hatchery", "Extractor", "SpawningPool", "RoachWarren"} <= set(report["built"])
    assert {"Queen", "Roach", "Ravager", "CreepTumorBurrowed"} <= set(report["made"])
    assert {"QUEENSPAWNLARVATIMER", "spare larvae"} <= set(report["seen"])
    assert report["built"].count("SpawningPool") == 1 and report["result"] == "Victory"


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
        ("--Mirror", "--Race", "Terran", "--EnemyRace", "Zerg", "--Map", "KairosJunctionLE"),
        ("--Race", "Zerg", "--EnemyRace", "Random", "--Map", "ThunderbirdLE"),
        ("--EnemyRace", "Terran", "--Map", "CactusValleyLE"),
        ("--Map", "SimMedium", "--Difficulty", "CheatInsane", "--Build", "Rush"),
        ("--Map", "SimLadder", "--Difficulty", "Hard", "--Build", "Air", "--Seed", 2),
    ],
)
def test_it_finishes_other_games(ladder_install, flags):
    report = play(ladder_install, *flags)
    assert report["result"] in ("Victory", "Defeat") and report["deaths"]
