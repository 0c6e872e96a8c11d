"""pysc2's own launcher and controller, and short ways to write its requests."""

import os
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import portpicker
from absl import flags

from alphastar.protocol import messages

api, common, raw, query, errors = map(messages, ("sc2api", "common", "raw", "query", "error"))
flags.FLAGS.mark_as_parsed()

NEXUS, PYLON, PROBE, MINERAL_FIELD, GEYSER = 59, 60, 84, 341, 342
MOVE, ATTACK, TRAIN_PROBE = 3794, 3674, 1006
BUILD_NEXUS, BUILD_PYLON, BUILD_ASSIMILATOR, BUILD_GATEWAY, BUILD_FLEET_BEACON = 880, 881, 882, 883, 885
MAP_PATH = "Sim/SimSmall.SC2Map"
OPTIONS = api.InterfaceOptions(raw=True, score=True, show_cloaked=True)


def launch(install):
    """A pysc2 StarcraftProcess."""
    from pysc2 import run_configs  # It imports only once the messages have been built.

    with mock.patch.dict(os.environ, SC2PATH=str(install)):
        return run_configs.get().start(want_rgb=False, timeout_seconds=120)


def together(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return [future.result() for future in [pool.submit(call) for call in calls]]


def send(controller, **request):
    """The whole Response, past the controller's own checks."""
    controller._client.write(api.Request(**request))
    return api.Response.FromString(controller._client._sock.recv())


def game_request(opponent, seed=3, **more):
    return api.RequestCreateGame(
        local_map={"map_path": MAP_PATH},
        player_setup=[{"type": "Participant"}, opponent],
        random_seed=seed,
        **more,
    )


def computer(difficulty="VeryEasy", build="Macro", race="Protoss"):
    return {"type": "Computer", "race": race, "difficulty": difficulty, "ai_build": build}


def start_game(controller, opponent=None, options=OPTIONS, race="Protoss", **more):
    controller.create_game(game_request(opponent or computer(), **more))
    return controller.join_game(api.RequestJoinGame(race=race, options=options))


def start_duel(host, guest, races=("Protoss", "Protoss"), **more):
    ports = [portpicker.pick_unused_port() for _ in range(4)]
    host.create_game(game_request({"type": "Participant"}, **more))

    def join(controller, name):
        request = api.RequestJoinGame(race=races[controller is guest], options=OPTIONS, player_name=name)
        request.server_ports.game_port, request.server_ports.base_port = ports[:2]
        request.client_ports.add(game_port=ports[2], base_port=ports[3])
        return controller.join_game(request).player_id

    return together(lambda: join(guest, "guest"), lambda: join(host, "host"))[::-1]


def command(ability, tags, point=None, target=None, queued=False):
    unit_command = raw.ActionRawUnitCommand(
        ability_id=ability,
        unit_tags=tags,
        target_world_space_pos=point and {"x": point[0], "y": point[1]},
        target_unit_tag=target,
        queue_command=queued,
    )
    return api.Action(action_raw={"unit_command": unit_command})


def act(controller, *actions):
    """The results, by name."""
    return list(map(errors.ActionResult.Name, controller.actions(api.RequestAction(actions=actions)).result))


def units(response, unit_type, alliance=raw.Self):
    listed = response.observation.raw_data.units
    return [unit for unit in listed if unit.unit_type == unit_type and unit.alliance == alliance]


def results(response):
    return {entry.player_id: api.Result.Name(entry.result) for entry in response.player_result}


def toward_centre(unit, tiles):
    """A point on the diagonal from a unit in its main to the middle of SimSmall."""
    return tuple(int(at) + (tiles if at < 32 else 1 - tiles) for at in (unit.pos.x, unit.pos.y))
