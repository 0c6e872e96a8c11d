import pytest

from tests.helpers import Scene, open_scene


@pytest.fixture
def scene():
    """A game with the two town halls and no workers."""
    return Scene().without_workers()


@pytest.fixture
def ground():
    return open_scene()
