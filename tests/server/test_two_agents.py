from tests.server.clients import (
    MOVE,
    PROBE,
    act,
    api,
    command,
    launch,
    results,
    send,
    start_duel,
    together,
    toward_centre,
    units,
)


def step_both(host, guest, count):
    together(lambda: host.step(count), lambda: guest.step(count))


def test_a_command_is_stamped_a_loop_late_and_shows_in_the_next(controllers):
    host, guest = controllers
    assert start_duel(host, guest) == [1, 2]
    assert [player.player_name for player in guest.game_info().player_info] == ["host", "guest"]
    probe = units(guest.observe(), PROBE)[0]
    act(guest, command(MOVE, [probe.tag], toward_centre(probe, 6)), api.Action(action_chat={"message": "hi"}))
    step_both(host, guest, 1)
    early = guest.observe()
    assert not early.actions and units(early, PROBE)[0].orders[0].ability_id == 298
    step_both(host, guest, 1)
    seen, other = guest.observe(), host.observe()
    assert [one.game_loop for one in seen.actions] == [1] and units(seen, PROBE)[0].orders[0].ability_id == 16
    assert not other.actions and [(line.player_id, line.message) for line in other.chat] == [(2, "hi")]


def test_both_processes_hold_the_same_game_whatever_their_steps(controllers):
    start_duel(*controllers)

    def play(controller, stride):
        for turn in range(420 // stride):
            probe = units(controller.observe(), PROBE)[turn % 12]
            act(controller, command(MOVE, [probe.tag], (32, 32)))
            controller.step(stride)
        return controller.save_replay()

    first, second = together(lambda: play(controllers[0], 7), lambda: play(controllers[1], 60))
    assert first == second


def test_to_leave_is_to_surrender_and_both_can_play_again(controllers):
    host, guest = controllers
    start_duel(host, guest)
    step_both(host, guest, 8)
    for request in ("create_game", "restart_game", "start_replay"):
        assert send(host, **{request: {}}).error
    host.leave()
    guest.step(8)
    assert results(guest.observe()) == {1: "Defeat", 2: "Victory"}
    info = guest.replay_info(guest.save_replay())
    assert info.game_duration_loops == 8 and info.player_info[1].player_result.result == api.Victory
    guest.leave()
    assert start_duel(guest, host) == [1, 2]


def test_a_real_time_game_goes_on_while_one_is_silent_and_ends_when_it_quits(controller, served_install):
    with launch(served_install) as guest:
        start_duel(controller, guest, realtime=True)
        assert controller.observe(target_game_loop=10).observation.game_loop >= 10
    assert act(controller, api.Action()) == ["NotSupported"]
    assert results(controller.observe(target_game_loop=10_000)) == {1: "Victory", 2: "Defeat"}
