import pytest

import alphastar
from alphastar.training.games.players import PRETRAINED


@pytest.mark.parametrize("race", ["protoss", "terran", "zerg"])
def test_a_shipped_agent_is_small_and_still_plays_well(race):
    """A change to the features or the network that its weights do not survive shows here."""
    assert (PRETRAINED / f"{race}.agent").stat().st_size <= 5_000_000
    series = alphastar.match(f"pretrained:{race}", f"bot:{race}-medium", 10, map="small", quiet=True)
    assert series.win_rate >= 0.7
