"""The client loop against a mock of a ladder's proxy."""

import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
from websockets.sync.server import serve

from alphastar.addresses import LOOPBACK
from alphastar.game.action import ACTION
from alphastar.game.controller import Decisions
from alphastar.game.rate_limit import MAX_ACTIONS, WINDOW_LOOPS
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.live import client as client_module
from alphastar.live.client import Client
from alphastar.live.connection import connected
from alphastar.live.contract import Invitation
from alphastar.live.pilot import Pilot
from alphastar.live.rehearsal import mock_game
from alphastar.protocol import messages
from alphastar.sc2.process import EngineFault

LAST_LOOP = 300


class Proxy:
    """A game in which nothing moves, won at LAST_LOOP."""

    def __init__(self, ending="result"):
        self.ending, self.loop, self.requests = ending, 0, []

    def loops_of(self, kind):
        return [loop for loop, asked in self.requests if asked == kind]

    def converse(self, socket):
        for frame in socket:
            assert isinstance(frame, bytes)
            if self.loop >= LAST_LOOP and self.ending == "hang up":
                return
            socket.send(self.answer(messages().Request.FromString(frame)).SerializeToString())

    def answer(self, request):
        kind, (game_info, observation) = request.WhichOneof("request"), mock_game("Protoss")
        self.requests.append((self.loop, kind))
        self.loop = max(self.loop + request.step.count, request.observation.game_loop)
        is_over = self.loop >= LAST_LOOP
        if is_over and kind == "step" and self.ending == "error":
            return messages().Response(error=["Game has already ended"], status="in_game")
        observation.game_loop = 2**32 - 1 if is_over and self.ending == "shell" else self.loop
        results = [{"player_id": 1, "result": "Victory"}] * is_over
        replies = {
            "join_game": {"player_id": 1},
            "game_info": game_info,
            "observation": {"observation": observation, "player_result": results},
        }
        return messages().Response(**{kind: replies.get(kind, {})}, status="ended" if is_over else "in_game")


class Restless:
    """Moves its worker every loop, after calling `hook` with the loop."""

    def __init__(self, hook=lambda loop: None):
        self.hook = hook

    def begin(self, side, seat):
        pass

    def decide(self, observations, seats, sides):
        self.hook(observations["loop"][0])
        actions = np.zeros(1, ACTION)
        actions["function"], actions["count"], actions["delay"] = FUNCTIONS["Move_pt"], 1, 1
        actions["selected"][0, 0] = 1
        return Decisions(actions)


@contextmanager
def serving(proxy):
    with serve(proxy.converse, LOOPBACK, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.socket.getsockname()[1]


def play(proxy, controller, realtime=False):
    client = Client(Pilot(controller, "Protoss", Statistic()))
    client.await_rehearsal()
    with serving(proxy) as port, connected(LOOPBACK, port, realtime) as connection:
        return client.play(connection, Invitation(port, None, realtime=realtime))


@pytest.mark.parametrize("realtime", [False, True])
def test_the_rate_limit_holds_and_real_time_never_steps(realtime):
    proxy = Proxy()
    assert play(proxy, Restless(), realtime).result == "Win"
    loops = np.array(proxy.loops_of("action"))
    assert (loops[MAX_ACTIONS:] - loops[:-MAX_ACTIONS]).min() == WINDOW_LOOPS
    assert bool(proxy.loops_of("step")) != realtime


def test_a_failed_decision_costs_one_action():
    proxy = Proxy()
    report = play(proxy, Restless(lambda loop: {}[loop] if loop == 3 else None))
    assert (report.result, report.failed_decisions) == ("Win", 1)
    assert 3 not in proxy.loops_of("action") and len(proxy.loops_of("action")) == report.decisions - 1


def test_the_game_goes_on_through_a_long_thought(monkeypatch):
    monkeypatch.setattr(client_module, "PATIENCE_S", 0.01)
    proxy = Proxy()

    def outwait_five_loops(loop):
        deadline = time.monotonic() + 20
        while loop and proxy.loop < min(loop + 5, LAST_LOOP) and time.monotonic() < deadline:
            time.sleep(0.001)

    assert play(proxy, Restless(outwait_five_loops)).result == "Win"
    assert np.diff(proxy.loops_of("action")).min() > 5


@pytest.mark.parametrize("ending", ["error", "shell"])
def test_an_irregular_ending_gives_the_result(ending):
    report = play(Proxy(ending), Restless())
    assert report.result == "Win" and report.game_loops < 2 * LAST_LOOP


def test_a_ladder_that_hangs_up_is_a_fault_and_not_a_wait():
    with pytest.raises(EngineFault):
        play(Proxy("hang up"), Restless())
