"""`export`, and its zip at play against python-sc2 on a host that has only the documented libraries."""

import json
import os
import shutil
import sys
import zipfile
from importlib import metadata

import numpy as np
import pytest
from packaging.requirements import Requirement

from alphastar.cli.live import export
from alphastar.errors import UsageError
from alphastar.live.contract import Invitation
from alphastar.live.launcher import HOST_LIBRARIES
from alphastar.live.lobby import open_lobby
from alphastar.live.packing import SHARES_FILE, library_files
from alphastar.model.agent import Agent
from alphastar.sc2.install import Install
from alphastar.sc2.process import interface_options
from alphastar.training.games.players import Player


def with_requirements(names):
    found = set(names)
    for name in names:
        needs = map(Requirement, metadata.requires(name) or ())
        found |= with_requirements([one.name for one in needs if not one.marker or one.marker.evaluate()])
    return found


def bare_host(folder, libraries):
    """The command and environment of a Python that has these libraries alone."""
    for name in with_requirements(libraries):
        tops = {place.split("/")[0] for place, _ in library_files(name)}
        for top in tops - {path.name for path in folder.iterdir()}:
            (folder / top).symlink_to(metadata.distribution(name).locate_file(top))
    return [sys.executable, "-S"], os.environ | {"PYTHONPATH": str(folder)}


@pytest.fixture
def bot_folder(agent_file, tmp_path_factory, pytestconfig):
    """Unzipped afresh beside the `data/` of earlier runs, as on a ladder."""
    zipped, folder = tmp_path_factory.mktemp("zip") / "bot.zip", pytestconfig.cache.mkdir("ladder_bot")
    export(str(agent_file), zipped, ladder=True)
    for old in folder.iterdir():
        if old.is_dir() and old.name != "data":
            shutil.rmtree(old)
    shutil.unpack_archive(zipped, folder)
    return folder


@pytest.mark.parametrize(
    ("realtime", "surrender_loop", "results"),
    [
        (False, 1000, ("Win", "Defeat")),
        pytest.param(True, 300, ("Win", "Defeat"), marks=pytest.mark.slow),
        pytest.param(False, 30_000, ("Loss", "Victory"), marks=pytest.mark.slow),
    ],
)
def test_the_zip_finishes_a_game_against_python_sc2(
    realtime, surrender_loop, results, bot_folder, served_install, start, start_rival, tmp_path
):
    python, environment = bare_host(tmp_path, HOST_LIBRARIES)
    with open_lobby(Install.find(served_install), "SimSmall", realtime) as lobby:
        theirs, ours = lobby.invitations
        command = [*python, bot_folder / "run.py", *ours.to_flags(), "--OpponentId", "a-b", "--Real"]
        bot = start(command, cwd=tmp_path, env=environment)
        rival = start_rival(*theirs.to_flags(), "--SurrenderLoop", surrender_loop)
        report = bot.report()
        assert (report["result"], rival.report()["result"]) == results
    assert report["failed_decisions"] == 0 and (realtime or report["decisions"] > 5)
    assert any((bot_folder / "data").rglob("*.nbc"))


def test_a_host_without_a_library_is_told_which(bot_folder, start, tmp_path):
    python, environment = bare_host(tmp_path, set(HOST_LIBRARIES) - {"numba"})
    bot = start([*python, bot_folder / "run.py", "--help"], env=environment).process
    assert "needs numba." in bot.communicate()[1] and bot.returncode == 1


def test_the_join_keeps_to_the_port_contract():
    invitation = Invitation.from_flags(["--GamePort", "5", "--StartPort", "100", "--OpponentId", "x"])
    request = invitation.join_request("Protoss", "bot", interface_options())
    (client,) = request.client_ports
    assert (request.server_ports.game_port, request.server_ports.base_port) == (102, 103)
    assert (client.game_port, client.base_port) == (104, 105)
    alone = Invitation.from_flags(["--GamePort", "5"]).join_request("Protoss", "bot", interface_options())
    assert not alone.HasField("server_ports") and not alone.client_ports


def test_an_exported_agent_is_the_same_agent(agent_file, tmp_path):
    export(str(agent_file), tmp_path / "copy.agent")
    original, copy = Agent.load(agent_file), Agent.load(tmp_path / "copy.agent")
    assert copy.card == original.card
    assert all(np.array_equal(copy.weights[name], array) for name, array in original.weights.items())


def test_a_mixture_goes_only_into_a_zip(agent_file, tmp_path, monkeypatch):
    other = shutil.copy(agent_file, tmp_path / "other.agent")
    mixture = Player("run:nash", "Protoss", "mixture", (agent_file, other), (3.0, 1.0))
    monkeypatch.setattr("alphastar.training.games.players.find_player", lambda name: mixture)
    with pytest.raises(UsageError, match="mixture of small, other"):
        export("run:nash", tmp_path / "nash.agent")
    export("run:nash", tmp_path / "nash.zip", ladder=True, bundle=["psutil"])
    with zipfile.ZipFile(tmp_path / "nash.zip") as archive:
        shares = json.loads(archive.read(SHARES_FILE))
        assert list(shares.values()) == [0.75, 0.25]
        assert {*shares, "run.py", "spares/psutil/__init__.py"} <= set(archive.namelist())


def test_what_cannot_be_exported_leaves_no_file(agent_file, tmp_path):
    with pytest.raises(UsageError, match="no weights"):
        export("bot:protoss-teacher", tmp_path / "bot.agent")
    with pytest.raises(UsageError, match="cannot be bundled"):
        export(str(agent_file), tmp_path / "bot.zip", ladder=True, bundle=["no-such-library"])
    assert not any(tmp_path.iterdir())
