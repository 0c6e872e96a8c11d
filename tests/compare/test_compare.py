"""Whole studies of a few seconds."""

import csv
import gc
import json
import pickle
import shutil
import time
from unittest import mock

import pytest

from alphastar.compare import runner
from alphastar.compare.errands import run_errand
from alphastar.compare.meter import metered, seconds_in
from alphastar.training.learners.population import Population
from tests.program import answer, start
from tests.training.test_cluster import cluster  # noqa: F401 - a fixture.
from tests.training.tiny import ask, members, printed, results

STUDY = """
base = "skirmish"
seeds = 2

[set]
teachers.games = 4
model.core_layers = 1
imitation = { frames = 300, sequences = 8, held_back_games = 1 }
rl = { critic_warm_up_frames = 0, unrolls = 4 }
league = { frames = 300, games.main = 4, rules = { snapshot_steps = 150, forced_snapshot_steps = 150 } }
evaluation = { games_per_pair = 2, focused_games = 0 }

[measures]
games = 2
choosing_games = 2
players = 2
snapshots = 2
opponents = "bot:protoss-teacher"

[variants.alone]
ships = "imitation"

[variants.self_play]
league.rules.scheme = "self_play"
"""


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    gc.freeze()  # Collecting after each stage would else take half the time.
    yield "compare", tmp_path / "study.toml", "--out", tmp_path / "out"
    gc.unfreeze()


def finished(out):
    return {path.parent: path.read_text() for path in out.rglob("finished.json")}


def test_a_study_resumes_and_never_mixes_results(study):
    out, study, snapshot = study[-1], (*study, "--jobs", 1), Population._snapshot
    run = out / "runs" / "self_play" / "seed-0"

    def interrupt(population, trainee, **options):
        snapshot(population, trainee, **options)
        raise KeyboardInterrupt

    with mock.patch.object(Population, "_snapshot", interrupt), pytest.raises(SystemExit):
        printed(*study)
    before, games, cpu_s = finished(out), results(run), seconds_in(run / ".league-cpu")
    assert before and run not in before

    found = ask(*study)
    assert before.items() < finished(out).items() and results(run)[: len(games)] == games
    alone, self_play = found["variants"].values()
    assert alone["frames"] == [0, 0] and min(self_play["frames"]) >= 300
    assert self_play["league_cpu_s"][0] > cpu_s > 0
    assert list(alone["measures"]) == ["opponents", "best_response"] and len(self_play["measures"]) == 4
    edges = alone["by_variant"]["self_play"]["mean"], self_play["measures"]["relative_performance"]["mean"]
    assert sum(edges) == 1 and found["not_told_apart"] == [["alone", "self_play"]]
    assert json.loads((out / "results.json").read_text()) == found
    rows = {(row["variant"], row["measure"]): row for row in csv.DictReader((out / "results.csv").open())}
    assert float(rows["self_play", "forgetting"]["mean"]) == self_play["measures"]["forgetting"]["mean"]

    # One imitation agent for each seed begins every run, and a best response meets its target alone.
    (shared,) = out.glob("imitation/seed-0-*/agents/imitation.agent")
    responses = list(out.glob("responses/*/seed-0-*"))
    assert {(one / "agents/imitation.agent").read_bytes() for one in (run, *responses)} == {
        shared.read_bytes()
    }
    assert len(responses) == 2 and {game.second for game in results(responses[0])} <= {"study:result"}

    # A finished study does nothing more, wherever it has been moved to.
    done = finished(out)
    shutil.copytree(out, out.with_name("moved"))
    assert "No two variants can be told apart" in printed(*study, "--out", out.with_name("moved"))
    assert sorted(finished(out.with_name("moved")).values()) == sorted(done.values())
    with pytest.raises(SystemExit, match=r"was trained with rl\.td_lambda = .*, not 0\.5"):
        printed(*study, "--set", "rl.td_lambda=0.5")
    assert finished(out) == done and (out / "results.png").is_file()
    shutil.rmtree(out.with_name("moved") / "imitation")
    with pytest.raises(SystemExit, match=r"seed-0 began from .*imitation/seed-0-\w+, which is gone"):
        printed(*study, "--out", out.with_name("moved"))

    # Other budgets for the measures mean new games, and no new training.
    again = ask(*study, "--set", "measures.games=4", "--seeds", 1)["variants"]["self_play"]["measures"]
    assert again["best_response"]["games"] == 4 and again["best_response"]["interval"] is None
    assert {place.relative_to(out).parts[0] for place in finished(out).keys() - done} == {"measures"}


def test_a_folder_of_other_things_is_left_alone(study):
    with pytest.raises(SystemExit, match="not a study"):
        printed(*study, "--out", study[1].parent)
    assert list(study[1].parent.iterdir()) == [study[1]]


def test_cpu_time_adds_up_over_resumptions(tmp_path):
    (ledger := tmp_path / "cpu").write_text("\n5.000\n2.5\0\0")
    with metered(ledger):
        began = time.process_time()
        while time.process_time() < began + 0.05:
            pass
    assert 7.55 <= seconds_in(ledger) < 8


@pytest.mark.slow
def test_a_variant_that_diverges_stops_no_other_and_a_deleted_run_is_measured_anew(study):
    out, study = study[-1], (*study, "--jobs", 1, "--seeds", 1)
    with pytest.raises(SystemExit, match="training wild, seed 0: Training diverged"):
        printed(*study, "--variant", "wild:rl.learning_rate=1e30")
    done = finished(out)
    ask(*study)
    assert finished(out) == done
    shutil.rmtree(out / "runs" / "self_play")
    ask(*study)
    redone = {place.parent.name for place, _ in finished(out).items() - done.items()}
    assert redone == {"self_play"} and len(list(out.glob("responses/self_play/*"))) == 2


@pytest.mark.slow
def test_a_node_needs_none_of_the_studys_files(study):
    out = study[-1]

    def outcomes(schedule, workers, reporter):
        for errand in iter(schedule.next_errand, None):
            out.rename(hidden := out.with_name("hidden"))
            outcome = run_errand(pickle.loads(pickle.dumps(errand)))
            hidden.rename(out)
            yield outcome

    with mock.patch.object(runner, "_outcomes", outcomes):
        found = ask(*study, "--seeds", 1, "--ray", "unused")
    assert members(out / "runs/self_play/seed-0")["main"].steps == found["variants"]["self_play"]["frames"][0]


@pytest.mark.slow
def test_a_study_on_all_cores_survives_kills(study):
    out, kept = study[-1], {}
    for count in (1, 5):
        process = start(*study, "--jobs", 2)
        while len(finished(out)) < len(kept) + count:
            assert process.poll() is None, process.communicate()
            time.sleep(0.1)
        process.kill()
        process.wait()
        assert kept.items() <= finished(out).items()
        kept = finished(out)
    assert len(answer(*study, "--jobs", 2)["variants"]) == 2 and kept.items() <= finished(out).items()


@pytest.mark.slow
def test_a_study_runs_on_a_cluster(study, cluster, tmp_path):  # noqa: F811
    found = answer(*study, "--seeds", 1, "--ray", cluster.address, cwd=tmp_path)
    assert found["variants"]["self_play"]["measures"]["best_response"]["games"] == 2
