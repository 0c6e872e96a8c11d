"""From made-up records to the tables and files."""

import csv
import re

import pytest
from rich.console import Console

from alphastar.compare.findings import Findings
from alphastar.compare.folder import Record
from alphastar.compare.plan import plan_study
from alphastar.compare.plot import plot_findings
from alphastar.compare.report import describe, write_csv
from alphastar.compare.study import load_study

# Of 400 games on the middle seed. Not in the order of their names, in which the contests are kept.
WINS = {"weak": 100, "strong": 300, "alike": 304}


@pytest.fixture(scope="module")
def findings():
    variants = ["weak", "strong:rl.upgo_weight=0", "alike:rl.upgo_weight=2"]
    study = load_study(base="skirmish", variants=variants, reference="strong")
    plan = plan_study(study)

    def record(wins=200, code="old", opponents=1, players=5):
        series = [{"wins": wins, "draws": 0, "losses": 400 - wins}] * opponents
        figures = {"series": series, "players": [""] * players, "frames": 1000, "league_cpu_s": 61}
        return Record(identity="", code=code, cpu_s=1, figures=figures)

    records = dict.fromkeys(plan.tasks, record())
    for name, trials in plan.trials.items():
        for luck, trial in zip((-12, 0, 12), trials, strict=True):
            records[trial.opponents] = record(WINS[name] + luck, opponents=3)
            records[trial.best_response] = record(400 - WINS[name] + luck)
            records[trial.forgetting] = record(200 + 5 * luck, "new", players=3 if name == "weak" else 5)
    for (first, second), tasks in plan.contests.items():
        for luck, task in zip((-12, 0, 12), tasks, strict=True):
            records[task] = record(200 + (WINS[first] - WINS[second]) // 2 + luck)
    return Findings.of(study, plan, records)


def test_each_figure_is_from_its_own_variants_side(findings):
    assert {key: one.mean for key, one in findings.variants["weak"].measures.items()} == pytest.approx(
        {"relative_performance": 0.25, "opponents": 0.25, "forgetting": 0.5, "best_response": 0.75}
    )
    better = [one.better for one in findings.verdicts["weak", "strong"].values()]
    assert better == ["strong", "strong", None, "strong"]


def test_the_report_says_what_cannot_be_told_and_what_to_beware_of(findings, tmp_path):
    console = Console(width=80, record=True, markup=False)
    for part in describe(findings):
        console.print(part, soft_wrap=isinstance(part, str))
    text = console.export_text()
    assert "Cannot be told apart on any measure: strong and alike." in text
    assert re.search(r"^1 weak +- +25 +24 *\n +18-32 +17-32", text, re.MULTILINE)
    assert "2 versions of the code" in text and "weak has fewer snapshots" in text
    write_csv(findings, tmp_path / "results.csv")
    row = next(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
    assert (row["variant"], row["mean"], row["games"], row["seed_1"]) == ("weak", "0.25", "1200", "0.25")
    plot_findings(findings, tmp_path / "results.png")
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")
