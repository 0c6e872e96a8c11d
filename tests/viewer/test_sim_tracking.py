"""What the built-in engine puts in a track."""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.action import Result
from alphastar.game.engine import GameSetup
from alphastar.game.vocabulary import EFFECTS, UNITS
from replays.track import POSITION_SCALE, Flag, by_unit
from replays.viewer import analysis
from tests.helpers import MINUTE, Scene
from tests.viewer.games import replay_of


def recorded_scene(*races):
    scene = Scene(races=races)
    scene.sim.start(0, GameSetup(0, "large", 10 * MINUTE, races), record=True)
    scene.sim.run()
    return scene


def rows_of(track, tag):
    return track.units[track.units["id"] == dict(track.tags.tolist())[tag]]


def test_hatching_and_becoming_a_building_are_no_deaths_and_creep_is_as_it_lies():
    scene = recorded_scene("Zerg", "Terran")
    scene.fund(250)
    larva, (builder, victim) = scene.own("Larva")["tag"][0], scene.own("Drone")["tag"][:2]
    site = scene.home + 5 * np.sign(scene.away - scene.home)
    assert scene.order("Train_Drone_quick", larva) == Result.SUCCESS
    assert scene.order("Build_SpawningPool_pt", builder, at=site) == Result.SUCCESS
    scene.run(320).kill(victim)
    track = scene.run(704).sim.track(0)
    replay = replay_of(track, 8)
    assert analysis.deaths(replay, *by_unit(track))[["loop", "type"]].tolist() == [(336, UNITS["Drone"])]
    egg = rows_of(track, larva)
    assert (
        egg["type"][[0, -1]].tolist() == [UNITS["Larva"], UNITS["Egg"]]
        and egg["making"][-1] == UNITS["Drone"]
    )
    assert np.all(np.diff(egg["making_progress"][1:].astype(int)) > 0) and egg["making_progress"][-1] > 230
    creep = np.zeros((256, 256), int)
    np.add.at(creep, (track.creep["y"], track.creep["x"]), 1)
    assert creep.sum() > 200 and np.array_equal(creep % 2, bitmap.unpack(scene.state["creep"], 256, 256))
    assert track.frames["collected_minerals"][-1].tolist() == [
        scene.player(side)["collected_minerals"] for side in (0, 1)
    ]


def test_flight_cloak_burrow_cargo_energy_and_storms():
    scene = recorded_scene("Protoss", "Zerg")
    field = scene.field()
    scene.grant("PsiStormTech")
    prism, rider, templar, dark = (
        scene.put(name, field) for name in ("WarpPrism", "Zealot", "HighTemplar", "DarkTemplar")
    )
    lurking = scene.put("RoachBurrowed", scene.away + 4, side=1)
    scene.set(templar, energy=100)
    assert scene.settle().order("Load_unit", prism, target=rider) == Result.SUCCESS
    assert scene.order("Effect_PsiStorm_pt", templar, at=field + 5) == Result.SUCCESS
    track = scene.run(40).sim.track(0)
    flags = [rows_of(track, tag)["flags"][-1] for tag in (prism, rider, dark, lurking)]
    assert flags == [Flag.FLYING, Flag.UNPLACED, Flag.CLOAKED, Flag.BURROWED]
    assert 25 <= rows_of(track, templar)["energy"][-1] <= 27
    storm = track.effects[-1]
    assert (storm["type"], storm["x"] / POSITION_SCALE) == (EFFECTS["PsiStormPersistent"], field[0] + 5)
