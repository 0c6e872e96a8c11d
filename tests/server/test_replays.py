from dataclasses import replace

import numpy as np
import pytest

from alphastar.bots.styles import STYLES
from alphastar.bots.teacher import Teacher
from alphastar.game.engine import GameSetup
from alphastar.sim.engine import Sim
from alphastar.training.games.arena import Arena, Entrant
from replays.format import read_replay, write_replay
from replays.info import summarise
from tests.server.clients import (
    MOVE,
    OPTIONS,
    PROBE,
    act,
    api,
    command,
    computer,
    results,
    send,
    start_game,
    units,
)

STRIDE = 150


def watch(controller, player_id, **source):
    controller.start_replay(api.RequestStartReplay(observed_player_id=player_id, options=OPTIONS, **source))
    seen = [controller.observe()]
    while not seen[-1].player_result:
        controller.step(STRIDE)
        seen.append(controller.observe())
    return seen


def test_a_saved_game_plays_again_exactly_from_either_side(controller, tmp_path):
    start_game(controller, computer("VeryHard", "Rush"))
    played = [controller.observe()]
    while not played[-1].player_result:
        for probe in units(played[-1], PROBE)[:1]:
            act(controller, command(MOVE, [probe.tag], (32, len(played) % 20 + 20)))
        controller.step(STRIDE)
        played.append(controller.observe())
    path = tmp_path / "game.SC2Replay"
    path.write_bytes(controller.save_replay())

    assert watch(controller, 1, replay_data=path.read_bytes()) == played
    other = watch(controller, 2, replay_path=str(path))
    loops = [action.game_loop for seen in other for action in seen.actions]
    assert len(loops) > 20 and loops == sorted(loops) and results(other[-1]) == {1: "Defeat", 2: "Victory"}

    info, summary = controller.replay_info(path.read_bytes()), summarise(path)
    assert (info.map_name, info.base_build) == ("SimSmall", 75689)
    assert info.game_version == controller.ping().game_version
    assert info.game_duration_loops == summary.game_loops == played[-1].observation.game_loop
    assert [one.player_result.result for one in info.player_info] == [api.Defeat, api.Victory]
    assert all(one.player_apm > 0 and not one.HasField("player_mmr") for one in info.player_info)
    assert summary.players[1].result == "Win" and summary.players[1].build_order[0].name == "Gateway"


def test_a_replay_from_an_arena_plays_too(controller, tmp_path):
    arena, teacher = Arena(Sim(1)), Teacher(2, Sim.supported, np.random.default_rng(0), stray_rate=0.1)
    entrants = tuple(Entrant(style, teacher, STYLES[style].statistic) for style in ("rush", "air"))
    arena.start(0, GameSetup(5, "small", 3000), entrants, record=True)
    while not (outcomes := arena.step()):
        pass
    write_replay(tmp_path / "game", outcomes[0].replay)
    last = watch(controller, 2, replay_path=str(tmp_path / "game"))[-1].observation
    player = arena.engine.observations["player"][1]
    assert (last.game_loop, last.player_common.minerals) == (outcomes[0].loops, player["minerals"])
    assert last.score.score_details.collected_minerals == player["collected_minerals"]


def test_a_game_saved_early_is_undecided_and_stops_there(controller):
    start_game(controller)
    controller.step(201)
    last = watch(controller, 1, replay_data=controller.save_replay())[-1]
    assert last.observation.game_loop == 201 and results(last) == {1: "Undecided", 2: "Undecided"}


def test_replays_that_cannot_be_played_are_refused_and_the_game_goes_on(controller, tmp_path):
    start_game(controller)
    ours, old = tmp_path / "ours", tmp_path / "old"
    ours.write_bytes(controller.save_replay())
    write_replay(old, replace(read_replay(ours), rules_hash="0" * 12))
    lobby = read_replay(ours).setup["lobby"] | {"players": [{"race_requested": "Elves"}, {}]}
    write_replay(tmp_path / "elves", replace(read_replay(ours), setup={"lobby": lobby}))
    for request, expected in [
        ({"replay_path": str(tmp_path / "elves")}, "InvalidReplayData"),
        ({}, "MissingReplay"),
        ({"replay_path": str(tmp_path / "absent")}, "InvalidReplayPath"),
        ({"replay_data": ours.read_bytes()[:-9]}, "InvalidReplayData"),
        ({"replay_path": str(ours), "observed_player_id": 3}, "InvalidObservedPlayerId"),
        ({"replay_path": str(old), "observed_player_id": 1}, "LaunchError"),
    ]:
        response = send(controller, start_replay={"options": OPTIONS, **request})
        assert api.ResponseStartReplay.Error.Name(response.start_replay.error) == expected
        assert response.status == api.in_game
    assert controller.replay_info(old.read_bytes()).game_version.endswith("0" * 12)


@pytest.mark.parametrize("kind", ["replay_info", "start_replay"])
def test_a_real_replay_is_refused(controller, shared_data, kind):
    content = min((shared_data / "replays" / "ladder").glob("*.SC2Replay")).read_bytes()
    reply = getattr(send(controller, **{kind: {"replay_data": content}}), kind)
    assert reply.error == reply.InvalidReplayData and "only alphastar's" in reply.error_details
