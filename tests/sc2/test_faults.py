"""Irregular endings, and engines that hang, crash or leak, against a scripted binary."""

import math
import os
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from alphastar.errors import UsageError
from alphastar.game.action import Result
from alphastar.game.engine import Computer, GameSetup
from alphastar.sc2.engine import Sc2
from alphastar.sc2.process import GameProcess
from tests.sc2.driving import command, play_out
from tests.sc2.fake_engine import MAP, UNKNOWN_UNIT, write_fake_install

DUEL = GameSetup(0, MAP, 96)
SOLO = replace(DUEL, computer=Computer("Hard", "Rush"))
HOST, GUEST = 2, 1
slow = pytest.mark.slow


@pytest.fixture
def fake(tmp_path):
    """Makes an engine on a scripted install."""
    engines = []

    def make(script=None, games=1, **limits):
        engines.append(Sc2(games, write_fake_install(tmp_path, **script or {}), **limits))
        return engines[-1]

    yield make
    for engine in engines:
        engine.close()


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def score_of(engine, setup, record=False, **options):
    engine.start(0, setup, record)
    return play_out(engine, **options)[0][0]


@pytest.mark.parametrize("ending", ["late results", "step fails", "action fails", "empty shell"])
@pytest.mark.parametrize(
    ("setup", "winner", "score"),
    [(SOLO, HOST, 1), pytest.param(DUEL, GUEST, 0, marks=slow), pytest.param(SOLO, None, 0.5, marks=slow)],
)
def test_an_irregular_ending_gives_the_right_result_and_last_observation(fake, ending, setup, winner, score):
    engine = fake({"ending": ending, "end_loop": 40, "winner": winner})

    def act(side):
        if engine.observations["loop"][side] == 32:
            engine.issue(np.array([side]), command("Stop_quick", [1]))

    assert score_of(engine, setup, record=True, on_due=act) == score
    last = engine.observations[: 1 if setup.computer else 2]
    assert (last["unit_count"] == 2).all() and (last["loop"] == (32 if ending == "empty shell" else 40)).all()
    assert engine.native_replay(0) == b"replay"
    assert engine.track(0).frames["loop"][-1] == last["loop"][0]


def test_an_ending_with_no_result_counts_for_nobody(fake):
    assert math.isnan(score_of(fake({"ending": "no results", "end_loop": 40}), SOLO))


def test_a_result_stands_though_its_replay_is_lost(fake):
    engine = fake({"end_loop": 40, "winner": HOST, "fault": "crash in save_replay"})
    assert score_of(engine, SOLO, record=True) == 1 and engine.native_replay(0) is None


@pytest.mark.parametrize(
    ("setup", "harm"),
    [
        (DUEL, signal.SIGKILL),
        (SOLO, signal.SIGSTOP),
        pytest.param(SOLO, signal.SIGKILL, marks=slow),
        pytest.param(DUEL, signal.SIGSTOP, marks=slow),
    ],
)
def test_a_killed_or_frozen_engine_loses_its_game_and_is_replaced(fake, setup, harm):
    engine, harmed = fake(deadline_s=4), []

    def strike(side):
        if not harmed and engine.observations["loop"][side] == 32:
            harmed.extend(engine.pids())
            os.kill(harmed[-1], harm)

    assert math.isnan(score_of(engine, setup, on_due=strike))
    assert engine.observations["loop"][0] == 32 and engine.observations["unit_count"][0] == 2
    assert not any(map(is_alive, harmed))
    assert score_of(engine, setup) == 0.5


def test_a_frozen_game_holds_up_neither_the_others_nor_close(fake):
    engine, due = fake(games=2), []
    for game in range(2):
        engine.start(game, SOLO)
    while len(due) < 2:
        due += engine.run()[0].tolist()
    pids = engine.pids()
    os.kill(pids[0], signal.SIGSTOP)
    began = time.monotonic()
    engine.sleep(np.array(due), np.array([16, 16]))
    assert play_out(engine)[0] == {1: 0.5}
    engine.close()
    assert time.monotonic() - began < 10 and not any(map(is_alive, pids))


def test_an_engine_is_relaunched_every_so_many_games_and_if_it_died_idle(fake):
    engine, pids = fake(games_per_launch=2), []
    for game in range(4):
        assert score_of(engine, SOLO) == 0.5
        pids += engine.pids()
        if game == 2:
            os.kill(pids[-1], signal.SIGKILL)
    assert pids[0] == pids[1] and len(set(pids)) == 3 and not any(map(is_alive, pids[:3]))


def test_only_a_two_agent_game_is_left(fake):
    engine = fake({"fault": "crash in leave_game"})
    pids = [engine.pids() for _ in range(2) if score_of(engine, SOLO) == 0.5]
    assert pids[0] == pids[1]


def test_the_game_neither_writes_on_our_output_nor_is_sought_through_a_proxy(fake, capfd, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", ".test")
        assert score_of(fake(deadline_s=10), SOLO) == 0.5
    assert capfd.readouterr() == ("", "")


def test_an_engine_that_leaks_past_the_bound_loses_its_game(fake):
    engine = fake({"leak_mb": 40}, memory_limit_bytes=150 << 20)
    assert math.isnan(score_of(engine, SOLO))
    assert score_of(engine, replace(SOLO, time_limit_loops=16)) == 0.5


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("bad map", "InvalidMapData"),
        ("crash at launch", "failed to start .* in a row .*cannot open shared object file"),
        pytest.param("crash in join_game", "failed to start .*join_game", marks=slow),
        pytest.param("crash in step", "games in a row .*step", marks=slow),
    ],
)
def test_a_fault_that_never_heals_is_an_error(fake, fault, message):
    engine = fake({"fault": fault})
    with pytest.raises(UsageError, match=message):
        for _ in range(20):
            score_of(engine, SOLO)
    assert engine.pids() == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"map": "Flot"}, "Did you mean 'Flat'"),
        ({"computer": Computer("Elite")}, "no difficulty 'Elite'"),
        ({"computer": Computer("Hard", "Rash")}, "Did you mean 'Rush'"),
        ({"races": ("Protos", "Zerg")}, "Did you mean 'Protoss'"),
    ],
)
def test_a_bad_setup_is_refused_before_any_launch(fake, change, message):
    with pytest.raises(UsageError, match=message):
        fake().start(0, replace(SOLO, **change))


def test_unknown_ids_and_refused_commands_are_counted(fake):
    engine = fake()
    score_of(engine, SOLO, on_due=lambda side: engine.issue(np.array([side]), command("Stop_quick", [1])))
    assert engine.unknown_ids == {("unit", UNKNOWN_UNIT): 7}
    assert engine.command_results == {Result.NOT_ENOUGH_MINERALS: 6}


def test_a_launch_names_its_version_and_leaves_the_environment_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    install = write_fake_install(tmp_path)
    (tmp_path / "Versions" / "Base99999").mkdir()
    before = subprocess.check_output("env")
    with GameProcess(install, 75689, "ABC") as process:
        arguments = psutil.Process(process.pid).cmdline()
        assert subprocess.check_output("env") == before
    assert arguments[arguments.index("-dataVersion") + 1] == "ABC"
    assert not is_alive(process.pid) and not Path(arguments[arguments.index("-tempDir") + 1]).exists()


_PARENT = """
import signal, sys
from pathlib import Path
from alphastar.game.engine import GameSetup
from alphastar.sc2.engine import Sc2
from alphastar.sc2.install import Install

signal.signal(signal.SIGINT, signal.default_int_handler)
engine = Sc2(1, Install.find(Path(sys.argv[1])))
engine.start(0, GameSetup(0, "Flat", 96))
engine.run()
print(*engine.pids(), flush=True)
sys.stdin.readline()
raise RuntimeError
"""


@pytest.mark.parametrize("death", ["ctrl-c", "sigkill", pytest.param("exception", marks=slow)])
def test_nothing_outlives_a_parent_that_never_closes_its_engine(tmp_path, death):
    install, temporary = write_fake_install(tmp_path / "game"), tmp_path / "temporary"
    temporary.mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", _PARENT, install.root],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(temporary)},
        start_new_session=True,
    ) as parent:
        pids = [int(pid) for pid in parent.stdout.readline().split()]
        assert len(pids) == len(list(temporary.iterdir())) == 2
        os.kill(pids[0], signal.SIGSTOP)
        if death == "ctrl-c":
            os.killpg(parent.pid, signal.SIGINT)
        elif death == "sigkill":
            parent.kill()
    deadline = time.monotonic() + 15
    while any(map(is_alive, pids)) or any(temporary.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
