"""Saving a match in our replay format, and playing such a replay again."""

import math
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pydantic

from alphastar.errors import UsageError
from alphastar.game.engine import GameSetup
from alphastar.game.rules import LOOPS_PER_SECOND
from alphastar.protocol import Message
from alphastar.server.game_info import player_info
from alphastar.server.lobby import Lobby, Player
from alphastar.server.match import Match
from alphastar.server.play import Ending, Play
from alphastar.server.refusals import Failure
from alphastar.server.standing import player_results
from alphastar.server.version import write_version
from alphastar.sim.engine import Sim
from alphastar.training.games.recording import assemble_replay, recorded_commands
from alphastar.training.games.replayed_maps import check_same_map
from replays.errors import ReplayError
from replays.format import SUFFIX, Replay, read_replay, write_replay
from replays.summary import score_of

_SETUP_SCHEMA = pydantic.TypeAdapter(GameSetup)


def _name(side: int, player: Player) -> str:
    return player.name or (
        f"Computer ({player.computer.difficulty})" if player.computer else f"Player {side + 1}"
    )


def save_replay(match: Match) -> bytes:
    lobby, score = match.lobby, math.nan if match.score is None else match.score
    names = (_name(0, lobby.players[0]), _name(1, lobby.players[1]))
    replay = assemble_replay(match.sim, 0, lobby.setup, names, score, match.seats, match.log)
    replay = replace(replay, setup={**replay.setup, "lobby": lobby.model_dump(mode="json")})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"saved{SUFFIX}")
        write_replay(path, replay)
        return path.read_bytes()


def _read(request: Message, folder: Path) -> Replay:
    if request.HasField("replay_data"):
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "replay_data")
            path.write_bytes(request.replay_data)
            return read_replay(path)
    if not request.HasField("replay_path"):
        raise Failure("MissingReplay", "Give a replay's path or its bytes.")
    if not (path := folder / request.replay_path).is_file():
        raise Failure("InvalidReplayPath", f"There is no file {path}.")
    return read_replay(path)


def _lobby(replay: Replay) -> Lobby:
    if "lobby" in replay.setup:
        return Lobby.model_validate(replay.setup["lobby"])
    # It was recorded in an arena, and not by a server.
    setup = _SETUP_SCHEMA.validate_python(replay.setup["game"])
    first, second = (Player(name=one.name or "", race_requested=one.race) for one in replay.summary.players)
    return Lobby(
        map=setup.map,
        map_name=setup.map,
        map_path="",
        seed=setup.seed,
        players=(first, second),
        time_limit_loops=setup.time_limit_loops,
    )


def load_replay(request: Message, folder: Path) -> tuple[Replay, Lobby]:
    """From a `RequestReplayInfo` or a `RequestStartReplay`. A relative path is under `folder`."""
    try:
        replay = _read(request, folder)
        return replay, _lobby(replay)
    except (ReplayError, KeyError, ValueError, OSError) as error:
        raise Failure("InvalidReplayData", f"This engine reads only alphastar's replays: {error}") from error


def _ending(replay: Replay) -> Ending:
    return Ending(replay.summary.game_loops, score_of(replay.summary.players[0].result))


def write_replay_info(reply: Message, replay: Replay, lobby: Lobby) -> None:
    loops, decisions = replay.summary.game_loops, replay.decisions
    write_version(reply, replay.rules_hash)
    reply.map_name, reply.local_map_path = lobby.map_name, lobby.map_path
    reply.game_duration_loops, reply.game_duration_seconds = loops, loops / LOOPS_PER_SECOND
    for side, result in enumerate(player_results(_ending(replay).score)):
        actions = np.count_nonzero((decisions["side"] == side) & (decisions["target_kind"] > 0))
        reply.player_info.add(
            player_info=player_info(side, lobby.players[side], lobby.races[side]),
            player_result=result,
            player_apm=round(60 * LOOPS_PER_SECOND * actions / max(loops, 1)),
        )


def start_replay(request: Message, replay: Replay, lobby: Lobby, options: Message) -> Play:
    if request.observed_player_id not in (1, 2):
        raise Failure("InvalidObservedPlayerId", "Observe player 1 or 2.")
    if (replay.engine, replay.rules_hash) != (Sim.name, Sim.rules_hash):
        raise Failure(
            "LaunchError",
            f"Its rules are {replay.engine} {replay.rules_hash}, not {Sim.name} {Sim.rules_hash}.",
        )
    try:
        check_same_map(replay, lobby.setup)
    except (UsageError, OSError) as error:
        raise Failure("InvalidMapData", str(error)) from error
    try:
        match = Match(lobby.model_copy(update={"realtime": request.realtime}))
        commands = recorded_commands(replay)
    except (KeyError, ValueError) as error:
        raise Failure("InvalidReplayData", f"The replay is damaged: {error}") from error
    for index, (loop, side) in enumerate(replay.decisions[["loop", "side"]].tolist()):
        match.schedule(loop, side, commands[index : index + 1])
    return Play(match, request.observed_player_id - 1, options, ending=_ending(replay))
