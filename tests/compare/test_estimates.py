import numpy as np
import pytest

from alphastar.compare.estimates import difference, holm, win_rate
from alphastar.compare.findings import OPPONENTS, RELATIVE, RESPONSE, judge
from league.payoff import Series


def of(*wins, games=100):
    return [Series(int(won), 0, games - int(won)) for won in wins]


def test_three_seeds_that_differ_get_students_interval():
    # The deviation is 0.1, and t is 4.3027 at two degrees of freedom: 4.3027 * 0.1 / sqrt(3) = 0.2484.
    estimate = win_rate(of(50, 60, 70))
    assert (estimate.mean, *estimate.interval) == pytest.approx((0.6, 0.3516, 0.8484), abs=1e-4)
    # There, p = 1 - t / sqrt(2 + t^2), and t = sqrt(3).
    assert estimate.p == pytest.approx(1 - (3 / 5) ** 0.5)
    assert (estimate.by_seed, estimate.games) == ((0.5, 0.6, 0.7), 300)


def test_seeds_that_agree_by_chance_still_carry_the_games_noise():
    # 1.96 * sqrt(0.25 / 300) = 0.0566. Draws count as half.
    estimate = win_rate([Series(50, 0, 50), Series(40, 20, 40), Series(50, 0, 50)])
    assert estimate.interval == pytest.approx((0.4434, 0.5566), abs=1e-4) and estimate.p == 1


def test_a_clean_sweep_is_not_taken_as_sure():
    # 12 of 14 after smoothing: 1.96 * sqrt(6/7 * 1/7 / 30) = 0.1252.
    assert win_rate(of(10, 10, 10, games=10)).interval == pytest.approx((0.8748, 1), abs=1e-4)


def test_one_seed_gives_no_interval_and_no_verdict():
    estimate = win_rate(of(99))
    assert estimate.interval is None and judge(RELATIVE, {("a", "b"): estimate})["a", "b"].better is None


def test_a_difference_is_paired_by_seed():
    # The gaps are 0.10, 0.12 and 0.14, whatever the seeds' own luck: 4.3027 * 0.02 / sqrt(3) = 0.0497.
    estimate = difference(of(300, 620, 940, games=1000), of(200, 500, 800, games=1000))
    assert estimate.interval == pytest.approx((0.0703, 0.1697), abs=1e-4) and estimate.p < 0.05


def test_holm_steps_down():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_the_better_variant_wins_more_but_loses_less_to_a_best_response():
    clear, slight = difference(of(90, 91, 92), of(10, 12, 11)), difference(of(70, 80, 90), of(50, 50, 50))
    unclear = difference(of(40, 80, 60), of(50, 50, 50))
    estimates = {("a", "b"): clear, ("a", "c"): slight, ("b", "c"): unclear}
    verdicts = [(one.better, one.is_firm) for one in judge(OPPONENTS, estimates).values()]
    assert verdicts == [("a", True), ("a", False), (None, False)]  # The second's p is 0.035.
    assert judge(RESPONSE, estimates)["a", "b"].better == "b"
    assert judge(RELATIVE, {("a", "b"): win_rate(of(20, 21, 22))})["a", "b"].better == "b"


@pytest.mark.parametrize(("spread", "games"), [(0, 20), (0.03, 200), (0.12, 400)])
def test_intervals_from_three_seeds_cover_the_truth(spread, games):
    rng, studies = np.random.default_rng(0), 2000
    wins = rng.binomial(games, rng.normal(0.6, spread, (studies, 3)).clip(0, 1))
    intervals = np.array([win_rate(of(*seeds, games=games)).interval for seeds in wins])
    assert np.mean((intervals[:, 0] <= 0.6) & (intervals[:, 1] >= 0.6)) > 0.935
