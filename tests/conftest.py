import os
from pathlib import Path

import pytest

# Tests run side by side, where torch's threads would spin waiting for one another.
os.environ.setdefault("OMP_NUM_THREADS", "1")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real captures, replays and payoff matrices."""
    if not SHARED_DATA.is_dir():
        pytest.skip("../shared/data, the real StarCraft II captures and replays, is absent")
    return SHARED_DATA
