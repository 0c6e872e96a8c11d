import numpy as np
import pytest

from alphastar.game.vocabulary import FUNCTIONS, UNITS, UPGRADES
from replays.errors import ReplayError
from replays.track import by_unit
from replays.viewer import analysis
from replays.viewer.names import label
from replays.viewer.video import Shot, plan_moments
from tests.viewer.games import FIGHT_FRAME, FRAME_LOOPS, skirmish

STALKER_VALUE, RAVAGER_VALUE, MUTALISK_VALUE = 175, 200, 200


def test_forces_and_income_of_a_known_game():
    replay = skirmish()
    army, workers = analysis.forces(replay)
    assert army[[0, 70, 80]].tolist() == [
        [STALKER_VALUE, 2 * RAVAGER_VALUE],
        [STALKER_VALUE, 0],
        [STALKER_VALUE, MUTALISK_VALUE],
    ]
    assert workers[0].tolist() == [1, 0]
    assert (analysis.income(replay.track.frames)[1:] == [840, 0]).all()


def test_going_indoors_morphing_and_mining_out_are_no_deaths():
    replay = skirmish()
    dead = analysis.deaths(replay, *by_unit(replay.track))
    assert dead[["loop", "type", "x", "y", "value"]].tolist() == [
        (FIGHT_FRAME * FRAME_LOOPS, UNITS["Ravager"], 48, 40, RAVAGER_VALUE),
        ((FIGHT_FRAME + 1) * FRAME_LOOPS, UNITS["Ravager"], 48, 37, RAVAGER_VALUE),
    ]


def test_deaths_apart_in_place_or_time_are_separate_fights_and_a_lone_worker_is_none():
    dead = np.zeros(7, analysis.DEATH)
    dead["loop"] = 1000, 1010, 1100, 1110, 2000, 2010, 4000
    dead["x"] = 10, 90, 14, 92, 10, 10, 10
    dead["owner"] = 0, 1, 1, 1, 0, 0, 0
    dead["value"] = 100, 150, 250, 150, 400, 0, 50
    assert [(one.last_loop, one.box[::2], one.losses) for one in analysis.fights(dead)] == [
        (1100, (10, 14), (100, 250)),
        (1110, (90, 92), (0, 300)),
        (2000, (10, 10), (400, 0)),
    ]


def test_a_video_slows_down_for_the_fight_unless_told_a_speed():
    loops, speeds = np.array(plan_moments(skirmish(), Shot(), 30)).T
    assert speeds[0] == 30 and speeds[np.searchsorted(loops, FIGHT_FRAME * FRAME_LOOPS)] < 7
    assert np.all(np.diff(loops) >= 0) and loops[-1] == skirmish().summary.game_loops
    assert len(plan_moments(skirmish(), Shot(224, 447, speed=2), 10)) == 51
    with pytest.raises(ReplayError, match="nothing to film"):
        plan_moments(skirmish(), Shot(first_loop=5000), 30)


def test_names_read_as_players_say_them():
    names = (
        "Train_VoidRay_quick",
        "LurkerMP",
        "SCV",
        "Effect_EMP_pt",
        "ProtossGroundWeaponsLevel2",
        "Zergling",
    )
    assert list(map(label, names)) == [
        "Train Void Ray",
        "Lurker",
        "SCV",
        "EMP",
        "Ground Weapons 2",
        "Zergling",
    ]
    assert all(
        label(name) and "_" not in label(name) for name in UNITS.names + UPGRADES.names + FUNCTIONS.names
    )
