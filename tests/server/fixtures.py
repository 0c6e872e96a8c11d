"""Fixtures for any test that needs the served engine."""

from pathlib import Path

import pytest

from alphastar.server.install import write_install

SC2_PYTHON = Path(__file__).resolve().parents[2] / ".venv-sc2" / "bin" / "python"


def sc2_bot_command(*flags):
    """The command line that runs `sc2_bot.py` on python-sc2."""
    if not SC2_PYTHON.exists():
        pytest.fail(
            "python-sc2 is missing. Run: python -m venv .venv-sc2 && .venv-sc2/bin/pip install burnysc2",
            pytrace=False,
        )
    return [str(SC2_PYTHON), str(Path(__file__).with_name("sc2_bot.py")), *map(str, flags)]


@pytest.fixture(scope="session")
def served_install(tmp_path_factory):
    """An SC2PATH whose game binary is the built-in engine."""
    folder = tmp_path_factory.mktemp("StarCraftII")
    write_install(folder)
    return folder
