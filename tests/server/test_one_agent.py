import time

import numpy as np
import pytest

from alphastar.protocol.grids import read_image
from alphastar.sim.roster import RULES_HASH
from tests.server.clients import (
    ATTACK,
    BUILD_ASSIMILATOR,
    BUILD_FLEET_BEACON,
    BUILD_GATEWAY,
    BUILD_NEXUS,
    BUILD_PYLON,
    GEYSER,
    MOVE,
    NEXUS,
    PROBE,
    PYLON,
    TRAIN_PROBE,
    act,
    api,
    command,
    common,
    computer,
    errors,
    query,
    raw,
    results,
    send,
    start_game,
    toward_centre,
    units,
)


def test_ping_passes_for_4_10_and_names_the_rules(controller):
    from pysc2.run_configs.lib import VERSIONS

    ping = controller.ping()
    version = VERSIONS[ping.game_version.rsplit(".", 1)[0]]
    assert (ping.base_build, ping.data_version) == (version.build_version, version.data_version)
    assert ping.game_version == f"4.10.0.75689-sim-{RULES_HASH}"


def test_a_command_shows_a_loop_later_and_is_echoed_once_as_specific(controller):
    start_game(controller)
    controller.step(5)
    probe = units(controller.observe(), PROBE)[0]
    here, there = toward_centre(probe, 6), toward_centre(probe, 8)
    orders = command(MOVE, [probe.tag], here), command(ATTACK, [probe.tag], there, queued=True)
    assert act(controller, *orders) == ["Success"] * 2
    same_loop = controller.observe()
    assert not same_loop.actions and units(same_loop, PROBE)[0].orders[0].ability_id == 298
    controller.step(1)
    seen = controller.observe()
    assert [(one.game_loop, one.action_raw.unit_command.ability_id) for one in seen.actions] == [
        (5, 16),
        (5, 23),
    ]
    assert [
        (order.ability_id, order.target_world_space_pos.x, order.target_world_space_pos.y)
        for order in units(seen, PROBE)[0].orders
    ] == [(16, *here), (23, *there)]
    assert not controller.observe().actions


def test_each_action_has_its_result(controller):
    start_game(controller)
    seen = controller.observe()
    nexus, probe = units(seen, NEXUS)[0].tag, units(seen, PROBE)[0].tag
    cases = [
        (command(TRAIN_PROBE, [nexus]), "Success"),
        (command(TRAIN_PROBE, [nexus]), "NotEnoughMinerals"),
        (command(BUILD_FLEET_BEACON, [probe], (20, 20)), "BuildTechRequirementsNotMet"),
        (command(MOVE, [2**64 - 1] * 100 + [probe], (20, 20)), "Success"),
        (command(MOVE, [], (20, 20)), "Error"),
        (command(MOVE, [probe]), "Error"),
        (command(MOVE, [probe], (float("nan"), 1e9)), "CantTargetThatUnit"),
        (command(99_999, [probe]), "NotSupported"),
        (api.Action(), "NotSupported"),
        (api.Action(action_chat={"message": "gl hf"}), "Success"),
        (api.Action(action_raw={"camera_move": {"center_world_space": {"x": 30, "y": 31}}}), "Success"),
    ]
    assert act(controller, *(action for action, _ in cases)) == [result for _, result in cases]
    assert act(controller, command(TRAIN_PROBE, [nexus])) == ["NotEnoughMinerals"]
    controller.debug([{"game_state": "show_map"}])
    controller.step(1)
    seen = controller.observe()
    assert seen.observation.player_common.minerals == 0
    assert seen.observation.raw_data.player.camera == common.Point(x=30, y=31)
    assert [(line.player_id, line.message) for line in seen.chat] == [(1, "gl hf")]


def test_a_site_that_is_taken_on_arrival_fails_later_and_the_other_gives_power(controller):
    start_game(controller)
    controller.step(400)
    seen = controller.observe()
    site, builders = toward_centre(units(seen, NEXUS)[0], 6), [one.tag for one in units(seen, PROBE)[:2]]
    assert act(controller, *(command(BUILD_PYLON, [tag], site) for tag in builders)) == ["Success"] * 2
    controller.step(600)
    seen = controller.observe()
    (error,), (pylon,) = seen.action_errors, units(seen, PYLON)
    assert (error.ability_id, error.result) == (BUILD_PYLON, errors.CantBuildLocationInvalid)
    assert error.unit_tag in builders
    (source,) = seen.observation.raw_data.player.power_sources
    assert (source.tag, source.pos.x, source.pos.y, source.radius) == (pylon.tag, *site, 6.5)
    assert not read_image(controller.game_info().start_raw.pathing_grid)[site[1], site[0]]


def test_queries(controller):
    start_game(controller)
    seen = controller.observe()
    nexus, probe = units(seen, NEXUS)[0], units(seen, PROBE)[0]
    free, geyser = toward_centre(nexus, 6), units(seen, GEYSER, raw.Neutral)[0].pos

    def at(x, y):
        return {"x": x, "y": y}

    sites = [
        (BUILD_PYLON, free, "Success"),
        (BUILD_PYLON, (nexus.pos.x, nexus.pos.y), "CantBuildLocationInvalid"),
        (BUILD_PYLON, (-1e9, 1e9), "CantBuildLocationInvalid"),
        (BUILD_GATEWAY, free, "CantBuildLocationInvalid"),
        (BUILD_NEXUS, (geyser.x + 4, geyser.y), "CantBuildLocationInvalid"),
        (BUILD_ASSIMILATOR, (geyser.x, geyser.y), "Success"),
        (BUILD_ASSIMILATOR, free, "CantBuildLocationInvalid"),
        (MOVE, free, "NotSupported"),
    ]
    enemy = controller.game_info().start_raw.start_locations[0]
    request = query.RequestQuery(
        placements=[{"ability_id": ability, "target_pos": at(*point)} for ability, point, _ in sites],
        pathing=[
            {"start_pos": at(nexus.pos.x, nexus.pos.y), "end_pos": enemy},
            {"unit_tag": probe.tag, "end_pos": at(0.5, 0.5)},
            {"unit_tag": 1, "end_pos": enemy},
        ],
        abilities=[{"unit_tag": probe.tag}],
        ignore_resource_requirements=True,
    )
    answer = controller.query(request)
    assert [errors.ActionResult.Name(one.result) for one in answer.placements] == [site[2] for site in sites]
    across, off_the_ground, nobody = (one.distance for one in answer.pathing)
    assert 41 * 2**0.5 <= across < 90 and off_the_ground == nobody == 0
    abilities = {one.ability_id for one in answer.abilities[0].abilities}
    assert {1, 4, 16, 23, 298, BUILD_PYLON} <= abilities and not {TRAIN_PROBE, BUILD_FLEET_BEACON} & abilities
    request.ignore_resource_requirements = False
    answer = controller.query(request)
    assert answer.placements[0].result == errors.NotEnoughMinerals
    assert BUILD_PYLON not in {one.ability_id for one in answer.abilities[0].abilities}


def test_the_minimap_has_its_top_row_first_and_the_longer_side_spans_it(controller):
    layer = {"width": 24, "resolution": {"x": 1, "y": 1}, "minimap_resolution": {"x": 48, "y": 48}}
    controller.create_game(
        api.RequestCreateGame(
            local_map={"map_path": "Wide.SC2Map", "map_data": b'{"name": "Wide", "map": "96x64"}'},
            player_setup=[computer(), {"type": "Participant"}],
        )
    )
    joined = controller.join_game(
        api.RequestJoinGame(race="Protoss", options={"raw": True, "feature_layer": layer})
    )
    info, seen = controller.game_info(), controller.observe()
    assert (joined.player_id, info.map_name) == (2, "Wide")
    assert info.options.feature_layer.minimap_resolution.x == 48
    layers, nexus = seen.observation.feature_layer_data.minimap_renders, units(seen, NEXUS)[0].pos
    pixel = int((64 - nexus.y) / 2), int(nexus.x / 2)
    expected = {"player_id": 2, "player_relative": 1, "visibility_map": 2, "pathable": 0, "camera": 1}
    assert {name: read_image(getattr(layers, name))[pixel] for name in expected} == expected
    heights = read_image(layers.height_map)
    assert np.array_equal(heights[:32], read_image(info.start_raw.terrain_height)[63::-2, 1::2])
    assert not heights[32:].any()


def test_an_idle_agent_loses_sees_its_dead_and_can_restart(controller):
    start_game(controller, computer("VeryHard", "Rush"))
    first, dead = controller.observe(), []
    while not (seen := controller.observe()).player_result:
        controller.step(200)
        dead += seen.observation.raw_data.event.dead_units
    dead += seen.observation.raw_data.event.dead_units
    assert results(seen) == {1: "Defeat", 2: "Victory"} and controller.status.name == "ended"
    assert dead.count(units(first, NEXUS)[0].tag) == 1
    assert send(controller, step={}).error == send(controller, action={}).error == ["Game has already ended"]
    controller.restart()
    assert controller.observe() == first


@pytest.mark.parametrize(("race", "hall"), [("Terran", 18), ("Zerg", 86)])
def test_the_computer_has_the_race_asked_for(controller, race, hall):
    start_game(controller, computer(race=race))
    assert controller.game_info().player_info[1].race_requested == common.Race.Value(race)
    replay = api.RequestStartReplay(
        replay_data=controller.save_replay(), observed_player_id=2, options={"raw": True}
    )
    controller.start_replay(replay)
    assert units(controller.observe(), hall)


def test_a_random_race_is_drawn_by_the_seed_and_told_only_to_its_player(controller):
    drawn = set()
    for seed in range(8):
        start_game(controller, computer(race="Random"), race="Random", seed=seed)
        own, other = controller.game_info().player_info
        assert own.race_requested == other.race_requested == common.Random and not other.HasField(
            "race_actual"
        )
        assert units(
            controller.observe(), {common.Terran: 18, common.Zerg: 86, common.Protoss: NEXUS}[own.race_actual]
        )
        drawn.add(own.race_actual)
    assert len(drawn) == 3


def test_a_real_time_game_runs_by_the_clock(controller):
    began_s = time.monotonic()
    start_game(controller, realtime=True)
    loop = controller.observe(target_game_loop=22).observation.game_loop
    assert 22 <= loop <= 22.4 * (time.monotonic() - began_s)
    assert "real-time" in send(controller, step={}).error[0]
