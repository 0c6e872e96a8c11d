import pytest

from alphastar.fidelity.trials import NEVER_S, Trial
from alphastar.fidelity.verdict import judge


def trial(race, real, sim, lags=()):
    return Trial("file", 1, race, real, sim, lags, ())


def test_figures_worked_by_hand():
    zerg = [trial("Zerg", 4000, 4040), trial("Zerg", 5000, 4900), trial("Zerg", 8000, 8000)]
    verdict = judge([*zerg, trial("Terran", 1000, 1040), trial("Terran", 3000, 3090)])
    # The guesses are 5000 and 2000, which miss by 1/4, 0, 3/8, 1 and 1/3.
    assert (verdict.overall.income_error, verdict.overall.baseline_error) == pytest.approx((0.02, 1 / 3))
    assert [verdict.races[race].bias for race in ("Terran", "Zerg")] == pytest.approx([0.035, -0.01 / 3])
    assert verdict.bounds == {"income_error": True, "bias": False, "building_lag": True}
    assert not verdict.passed


@pytest.mark.parametrize(("never", "is_met"), [(2, True), (3, False)])
def test_a_building_never_begun_is_late(never, is_met):
    verdict = judge([trial("Zerg", 4000, 4000, (10.0,) * (20 - never) + (NEVER_S,) * never)])
    assert (verdict.overall.buildings_never_begun, verdict.bounds["building_lag"]) == (never, is_met)
