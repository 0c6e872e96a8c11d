"""Fixtures for any test that needs the served engine."""

import os
from pathlib import Path
from unittest import mock

import pytest

from alphastar.server.install import write_install
from alphastar.sim.maps import find_terrain
from alphastar.sim.maps.library import FOLDER_VARIABLE, write_map
from tests.ladder_maps import BASES, ladder_map

SC2_PYTHON = Path(__file__).resolve().parents[2] / ".venv-sc2" / "bin" / "python"


def sc2_bot_command(*flags):
    """The command line that runs `sc2_bot.py` on python-sc2."""
    if not SC2_PYTHON.exists():
        pytest.fail(
            "python-sc2 is missing. Run: python -m venv .venv-sc2 && .venv-sc2/bin/pip install burnysc2",
            pytrace=False,
        )
    return [str(SC2_PYTHON), str(Path(__file__).with_name("sc2_bot.py")), *map(str, flags)]


def _write(folder):
    """With a library of maps of its own, so that the user's plays no part."""
    with mock.patch.dict(os.environ, {FOLDER_VARIABLE: str(folder.parent / "library")}):
        write_install(folder)
    return folder


@pytest.fixture(scope="session")
def served_install(tmp_path_factory):
    """An SC2PATH whose game binary is the built-in engine."""
    return _write(tmp_path_factory.mktemp("served") / "StarCraftII")


@pytest.fixture(scope="session")
def ladder_install(served_install, shared_data):
    """The same, with the eight recorded ladder maps added."""
    for name in BASES:
        write_map(
            served_install.parent / "library" / f"{name}.json", find_terrain(ladder_map(shared_data, name))
        )
    return _write(served_install)
