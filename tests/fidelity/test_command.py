import json
import shutil
from pathlib import Path

import pytest

from tests.program import answer, run


def test_the_engine_is_true_to_the_ladder_replays(shared_data):
    report = answer("fidelity", shared_data / "replays" / "ladder")
    assert (report["replays"], report["players"], report["skipped"], report["passed"]) == (42, 84, {}, True)
    assert report["income_error"] <= report["baseline_error"] / 2
    assert [abs(figures["bias"]) <= 0.03 for figures in report["races"].values()] == [True] * 3
    assert report["building_lag_p90_s"] <= 10
    assert report["other_steps_never_begun"] < 0.01 * report["other_steps"]


@pytest.mark.parametrize("rate", [0.85, 1.15])
@pytest.mark.parametrize("stride", [8, pytest.param(1, marks=pytest.mark.slow)])
def test_mining_15_percent_off_fails(shared_data, tmp_path, rate, stride):
    for path in sorted((shared_data / "replays" / "ladder").iterdir())[::stride]:
        shutil.copy(path, tmp_path)
    finished = run("fidelity", tmp_path, "--mining-rate", rate, "--json")
    report = json.loads(finished.stdout)
    assert finished.returncode == 1 and not (report["passed"] or report["bounds"]["income_error"])
    assert [figures["bias"] / (rate - 1) > 0.8 for figures in report["races"].values()] == [True] * 3
    assert report["bounds"]["building_lag"] == (rate > 1)


def test_files_that_cannot_be_played_are_listed_by_reason(shared_data, tmp_path):
    shutil.copytree(shared_data / "replays" / "awkward", tmp_path / "awkward")
    whole = (shared_data / "replays" / "ladder" / "4.9.3-TvZ-06.SC2Replay").read_bytes()
    (tmp_path / "whole.SC2Replay").write_bytes(whole)
    (tmp_path / "cut.SC2Replay").write_bytes(whole[:20_000])
    report = json.loads(run("fidelity", tmp_path, "--json").stdout)
    reasons = {Path(file).stem: reason for reason, files in report["skipped"].items() for file in files}
    assert report["replays"] + len(reasons) == 16 and "whole" not in reasons
    assert reasons["cut"] == "damaged or not a replay"
    assert reasons["4.10.0-api-agent-vs-agent"] == "commands of an agent or of an unknown build"
    assert reasons["4.10.0-stripped-no-tracker"] == "no tracker events"
    assert reasons["4.10.3-very-short"] == "shorter than four minutes"
    assert reasons["5.0.16-eight-worker-start"] == "not 12 starting workers"
    assert reasons["5.0.7-archon-mode"] == "not a 1v1"


def test_a_folder_with_nothing_to_play_is_an_error_that_says_why(tmp_path):
    (tmp_path / "notes.SC2Replay").write_text("not a replay")
    finished = run("fidelity", tmp_path, "--json")
    assert (finished.returncode, finished.stdout) == (1, "")
    assert "damaged or not a replay (1)" in finished.stderr and "Traceback" not in finished.stderr
