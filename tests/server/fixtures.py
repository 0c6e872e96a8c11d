"""Fixtures for any test that needs the served engine."""

import pytest

from alphastar.server.install import write_install


@pytest.fixture(scope="session")
def served_install(tmp_path_factory):
    """An SC2PATH whose game binary is the built-in engine."""
    folder = tmp_path_factory.mktemp("StarCraftII")
    write_install(folder)
    return folder
