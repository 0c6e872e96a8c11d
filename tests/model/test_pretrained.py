import pytest

import alphastar
from alphastar.training.games.players import PRETRAINED


@pytest.mark.parametrize(("race", "level"), [("protoss", "medium"), ("terran", "medium"), ("zerg", "easy")])
def test_a_shipped_agent_is_small_and_still_plays_well(race, level):
    """A change to the features or the network that its weights do not survive shows here."""
    assert (PRETRAINED / f"{race}.agent").stat().st_size <= 5_000_000
    assert (
        alphastar.match(f"pretrained:{race}", f"bot:{race}-{level}", 10, map="small", quiet=True).win_rate
        >= 0.7
    )
