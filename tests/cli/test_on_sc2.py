"""Training and matches through the real game's launch path, on the served engine."""

import contextlib
import os
import shutil
import signal
import time

import numpy as np
import psutil
import pytest

from alphastar.model.agent import Agent
from league.store import ResultStore
from tests.program import answer, settings, start
from tests.server.fixtures import served_install  # noqa: F401
from tests.training.tiny import ALONE

SHORT = settings(
    "league.frames=1200",
    "league.games.league_exploiter=0",
    "game.minutes=2",
    "evaluation.series_games=2",
    "evaluation.games_per_pair=1",
    "imitation.frames=5000",
    "rl.critic_warm_up_frames=100",
)
# Launching engines takes most of the time, so this has the fewest players and series.
SHORTEST = SHORT + settings(
    ALONE,
    "league.frames=200",
    "game.minutes=0.5",
    "workers.count=1",
    "sc2.games=1",
    "teachers.games=4",
    "imitation.frames=2000",
    "evaluation.share=0",
    "evaluation.focused_games=0",
)


@pytest.fixture
def environment(served_install):  # noqa: F811
    return os.environ | {"SC2PATH": str(served_install)}


def engines_of(process):
    engines = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if "alphastar.server" in child.cmdline():
                engines.append(child)
    return engines


def is_gone(process):
    try:
        # Only `is_running` notices that another process has taken its id.
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("changes", "blows"), [(SHORTEST, 4), pytest.param([], 12, marks=pytest.mark.slow)])
def test_smoke_completes_while_its_engines_are_killed_and_frozen(tmp_path, environment, changes, blows):
    run = tmp_path / "run"
    arguments = "train", "smoke", "--engine", "sc2", "--out", run, *settings("sc2.deadline_s=25"), *changes
    process, rng, seen, struck = start(*arguments, env=environment), np.random.default_rng(0), set(), []
    while process.poll() is None:
        time.sleep(rng.uniform(0.5, 3))
        with contextlib.suppress(psutil.Error):
            seen.update(engines := engines_of(process))
            playing = [
                engine
                for engine in engines
                if any(one.status == "ESTABLISHED" for one in engine.net_connections())
            ]
            if playing and len(struck) < blows and (run / "agents" / "imitation.agent").exists():
                struck.append(signal.SIGSTOP if len(struck) % 3 == 1 else signal.SIGKILL)
                playing[rng.integers(len(playing))].send_signal(struck[-1])
    _, log = process.communicate()
    assert process.returncode == 0, log
    assert len(struck) == blows and all(map(is_gone, seen))
    payoff = answer("league", "payoff", run)
    assert payoff["engine"] == "sc2" and payoff["rules_hash"].startswith("served-")
    with ResultStore.open(run / "league.sqlite") as store:
        # A survivor is told that it has won when its opponent's engine dies. No game is won so early by play.
        assert all(game.score == 0.5 or game.length > 2500 for game in store.results())
    assert list((run / "replays" / "matches").glob("*.SC2Replay"))


@pytest.mark.parametrize(
    ("changes", "frames"), [(SHORTEST, 600), pytest.param(SHORT, 3500, marks=pytest.mark.slow)]
)
def test_a_run_begins_on_sim_and_goes_on_against_the_games_own_ai(tmp_path, environment, changes, frames):
    run = tmp_path / "run"
    on_sim = answer("train", "smoke", "--out", run, *changes)
    ladder = settings(
        "computer.difficulties=['VeryEasy','Easy']",
        "computer.promotion_games=2",
        "computer.promotion_win_rate=0.5",
    )
    on_sc2 = answer(
        "train",
        "smoke",
        "--out",
        run,
        "--engine",
        "sc2",
        *changes,
        *ladder,
        *settings(f"league.frames={frames}"),
        env=environment,
    )
    assert set(on_sim["payoff"]["players"]) < set(on_sc2["payoff"]["players"])
    with ResultStore.open(run / "league.sqlite") as store:
        assert {context["engine"] for context in store.contexts()} == {"sim", "sc2"}
        opponents = [game.second for game in store.results() if not game.evaluation]
    assert opponents[:2] == ["sc2:VeryEasy"] * 2 and set(opponents) == {"sc2:VeryEasy", "sc2:Easy"}
    assert Agent.load(run / "agents" / "main.agent").card.engine == "sc2"
    back_on_sim = answer("match", f"{run}:main", "bot:protoss-rush", "--games", 2)
    assert back_on_sim["engine"] == "sim" and back_on_sim["losses"] + back_on_sim["draws"] == 2


@pytest.mark.slow
def test_imitation_takes_the_replays_that_play_back_and_the_z_of_the_rest(tmp_path, environment, shared_data):
    replays, out = tmp_path / "replays", tmp_path / "run"
    arguments = "bot:protoss-rush", "sc2:very-easy", "--games", 1, "--save-replays", replays
    answer("match", *arguments, "--engine", "sc2", env=environment)
    shutil.copy(shared_data / "replays" / "ladder" / "4.9.2-PvT-04.SC2Replay", replays)
    arguments = "smoke", "--engine", "sc2", "--replays", replays, "--out", out, *SHORT
    process = start("imitate", *arguments, env=environment)
    _, log = process.communicate()
    assert process.returncode == 0, log
    assert "played back 2 sides" in log and "1, no installed build can play it" in log
    assert "Train_Sentry_quick" in Agent.load(out / "agents" / "imitation.agent").card.functions


def test_a_match_counts_for_its_first_player_when_that_is_the_games_ai(tmp_path, environment):
    arguments = "sc2:very-easy:macro", "bot:protoss-rush", "--games", 2, "--save-replays", tmp_path
    assert answer("match", *arguments, "--engine", "sc2", env=environment)["losses"] == 2
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".SC2Replay"] * 2 + [".asreplay"] * 2


def test_ctrl_c_ends_a_match_at_once_and_leaves_no_engine(environment):
    process = start(
        "match", "bot:protoss-air", "bot:protoss-greedy", "--engine", "sc2", "--games", 40, env=environment
    )
    while len(engines := engines_of(process)) < 4:
        assert process.poll() is None, process.communicate()
        time.sleep(0.2)
    process.send_signal(signal.SIGINT)
    _, log = process.communicate(timeout=30)
    psutil.wait_procs(engines, timeout=10)
    assert process.returncode != 0 and "Traceback" not in log and all(map(is_gone, engines))
