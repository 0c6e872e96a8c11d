import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import alphastar
from alphastar import UsageError
from alphastar.model.agent import Agent
from alphastar.training.games import players
from alphastar.training.run.config_files import load_config
from alphastar.training.stages.beginnings import given_agents
from tests.agents import small_agent
from tests.training.tiny import ALONE, TINY, ask, printed

FIGHT = "stalkers-and-zealots"
SPY = """
import pathlib, alphastar
pathlib.Path(__file__).with_suffix(".imported").touch()
class Idle(alphastar.PythonBot):
    delay = 128
    def step(self, view):
        return None
"""


@pytest.fixture(scope="module")
def sparred(tmp_path_factory):
    """A run whose main agent trained against a user's bot."""
    folder = tmp_path_factory.mktemp("sparred")
    (folder / "spy.py").write_text(SPY)
    rival = f"py:{folder / 'spy.py'}:Idle"
    config = load_config("smoke", [*TINY[1::2], ALONE, f"league.learners.main.rival={rival}"])
    return folder, rival, alphastar.train(config, folder / "run", quiet=True)


def test_importing_the_package_loads_nothing_else():
    code = "import sys, alphastar; print([m for m in sys.modules if m.startswith(('alphastar.', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_type_checkers_and_programs_see_the_same_names():
    tree = ast.parse(Path(alphastar.__file__).read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    homes = {one.name: node.module for node in imports if "alphastar" in node.module for one in node.names}
    assert homes == {name: getattr(alphastar, name).__module__ for name in alphastar.__all__}
    assert not hasattr(alphastar, "mach")


def test_a_match_is_the_one_that_the_command_plays_and_leaves_torch_as_it_was(capsys):
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    played = alphastar.match("bot:teacher", "bot:random", 6, seed=3, map=FIGHT, quiet=True)
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert after == 3 and capsys.readouterr() == ("", "")
    assert played.wins == sum(game.score == 1 for game in played.results) > played.losses
    assert played.to_json() == ask(
        "match", "bot:teacher", "bot:random", "--games", 6, "--seed", 3, "--map", FIGHT
    )


def test_a_tournament_takes_players_of_every_form(tmp_path):
    small_agent().save(tmp_path / "a.agent")
    entered = {
        "file": tmp_path / "a.agent",
        "loaded": alphastar.load_player("bot:teacher"),
        "named": "bot:random",
    }
    table = alphastar.tournament(entered, 2, map=FIGHT).payoff
    assert table.players == tuple(entered) and table.games.tolist() == [[0, 2, 2], [2, 0, 2], [2, 2, 0]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: alphastar.match("bot:teacher", "bot:random", 0), "games must be from 1"),
        (lambda: alphastar.match("bot:teacher", "bot:random", temperature=0), "temperature must"),
        (lambda: alphastar.match("bot:teacher", 3), "int is not a player"),
        (lambda: alphastar.tournament(["bot:teacher"] * 2), "each named once"),
        (lambda: alphastar.train("smoke", "unused", {"league": {"frame": 1}}), "mean 'frames'"),
        (lambda: alphastar.Run("nowhere"), "nowhere"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_a_run_reads_back_what_training_returned(sparred):
    folder, rival, summary = sparred
    run = alphastar.Run(folder / "run")
    assert run.payoff().to_json() == summary.payoff.to_json()
    assert run.nash().weights == pytest.approx(summary.standings.mixture.weights)
    assert any((game.first, game.second) == ("main", rival) for game in run.results())
    assert run.curve("main", "policy_loss")[-1][0] == run.player("main").card.frames >= 700
    assert run.curve("imitation", "loss")[0][1] > 0
    with pytest.raises(UsageError, match="mean 'policy_loss'"):
        run.curve("main", "policy_los")


def test_reading_a_run_imports_none_of_the_code_that_it_names(sparred, tmp_path):
    folder, rival, _ = sparred
    run = folder / "run"
    (folder / "spy.imported").unlink()
    assert (
        json.loads((run / "run.json").read_text())["config"]["league"]["learners"]["main"]["rival"] == rival
    )
    for command in ("payoff", "nash", "ratings", "lineage"):
        ask("league", command, run)
    ask("league", "relative", run, shutil.copytree(run, tmp_path / "copy"), "--games", 1, "--players", 1)
    ask("players", run)
    ask("match", f"{run}:main", f"{run}:nash", "--games", 1)
    printed("export", f"{run}:main", "--out", tmp_path / "main.agent")
    printed("dashboard", run, "--html", tmp_path / "page.html")
    assert not (folder / "spy.imported").exists()


def test_a_private_ray_is_refused_once_it_could_no_longer_be_kept_to_loopback(tmp_path, monkeypatch):
    monkeypatch.delenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", raising=False)
    code = (
        "import ray; ray.init = None\n"
        "from alphastar.training.run import config\n"
        "from alphastar.training.workers import crew\n"
        "crew.hire(config.WorkersConfig()).__enter__()"
    )
    finished = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert "imported Ray before" in finished.stderr


def test_pretrained_agents_are_listed_and_usable_only_if_their_files_exist(tmp_path, monkeypatch):
    def listed():
        return [one["name"] for one in ask("players") if one["kind"] == "pretrained"]

    monkeypatch.setattr(players, "PRETRAINED", tmp_path)
    assert listed() == []
    with pytest.raises(UsageError, match=r"no agent pretrained:protoss. It has none"):
        alphastar.load_player("pretrained:protoss")
    small_agent().save(tmp_path / "protoss.agent")
    assert listed() == ["pretrained:protoss"]
    with pytest.raises(UsageError, match=r"no agent pretrained:zerg. It has pretrained:protoss"):
        alphastar.load_player("pretrained:Zerg")
    assert alphastar.match("pretrained:Protoss", "bot:random", 2, map=FIGHT).games == 2
    config = load_config("smoke", ["start_from=pretrained:protoss"])
    assert given_agents(config) == {"Protoss": tmp_path / "protoss.agent"}
    printed("export", "pretrained:protoss", "--half", "--out", tmp_path / "half.agent")
    printed("export", "pretrained:protoss", "--out", tmp_path / "copy.agent")
    whole, half = (Agent.load(tmp_path / f"{name}.agent") for name in ("copy", "half"))
    for name, weight in half.network().state_dict().items():
        assert half.weights[name].itemsize == 2
        np.testing.assert_allclose(weight.cpu(), whole.weights[name], rtol=1e-3, atol=1e-6)
    assert Agent.load(tmp_path / "copy.agent").card == small_agent().card


def test_a_run_may_have_the_name_of_a_prefix(sparred, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("py", "pretrained"):
        shutil.copytree(sparred[0] / "run", name)
        assert alphastar.load_player(f"{name}:main").members == (Path(name, "agents", "main.agent"),)
