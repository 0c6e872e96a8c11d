"""Whatever stops a run, running it again loses nothing."""

import contextlib
import io
import multiprocessing
import resource
import shutil
import time
from collections import Counter

import numpy as np
import pytest

from alphastar.learning.optimiser import Checkpoint
from alphastar.model.agent import Agent
from alphastar.model.card import read_card
from alphastar.training.learners.trainee import Trainee
from league.errors import LeagueError
from league.league import League
from league.payoff import Payoff
from tests.training.tiny import ask, measurements, members, printed, results, training

STAGES = ("teachers", "imitation", "league", "evaluation")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "run"
    ask(*training(folder))
    return folder


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def weights(folder, name):
    return Agent.load(folder / "agents" / f"{name}.agent").weights["function.logits.weight"]


def kept(folder):
    """The games and the snapshots that the run has recorded."""
    try:
        frozen = [name for name, member in members(folder).items() if member.frozen]
        return results(folder), {name: (folder / "agents" / f"{name}.agent").read_bytes() for name in frozen}
    except LeagueError:  # Killed before it had a store.
        return [], {}


def assert_holds(folder, before):
    games, snapshots = kept(folder)
    assert games[: len(before[0])] == before[0] and before[1].items() <= snapshots.items()
    return games, snapshots


def progress(folder, teacher_games, frames):
    """The stage that the run is in, and something that changes as it gets on there."""
    checkpoint = folder / "checkpoints" / "imitation.safetensors"
    if (decoded := len(list(folder.glob("dataset/[!.]*")))) < teacher_games:
        return "teachers", decoded
    if not (folder / "agents" / "imitation.agent").exists():
        return "imitation", checkpoint.exists() and checkpoint.stat().st_mtime_ns
    main = members(folder).get("main")
    if main and main.steps >= frames:
        return "evaluation", len(results(folder))
    agent = folder / "agents" / "main.agent"
    return "league", agent.exists() and read_card(agent).frames


@pytest.mark.parametrize("kills", [1, pytest.param(5, marks=pytest.mark.slow)])
def test_a_run_killed_at_random_moments_in_every_stage_loses_nothing_and_counts_nothing_twice(
    tmp_path, kills
):
    folder, games, frames = tmp_path / "run", 70 * kills, 900 * kills
    arguments = training(
        folder,
        *(f"teachers.games={games}", f"imitation.frames={5000 * kills}", f"league.frames={frames}"),
        *(f"league.rules.{key}={200 + 150 * kills}" for key in ("snapshot_steps", "forced_snapshot_steps")),
        *("checkpoint_s=0.1", f"evaluation.focused_games={4 * kills}"),
    )
    # Each life is a fork of one process that has done the imports.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["alphastar.training.pipeline", "alphastar.cli.main", "torch._dynamo"])
    rng, state, struck = np.random.default_rng(0), ([], {}), Counter()
    for stage in np.repeat(STAGES, kills):
        before, process = progress(folder, games, frames), processes.Process(target=printed, args=arguments)
        process.start()
        while (now := progress(folder, games, frames)) == before or STAGES.index(now[0]) < STAGES.index(
            stage
        ):
            assert process.is_alive()
            time.sleep(0.02)
        time.sleep(rng.uniform(0, 0.03 if stage == "teachers" else 0.4))
        process.kill()
        process.join()
        assert process.exitcode == -9
        struck[progress(folder, games, frames)[0]] += 1
        state = assert_holds(folder, state)
    assert set(struck) == set(STAGES)

    summary = ask(*arguments)
    recorded, snapshots = assert_holds(folder, state)
    repeats = Counter((game.evaluation, game.first, game.second, game.seed) for game in recorded)
    # An evaluation plays each map twice, once from each start.
    assert all(count <= 1 + is_evaluation for (is_evaluation, *_), count in repeats.items())
    assert summary["payoff"] == Payoff.from_results(sorted(snapshots), recorded).to_json()
    assert summary["nash"]["left_out"] == [] and summary["imitation_against_teachers"]["draws"] == 2
    assert {path.stem for path in folder.glob("agents/*-*")} == set(snapshots) - {"imitation"}
    steps = [entry.steps for entry in measurements(folder, "main")]
    assert steps == sorted(set(steps)) and steps[-1] >= frames
    assert not list(folder.rglob(".partial*"))


def test_a_finished_run_does_nothing_until_it_has_more_frames_and_then_goes_on_as_it_was(run):
    path = run / "checkpoints" / "main.safetensors"
    before, state = Checkpoint.load(path), kept(run)
    ask(*training(run))
    assert kept(run) == state
    ask(*training(run, "league.frames=1100", "workers.count=2", "rl.learning_rate=1e-9"))
    after = Checkpoint.load(path)
    assert_holds(run, state)
    updates = after.moments["0/step"] - before.moments["0/step"]
    assert 0 < updates < before.moments["0/step"] and 1100 <= after.agent.card.frames < 1400
    np.testing.assert_allclose(
        weights(run, "main"), before.agent.weights["function.logits.weight"], atol=1e-6
    )


class Crash(Exception):
    pass


@pytest.mark.parametrize(("owner", "step"), [(League, "add_snapshot"), (Trainee, "begin_anew")])
def test_an_exploiter_stopped_halfway_through_a_snapshot_keeps_its_exploit_and_still_resets(
    run, monkeypatch, owner, step
):
    original, life = getattr(owner, step), members(run)["main_exploiter"].life
    name = f"main_exploiter-{len(list(run.glob('agents/main_exploiter-*'))) + 1:03d}"

    def crash(*arguments):
        if (run / "agents" / f"{name}.agent").exists():
            raise Crash
        return original(*arguments)

    with monkeypatch.context() as patches, pytest.raises(Crash):
        patches.setattr(owner, step, crash)
        ask(*training(run, "league.frames=3000"))
    exploit = weights(run, "main_exploiter")
    ask(*training(run))
    assert (weights(run, name) == exploit).all() and (exploit != weights(run, "imitation")).any()
    assert (weights(run, "main_exploiter") == weights(run, "imitation")).all()
    assert members(run)["main_exploiter"].life == life + 1 and members(run)[name].frozen


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-2000] ^= 1
    path.write_bytes(content)


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@pytest.mark.parametrize(
    ("place", "spoil", "message"),
    [
        ("agents/main-001.agent", flip_a_bit, "main-001.agent is damaged"),
        ("agents/main-001.agent", lambda path: path.unlink(), "main-001.agent is missing"),
        ("checkpoints/main.safetensors", cut_short, "main.safetensors is damaged.*delete it"),
        ("league.sqlite", cut_short, "league.sqlite is damaged"),
        ("league.sqlite", lambda path: path.unlink(), "was lost or is from earlier"),
        ("run.json", cut_short, "run.json is damaged"),
    ],
)
def test_a_damaged_file_is_named_and_the_run_goes_on_once_it_is_restored(
    run, finished, place, spoil, message
):
    spoil(run / place)
    with pytest.raises(SystemExit, match=message):
        ask(*training(run, "league.frames=1100"))
    shutil.copy(finished / place, run / place)
    assert kept(run) == kept(finished)


def test_with_its_checkpoint_deleted_a_learner_goes_on_from_its_latest_snapshot(run, finished):
    (run / "checkpoints" / "main.safetensors").unlink()
    ask(*training(run))
    assert (weights(run, "main") == weights(finished, "main")).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("model.core_width=16", "model.core_width = 32, not 16"),
        ("league.rules.scheme=pfsp", "scheme = league, not pfsp"),
        ("imitation.frames=9000", "imitation.frames = 600"),
        ("league.learners.league_exploiter.fork_from=main-001", "fork_from = imitation"),
    ],
)
def test_a_change_that_the_run_cannot_take_is_refused(run, finished, change, message):
    with pytest.raises(SystemExit, match=message):
        ask(*training(run, change))
    assert (run / "run.json").read_bytes() == (finished / "run.json").read_bytes()


def test_other_maps_get_a_table_of_their_own(run, finished):
    table = ask(*training(run, "game.maps=72x64"))["payoff"]
    assert np.max(table["games"]) == 2 and len(results(run)) == 2 + np.sum(table["games"]) // 2


def test_a_learner_that_diverges_saves_nothing_of_it(run, finished):
    with pytest.raises(SystemExit, match=r"diverged.*rl\.learning_rate"):
        ask(*training(run, "league.frames=1100", "rl.learning_rate=1e30", "checkpoint_s=0.001"))
    assert_holds(run, kept(finished))
    assert (weights(run, "main") == weights(finished, "main")).all()


def test_imitation_that_diverges_goes_on_at_a_lower_rate(tmp_path):
    arguments = training(tmp_path, "checkpoint_s=0.001")[1:]
    with pytest.raises(SystemExit, match="diverged"):
        ask("imitate", *arguments, "--set", "imitation.learning_rate=1e30")
    ask("imitate", *arguments)
    assert np.abs(weights(tmp_path, "imitation")).max() < 10


@pytest.mark.parametrize("room_bytes", [100, 30_000, 1_500_000])
def test_a_full_disk_is_named_and_leaves_the_run_whole(run, finished, room_bytes):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(SystemExit, match=r"Cannot (write|use).*(room|free space)"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, limits[1]))
        try:
            with contextlib.redirect_stderr(io.StringIO()):  # The limit holds for pytest's capture too.
                ask(*training(run, "league.frames=1100"))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    ask(*training(run))
    assert kept(run) == kept(finished) and (weights(run, "main") == weights(finished, "main")).all()
