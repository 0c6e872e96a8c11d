import hashlib

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from alphastar.errors import UsageError
from alphastar.game import bitmap
from alphastar.game.action import Result
from alphastar.game.bases import find_bases
from alphastar.game.engine import GameSetup
from alphastar.game.vocabulary import UNITS
from alphastar.sim.engine import Sim
from alphastar.sim.maps import find_layout
from tests.helpers import Scene

SIZES = ["small", "medium", "large", "ladder", "65x71", "64x256", "256x256"]
MAPS = [
    *((name, 0) for name in SIZES),
    *(pytest.param(name, seed, marks=pytest.mark.slow) for name in SIZES for seed in range(1, 15)),
]


def same_points(points, others):
    return len(points) == len(others) and cdist(points, others).min(1).max() == 0


@pytest.mark.parametrize(("name", "seed"), MAPS)
def test_a_map_is_the_same_after_a_half_turn(name, seed):
    layout = find_layout(name, seed)
    for plane in (layout.elevation, layout.pathable, layout.buildable):
        assert (plane == plane[::-1, ::-1]).all()
    for points in (layout.starts, layout.bases, layout.resource_positions):
        assert same_points(points, layout.pathable.shape[::-1] - points)


@pytest.mark.parametrize(("name", "seed"), MAPS)
def test_every_base_can_be_reached_and_built_on(name, seed):
    scene = Scene(name, seed)
    regions, _ = ndimage.label(scene.obstacles() == 0)
    bases = scene.map["bases"][: scene.map["base_count"]]
    doorsteps = (bases + 3 * np.sign(np.array(regions.shape[::-1]) / 2 - bases)).astype(int)
    assert len(set(regions[doorsteps[:, 1], doorsteps[:, 0]])) == 1
    assert not bitmap.unpack(scene.map["pathable"], *regions.shape[::-1])[[0, -1]].any()
    probe = scene.own("Probe")[0]["tag"]
    for base in bases[cdist(bases, [scene.home, scene.away]).min(1) > 0]:
        scene.fund(400)
        assert scene.order("Build_Nexus_pt", probe, at=base) == Result.SUCCESS


@pytest.mark.parametrize(("name", "seed"), MAPS)
def test_bases_are_where_they_would_be_found_on_a_real_map(name, seed):
    layout = find_layout(name, seed)
    is_geyser = layout.resource_types == UNITS["VespeneGeyser"]
    assert same_points(find_bases(layout.resource_positions, is_geyser, layout.buildable), layout.bases)


def test_a_ladder_sized_map_has_a_ladder_maps_bases():
    assert {len(find_layout("ladder", seed).bases) for seed in range(10)} == {16}


@pytest.mark.parametrize(("name", "expected"), [("small", "b59e4b3a7656"), ("medium", "ea9219044f62")])
def test_the_maps_that_agents_are_trained_on_stay_as_they_are(name, expected):
    layouts = [find_layout(name, seed) for seed in range(5)]
    parts = [
        part.tobytes() for one in layouts for part in (one.pathable, one.elevation, one.resource_positions)
    ]
    assert hashlib.sha256(b"".join(parts)).hexdigest()[:12] == expected


def test_seeds_give_different_maps():
    assert len({find_layout("small", seed).pathable.tobytes() for seed in range(8)}) == 8


@pytest.mark.parametrize("name", ["Atlantis", "63x64", "64x257", "", "/", "~nobody-here/x"])
def test_an_unknown_map_is_refused_with_the_choices(name):
    with pytest.raises(UsageError, match="small, medium, large"):
        find_layout(name, 0)


def test_an_unknown_race_is_refused():
    with pytest.raises(UsageError, match="Did you mean 'Zerg'"):
        Sim(1).start(0, GameSetup(0, "small", 100, ("Protoss", "Zreg")))
