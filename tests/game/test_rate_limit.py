import numpy as np

from alphastar.game.rate_limit import RateLimit

SIDES = np.array([0, 1])


def action_loops(limit, wanted, acts=(True, True), turns=100):
    """[turn, side]"""
    loops = [np.zeros(2, np.int64)]
    for _ in range(turns):
        loops.append(loops[-1] + limit.delays(SIDES, loops[-1], np.array(acts), np.array(wanted)))
    return np.array(loops)


def test_a_hasty_side_gets_22_actions_in_five_seconds_and_slows_nobody_else():
    hasty, calm = action_loops(RateLimit(2), wanted=(1, 6)).T
    assert hasty[:23].tolist() == [*range(22), 112]
    assert (hasty[22:] - hasty[:-22] == 112).all()
    assert (np.diff(calm) == 6).all()


def test_looking_without_acting_is_free():
    assert action_loops(RateLimit(2), wanted=(1, 1), acts=(False, False))[-1].tolist() == [100, 100]


def test_a_new_game_starts_with_a_full_allowance():
    limit = RateLimit(2)
    first = action_loops(limit, wanted=(1, 1))
    limit.reset(SIDES)
    assert (action_loops(limit, wanted=(1, 1)) == first).all()
