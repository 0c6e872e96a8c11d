"""Real replays with no engine, against the statistics that the game wrote into them."""

import numpy as np
import pytest
from playwright.sync_api import expect

from alphastar.cli.watch import load
from replays.errors import ReplayError
from replays.track import POSITION_SCALE, Flag, by_unit, check_track
from replays.viewer import analysis
from replays.viewer.game_page import game_page

QUICK = "ladder/5.0.14-TvZ-05.SC2Replay", "awkward/4.10.0-api-agent-vs-agent.SC2Replay"


def check_sketch(path):
    replay = load(path)
    track, names = replay.track, [one.name for one in replay.glossary.unit_types]
    check_track(track, len(names), 0, 0)
    (_, workers), income = analysis.forces(replay), analysis.income(track.frames)
    loops = np.repeat(track.frames["loop"], track.frames["unit_count"])
    errors = []
    for side, player in enumerate(replay.summary.players):
        assert workers[0, side] == player.starting_workers
        for sample in player.economy:
            frame = np.searchsorted(track.frames["loop"], sample.loop)
            # The game's count lacks those inside a gas building, and Drones that are becoming buildings.
            assert -1 <= workers[frame, side] - sample.workers <= 6
            errors.append(income[frame, side] - sample.mineral_rate - sample.vespene_rate)
        for step in player.build_order[:3]:
            is_it = (track.units["type"] == names.index(step.name)) & (track.units["owner"] == side)
            assert (is_it & (loops >= step.loop) & (loops < step.loop + 32)).any()
    # Ours is a mean over half a minute, and the file's is of the moment.
    assert np.median(np.abs(errors or [0])) < 200
    assert game_page(replay)
    return replay


@pytest.mark.parametrize("name", QUICK)
def test_a_sketch_agrees_with_the_files_own_statistics(shared_data, name):
    check_sketch(shared_data / "replays" / name)


@pytest.mark.slow
def test_every_ladder_replay_does(shared_data):
    for path in sorted((shared_data / "replays/ladder").iterdir()):
        check_sketch(path)


def test_buildings_stand_on_the_grid_and_units_hide_where_the_file_is_silent(shared_data):
    replay = load(shared_data / "replays" / QUICK[0])
    units, types = replay.track.units, replay.glossary.unit_types
    kinds = np.array([one.kind for one in types])[units["type"]]
    hall = units[(kinds == "town_hall") & (units["owner"] == 0)][0]
    assert (hall["x"] / POSITION_SCALE, hall["y"] / POSITION_SCALE) == (42.5, 46.5)
    is_unplaced = units["flags"] & Flag.UNPLACED > 0
    assert not is_unplaced[kinds == "building"].any() and is_unplaced[kinds == "worker"].mean() > 0.8
    dead = {types[index].name for index in analysis.deaths(replay, *by_unit(replay.track))["type"]}
    assert {"Roach", "SCV"} <= dead and "MULE" not in dead


@pytest.mark.parametrize(
    ("name", "cause"),
    [("4.10.0-stripped-no-tracker", "no tracker events"), ("4.11.2-team-4v4-arcade", "8 players")],
)
def test_a_replay_with_nothing_to_show_says_why(shared_data, name, cause):
    with pytest.raises(ReplayError, match=cause):
        load(shared_data / f"replays/awkward/{name}.SC2Replay")


def test_the_page_says_what_is_missing(shared_data, visit, tmp_path):
    (path := tmp_path / "game.html").write_bytes(game_page(load(shared_data / "replays" / QUICK[0])))
    page = visit(path.as_uri() + "#t=9:00")
    expect(page.get_by_role("note")).to_contain_text("holds no terrain")
    expect(page.locator("#panel0 .army")).to_contain_text("Roach")
    expect(page.locator("#fog")).to_be_hidden()
