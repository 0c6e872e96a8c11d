import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.server.clients import MAP_PATH, OPTIONS, api, computer, game_request, launch, send, start_game

AGENT = {"type": "Participant"}
PLAYERS = [AGENT, computer()]


@pytest.mark.parametrize(
    "kind",
    [
        "observation",
        "step",
        "action",
        "game_info",
        "data",
        "query",
        "save_replay",
        "restart_game",
        "leave_game",
    ],
)
def test_a_request_that_needs_a_game_is_refused_without_one(controller, kind):
    response = send(controller, id=7, **{kind: {}})
    assert response.error and response.WhichOneof("response") is None
    assert (response.id, response.status) == (7, api.launched)


@pytest.mark.parametrize("request_", [{}, {"quick_save": {}}, {"join_game": {}}, {"obs_action": {}}])
def test_a_refusal_leaves_the_game_running(controller, request_):
    start_game(controller)
    response = send(controller, **request_)
    assert response.error and response.status == api.in_game


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"player_setup": PLAYERS}, "MissingMap"),
        ({"battlenet_map_name": "Acropolis LE"}, "InvalidMapName"),
        ({"local_map": {"map_path": "Nowhere.SC2Map"}}, "InvalidMapPath"),
        ({"local_map": {"map_data": b"MPQ\x1a" + bytes(3_000_000)}}, "InvalidMapData"),
        ({"local_map": {"map_data": b'{"name": "Tiny", "map": "8x8"}'}}, "InvalidMapData"),
        ({"local_map": {"map_path": MAP_PATH}}, "MissingPlayerSetup"),
        ({"local_map": {"map_path": MAP_PATH}, "player_setup": [computer()] * 2}, "InvalidPlayerSetup"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_game_that_cannot_be_created_says_why(controller, fields, expected):
    response = send(controller, create_game=fields)
    assert api.ResponseCreateGame.Error.Name(response.create_game.error) == expected
    assert response.create_game.error_details and not response.error and response.status == api.launched


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"observed_player_id": 1, "options": OPTIONS}, "FeatureUnsupported"),
        ({"options": OPTIONS}, "MissingParticipation"),
        ({"race": "Protoss"}, "MissingOptions"),
        ({"race": "Protoss", "options": {"feature_layer": {}}}, "LaunchError"),
    ],
)
def test_a_join_that_fails_says_why(controller, fields, expected):
    controller.create_game(game_request(computer()))
    response = send(controller, join_game=fields)
    assert api.ResponseJoinGame.Error.Name(response.join_game.error) == expected
    assert response.status == api.init_game


def test_a_guest_needs_ports(controller):
    reply = send(controller, join_game={"race": "Protoss", "options": OPTIONS}).join_game
    assert reply.error == reply.MissingPorts


def test_a_saved_map_can_be_played_by_its_path(controller):
    assert MAP_PATH in controller.available_maps().local_map_paths
    assert send(controller, save_map={"map_path": "Bad.SC2Map", "map_data": b"MPQ"}).save_map.HasField(
        "error"
    )
    controller.save_map("Own.SC2Map", b'{"name": "Own", "map": "72x64"}')
    controller.create_game(api.RequestCreateGame(local_map={"map_path": "Own.SC2Map"}, player_setup=PLAYERS))
    controller.join_game(api.RequestJoinGame(race="Protoss", options=OPTIONS))
    assert controller.game_info().start_raw.map_size.x == 72


def test_the_socket_takes_only_the_api_and_the_process_ends_on_quit(served_install):
    process = launch(served_install)
    with process as controller:
        url = f"ws://127.0.0.1:{process.port}"
        for path, origin in (("/other", None), ("/sc2api", "https://example.test")):
            with pytest.raises(InvalidStatus):
                connect(url + path, origin=origin, proxy=None)
        with connect(f"{url}/sc2api", proxy=None) as second:
            second.send(b"\xff\xff")
            assert api.Response.FromString(second.recv()).error
        assert send(controller, quit={}).status == api.Status.Value("quit")
        assert process._proc.wait(30) == 0
