import numpy as np
import pytest

from alphastar.game.controller import SEAT
from alphastar.game.statistic import Statistic
from alphastar.learning.pseudo_rewards import distances_to_goal, pseudo_rewards

GOAL = Statistic(("Gateway", "Zealot", "Zealot"), upgrades=("ProtossShieldsLevel1",))


def distances(*reached):
    seats = np.zeros(len(reached), SEAT)
    seats["goal"] = GOAL.to_record()
    seats["progress"]["statistic"] = [statistic.to_record() for statistic in reached]
    return distances_to_goal(seats, np.arange(len(reached)))


def rewards(distances, loops):
    return pseudo_rewards(np.pad(-distances, ((0, 0), (0, 1))), loops)[:, :3]


def test_following_z_pays_and_leaving_it_costs():
    steps = distances(Statistic(), Statistic(("Gateway",)), Statistic(("Gateway", "Forge")), GOAL)
    assert steps.tolist() == [[3, 2, 1], [2, 1, 1], [2, 2, 1], [0, 0, 0]]
    assert rewards(steps, np.zeros(4)).tolist() == [[1, 1, 0], [0, -1, 0], [2, 2, 1]]


@pytest.mark.parametrize(("minute", "share"), [(7, 1), (9, 0.5), (17, 0.25), (25, 0)])
def test_cumulative_rewards_fade_but_the_build_order_does_not(minute, share):
    paid = rewards(distances(Statistic(), GOAL), np.full(2, minute * 1344))
    assert paid[0].tolist() == pytest.approx([3, 2 * share, share])
