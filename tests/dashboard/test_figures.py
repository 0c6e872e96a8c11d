import pytest

from alphastar.dashboard.figures import curves, read_figures
from alphastar.training.run.run_folder import RunFolder
from league.store import Measurement
from tests.dashboard.leagues import add, new_run, ring_of_three


def test_the_figures_of_a_ring_of_three(tmp_path):
    with new_run(tmp_path) as store:
        ring_of_three(store)
    figures = read_figures(RunFolder(tmp_path))
    # main-001 was frozen a third of the way from the entry at 1,000 frames to that at 4,000.
    assert [(one["name"], one["role"], one["frames"]) for one in figures["players"]] == [
        ("imitation", "first", 0),
        ("main-001", "main", 2000),
        ("exploiter-001", "main_exploiter", 4000),
    ]
    assert [one["elo"] for one in figures["elo"]] == pytest.approx([0, 0, 0], abs=1e-3)
    alone, two, three = (dict(step["shares"]) for step in figures["mixtures"])
    assert (alone, two) == ({0: 1}, {1: 1}) and three == pytest.approx(
        dict.fromkeys(range(3), 1 / 3), abs=1e-5
    )
    spent = {
        name: [one for one in amounts if one] for name, amounts in figures["learners"][0]["armies"].items()
    }
    assert spent == {"Zealot": [2 * 7 * 100, 7 * 100], "Stalker": [12 * 175]}


def test_players_with_no_games_get_no_rating_and_no_mixture_is_made_up_for_them(tmp_path):
    with new_run(tmp_path) as store:
        ring_of_three(store)
        for number in range(2, 7):
            add(store, f"main-00{number}", parent="main")
    figures = read_figures(RunFolder(tmp_path))
    assert figures["elo"][3:] == [None] * 5
    assert [(step["count"], step["left_out"]) for step in figures["mixtures"][2:]] == [(3, 0), (4, 1), (5, 2)]


def test_a_long_curve_is_thinned_to_means():
    log = [Measurement(0, step, {"loss": step % 2}) for step in range(8000)]
    curve = curves(log, range(8000))["loss"]
    assert curve["y"] == [0.5] * 80 and curve["x"][:2] == [50, 150]
