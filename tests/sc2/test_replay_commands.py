"""From a replay's raw actions to the steps of a demonstration."""

import numpy as np

from alphastar.game.action import MAX_DELAY, MAX_REPEAT, MAX_SELECTED
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.protocol import messages
from alphastar.sc2.ids import Ids
from alphastar.sc2.replay_commands import plan_steps

SPECIFIC_ATTACK, TRAIN_PROBE, BUILD_PYLON, CHARGE = 23, 1006, 881, 1819
POINT = {"x": 3, "y": 4}


def order(loop, ability, tags=(1 << 32,), **fields):
    command = {"ability_id": ability, "unit_tags": tags, **fields}
    return messages().Action(game_loop=loop, action_raw={"unit_command": command})


def camera(loop, x):
    return messages().Action(game_loop=loop, action_raw={"camera_move": {"center_world_space": {"x": x}}})


def plan(actions, end_loop=100):
    loops, commands = plan_steps(actions, end_loop, Ids())
    names = [FUNCTIONS.names[function] for function in commands["function"]]
    return dict(zip(loops.tolist(), names, strict=True)), commands


def test_abilities_become_generic_and_keep_their_arguments():
    toggle = {"toggle_autocast": {"ability_id": CHARGE, "unit_tags": [5]}}
    steps, commands = plan(
        [
            order(0, SPECIFIC_ATTACK, range(1, 100), target_world_space_pos=POINT, queue_command=True),
            order(7, SPECIFIC_ATTACK, target_unit_tag=1 << 33),
            messages().Action(game_loop=9, action_raw=toggle),
        ]
    )
    assert steps == {0: "Attack_pt", 7: "Attack_unit", 9: "Effect_Charge_autocast"}
    assert commands[["x", "y", "queued", "count"]][0].item() == (3, 4, True, MAX_SELECTED)
    assert commands["target_tag"][1] == 1 << 33


def test_no_ops_fill_long_gaps_from_the_start_to_the_end():
    steps, _ = plan([order(2 * MAX_DELAY, TRAIN_PROBE), order(999, TRAIN_PROBE)], 3 * MAX_DELAY + 1)
    assert list(steps) == [0, MAX_DELAY, 2 * MAX_DELAY, 3 * MAX_DELAY]
    assert list(steps.values()) == ["no_op", "no_op", "Train_Probe_quick", "no_op"]


def test_repeats_within_a_loop_are_counted():
    _, commands = plan([order(0, TRAIN_PROBE)] * 2 + [order(5, TRAIN_PROBE)] * 9 + [order(6, TRAIN_PROBE)])
    assert commands["repeat"].tolist() == [2, MAX_REPEAT, 1]


def test_a_run_of_camera_moves_collapses_to_its_last_and_yields_to_an_order():
    moves = [camera(loop, loop) for loop in (1, 2, 3, 8, 11, 12)]
    steps, commands = plan([*moves, order(8, TRAIN_PROBE)])
    assert steps == {0: "no_op", 3: "raw_move_camera", 8: "Train_Probe_quick", 12: "raw_move_camera"}
    assert np.array_equal(commands["x"], [0, 3, 0, 12])


def test_what_the_vocabulary_cannot_say_is_left_out():
    steps, _ = plan([order(1, 60_000), order(2, BUILD_PYLON), messages().Action(game_loop=3, action_raw={})])
    assert steps == {0: "no_op"}
