import pytest

from tests.helpers import Scene


@pytest.fixture
def scene():
    """A game with the two town halls and no workers."""
    return Scene().without_workers()
