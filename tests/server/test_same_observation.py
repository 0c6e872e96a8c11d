"""A game between two teachers, played on the engine and, command for command, through the sockets."""

import numpy as np
import pytest

from alphastar.game.action import Result
from alphastar.game.controller import SEAT
from alphastar.game.engine import Computer, GameSetup
from alphastar.game.observation import OBSERVATION
from alphastar.sc2.actions import to_messages
from alphastar.sc2.ids import Ids
from alphastar.sc2.observations import Observer
from alphastar.server.computer import ComputerPlayer
from alphastar.sim.engine import Sim
from tests.server.clients import api, start_duel, together
from tests.server.stage import assert_same, assert_same_map

SIDES, STRIDE = np.arange(2), 22


def advance(sim, loops):
    sim.sleep(SIDES, np.full(2, loops))
    return len(sim.run()[1]) > 0


@pytest.mark.parametrize(
    ("seed", "races", "builds"),
    [
        (1, ("Terran", "Zerg"), ("Timing", "Air")),
        pytest.param(2, ("Protoss", "Terran"), ("Macro", "Power"), marks=pytest.mark.slow),
        pytest.param(3, ("Zerg", "Protoss"), ("Macro", "Timing"), marks=pytest.mark.slow),
    ],
)
def test_the_same_game_gives_the_same_observations(controllers, seed, races, builds):
    start_duel(*controllers, races, seed=seed)
    sim, served, seats = Sim(1), np.zeros(2, OBSERVATION), np.zeros(2, SEAT)
    sim.start(0, GameSetup(seed, "small", 2**19, races))
    sim.run()
    rng = np.random.default_rng(seed)
    bots = [
        ComputerPlayer(Computer("CheatVision", build), races[side], side, seats, rng)
        for side, build in enumerate(builds)
    ]
    observers = [
        Observer(one.game_info(), Ids(one.data_raw()), served[side]) for side, one in enumerate(controllers)
    ]
    is_over = False
    while True:
        for side, controller in enumerate(controllers):
            observers[side].read(controller.observe().observation)
            assert_same(served[side], sim.observations[side])
        if is_over or served["loop"][0] > 15_000:
            break
        accepted = []
        for bot, controller in zip(bots, controllers, strict=True):
            commands = bot.decide(sim.observations)
            if list(controller.actions(api.RequestAction(actions=to_messages(commands[0]))).result) == [
                Result.SUCCESS
            ]:
                accepted.append((np.array([bot.side]), commands))
        together(lambda: controllers[0].step(STRIDE), lambda: controllers[1].step(STRIDE))
        is_over = advance(sim, 1)  # The latency of a two-agent game.
        for sides, commands in accepted:
            sim.issue(sides, commands)
        is_over = is_over or advance(sim, STRIDE - 1)
    assert served["loop"][0] > 3000
    for side in SIDES:
        assert_same_map(served[side]["map"], sim.observations[side]["map"])
