"""Tracks from the real game's observations, and a `.SC2Replay` on the served engine."""

import os
import time

import numpy as np
import pytest

from alphastar.bots.styles import STYLES
from alphastar.bots.teacher import Teacher
from alphastar.game import bitmap
from alphastar.game.engine import GameSetup
from alphastar.game.observation import NOT_CLOAKED, OBSERVATION, Alliance, Display
from alphastar.game.rules import product_index
from alphastar.game.vocabulary import EFFECTS, FUNCTIONS, UNITS, UPGRADES
from alphastar.sc2.tracking import Tracker
from alphastar.sim.engine import Sim
from alphastar.training.games.arena import Arena, Entrant
from replays.format import read_replay, write_replay
from replays.track import NEUTRAL_OWNER, Flag
from tests import program
from tests.sc2.test_captures import ALL_UNITS, Capture
from tests.server.fixtures import served_install  # noqa: F401

LOOPS = 640


def view(*units):
    """An observation of the west half of a 64-tile map. A unit is (tag, type, x, fields)."""
    observations = np.zeros(1, OBSERVATION)
    observation = observations[0]
    observation["map"]["width"] = observation["map"]["height"] = 64
    observation["visible"] = bitmap.pack(np.ones((64, 32), bool))
    observation["unit_count"] = len(units)
    plain = {"y": 20, "health": 9, "health_max": 9, "build_progress": 1, "cloak": NOT_CLOAKED}
    plain |= {"alliance": Alliance.SELF, "display": Display.VISIBLE}
    for row, (tag, name, x, fields) in zip(observation["units"], units, strict=False):
        for field, value in {"tag": tag, "type": UNITS[name], "x": x, **plain, **fields}.items():
            row[field] = value
    return observations


def track_of(*views):
    tracker = Tracker()
    for index, observations in enumerate(views):
        tracker.take_frame(16 * index, observations)
    return tracker.track()


def order(function, progress=0.0):
    return {"orders": FUNCTIONS[function], "order_count": 1, "order_progress": progress}


def test_what_is_made_inside_shows_and_what_is_built_outside_does_not():
    observations = view(
        (1, "Egg", 5, order("Train_Roach_quick", 0.2)),
        (2, "Forge", 9, order("Research_ProtossGroundWeapons_quick", 1)),
        (3, "SCV", 12, order("Build_Barracks_pt")),
    )
    observations["player"]["upgrades"][0, UPGRADES["ProtossGroundWeaponsLevel1"]] = 1
    assert track_of(observations).units[["making", "making_progress"]].tolist() == [
        (UNITS["Roach"], 51),
        (product_index("ProtossGroundWeaponsLevel2"), 255),
        (0, 0),
    ]


def test_who_died_is_told_from_who_went_indoors_or_into_the_fog():
    hurt_enemy = {"alliance": Alliance.ENEMY, "health": 1}
    gas = (1, "Refinery", 10, {})
    leaving = [
        (2, "SCV", 12, {}),
        (3, "SCV", 25, {}),
        (4, "Roach", 20, hurt_enemy),
        (5, "Roach", 31, hurt_enemy),
    ]
    units = track_of(view(gas, *leaving), view(gas)).units
    assert (units["flags"][1:5] == Flag.SURVIVES).tolist() == [True, False, False, True]


def test_a_unit_that_fires_shoots_its_target_or_else_the_nearest_enemy_in_range():
    enemy = {"alliance": Alliance.ENEMY}
    marines = [
        (tag, "Marine", x, {"cooldown": 3, "order_target": target})
        for tag, x, target in ((7, 10, 0), (8, 10, 2), (9, 30, 0))
    ]
    track = track_of(view((1, "Roach", 12, enemy), (2, "Roach", 14, enemy), *marines))
    assert track.units["target"].tolist() == [0, 0, 1, 2, 0] and dict(track.tags.tolist())[9] == 5


def test_creep_is_remembered_in_the_fog_and_an_effect_that_both_see_is_one():
    first, second = (np.concatenate([view((1, "Drone", 5, {})), view()]) for _ in range(2))
    creep = np.zeros((64, 64), bool)
    creep[3, [4, 30]] = True
    first["creep"] = bitmap.pack(creep)
    second["visible"] = bitmap.pack(np.ones((64, 10), bool))
    second["effect_count"] = 1
    second["effects"][:, 0] = [
        (8, 9, 1.5, EFFECTS["PsiStormPersistent"], one) for one in (Alliance.ENEMY, Alliance.SELF)
    ]
    track = track_of(first, second)
    assert track.creep.tolist() == [(0, 4, 3), (0, 30, 3), (1, 4, 3)]
    assert track.effects.tolist() == [(1, EFFECTS["PsiStormPersistent"], 1, 64, 72, 12)]


def test_a_real_capture_gives_flight_cloak_energy_and_creep(shared_data):
    track = track_of(Capture(shared_data, ALL_UNITS[1]).observations)
    units = {(UNITS.names[unit["type"]], unit["owner"]): unit for unit in track.units}
    assert units["Mutalisk", 0]["flags"] & Flag.FLYING and not units["Zealot", 0]["flags"] & Flag.FLYING
    assert units["DarkTemplar", 0]["flags"] & Flag.CLOAKED and units["HighTemplar", 0]["energy"] >= 50
    assert units["DarkTemplar", 1][["progress", "seen_by"]].tolist() == (255, 0) and len(track.creep) > 300


@pytest.fixture
def saved_game(tmp_path):
    """The served engine's `.SC2Replay` is our format under that suffix."""
    goal = STYLES["rush"].statistic
    arena, teacher = Arena(Sim(1)), Teacher(2, Sim.supported, np.random.default_rng(0))
    arena.start(
        0, GameSetup(1, "small", LOOPS), (Entrant("a", teacher, goal), Entrant("b", teacher, goal)), True
    )
    while not (outcomes := arena.step()):
        pass
    write_replay(tmp_path / "game.SC2Replay", outcomes[0].replay)
    return tmp_path / "game.SC2Replay"


def test_a_converted_replay_holds_the_game_that_was_played(saved_game, served_install):  # noqa: F811
    environment = {**os.environ, "SC2PATH": str(served_install)}
    played = read_replay(saved_game)
    converted = read_replay(program.answer("replays", "convert", saved_game, env=environment)["file"])
    assert converted.summary == played.summary and np.array_equal(
        converted.terrain.pathable, played.terrain.pathable
    )
    for field in ("loop", "minerals", "supply_used"):
        assert np.array_equal(converted.track.frames[field], played.track.frames[field])

    def last_frame(track):
        units = track.units[-track.frames["unit_count"][-1] :]
        units = units[(units["owner"] != NEUTRAL_OWNER) & (units["flags"] & Flag.UNPLACED == 0)]
        return sorted(units[["owner", "type", "x", "y", "health", "progress"]].tolist())

    assert last_frame(converted.track) == last_frame(played.track)
    assert set(converted.decisions["side"][converted.decisions["tag_count"] > 0]) == {0, 1}
    assert "exists already" in program.run("replays", "convert", saved_game, env=environment).stderr


@pytest.mark.slow
def test_the_game_plays_a_replay_to_its_end_in_real_time(saved_game, served_install):  # noqa: F811
    began = time.monotonic()
    assert program.answer("watch", saved_game, "--sc2", env={**os.environ, "SC2PATH": str(served_install)})
    assert time.monotonic() - began > LOOPS / 22.4


def test_without_the_game_or_its_build_the_message_says_so(shared_data, served_install, tmp_path):  # noqa: F811
    replay = shared_data / "replays/ladder/5.0.14-TvZ-05.SC2Replay"
    for install, cause in ((tmp_path, "StarCraft II is not at"), (served_install, "It needs build")):
        finished = program.run("watch", replay, "--sc2", env={**os.environ, "SC2PATH": str(install)})
        assert finished.returncode == 1 and cause in finished.stderr
