"""That each row does the work that it claims. No test asks for a speed."""

import numpy as np
import pytest

from alphastar.bench.fight import Fights
from alphastar.bench.ladder import LateGames
from alphastar.bench.network import Acting, Training
from alphastar.bench.peers import DI_STAR, MINI_ALPHASTAR
from alphastar.game.vocabulary import FUNCTIONS
from tests.program import answer, run


def test_chosen_rows_are_measured_alone():
    figures = answer("bench", "fight", "sc2")
    assert figures.keys() == {"sim_fight_loops_per_s", "sc2_observation_ms"} and min(figures.values()) > 0


def test_an_unknown_row_is_refused():
    finished = run("bench", "figth")
    assert finished.returncode == 1 and "fight" in finished.stderr and "Traceback" not in finished.stderr


def test_fights_are_fought_to_the_end_and_their_loops_counted():
    fights = Fights()
    loops, games = fights.play(), fights.sim.games
    assert 0.85 < loops / (200 * 12 * len(games)) < 1
    assert games["loop"].max() < 600  # The time limit is at 1,434.


def test_late_games_stay_near_the_supply_limit_while_the_armies_fight():
    late = LateGames(loops=1600)
    games = late.sim.games
    births = games["births"].copy()
    assert late.play() == 1600 * len(games)
    assert late.sim.observations["player"]["supply_used"].min() > 175
    assert late.sim.observations["unit_count"].min() > 290
    assert np.median(games["births"] - births) > 30


@pytest.mark.parametrize(
    ("peer", "size", "picks"),
    [(MINI_ALPHASTAR, (64, 64), 8), pytest.param(DI_STAR, (152, 160), 40, marks=pytest.mark.slow)],
)
def test_every_frame_uses_all_units_the_whole_map_the_pointer_and_the_location_head(peer, size, picks):
    actions = Acting(peer, 32).decide()
    assert (actions["function"] == FUNCTIONS["Attack_pt"]).all() and actions["count"].mean() > picks
    training = Training(peer)
    features = training.batch.features
    assert features.entities["attended"].sum() == 32 * 150 and features.cells.shape == (32, *size)
    training.run()
    for part in ("units", "map", "core", "selected", "location"):
        assert all(weight.grad is not None for weight in getattr(training.network, part).parameters())


@pytest.mark.slow
def test_every_row_gives_its_figures():
    keys = [f"sim_{row}_loops" for row in ("fight", "game", "ladder")] + ["imitation_frames", "league_frames"]
    keys += [f"{size}_{work}" for size in ("large", "mini") for work in ("act", "train", "act_fp32")]
    figures = answer("bench")
    assert all(figures[f"{key}_per_s"] > 0 for key in keys)
