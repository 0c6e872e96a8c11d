"""Real ladder terrain on the built-in engine, from the captures of eight maps."""

import gzip
import json
import shutil
from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from alphastar.errors import UsageError
from alphastar.game.action import Result
from alphastar.game.rules import BASE_RADIUS, UNIT_RULES, Kind
from alphastar.protocol.grids import read_image
from alphastar.sim.maps import find_layout, find_terrain
from alphastar.sim.maps.captures import read_capture
from alphastar.sim.maps.layout import under
from alphastar.sim.maps.library import FOLDER_VARIABLE, read_map, write_map
from alphastar.sim.maps.rocks import standing_rocks
from alphastar.training.datasets.decoding import demonstration_of
from tests.damage import mutations, rounds, survivors
from tests.helpers import MINUTE, Scene
from tests.ladder_maps import BASES, EVERY_MAP, bot_game, ladder_map, recorded_game
from tests.program import answer, run


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "library"))
    return tmp_path / "library"


@pytest.fixture
def acropolis(shared_data):
    return read_capture(shared_data / "protocol" / "maps" / "AcropolisLE")


@pytest.mark.parametrize("name", BASES)
def test_the_ground_is_the_captures_but_for_rocks_and_ledges(shared_data, name):
    path = ladder_map(shared_data, name)
    layout, start = (
        find_layout(path, 0),
        read_capture(shared_data / "protocol" / "maps" / name).game_info.start_raw,
    )
    pathing, placement = read_image(start.pathing_grid) > 0, read_image(start.placement_grid) > 0
    assert np.array_equal(layout.elevation, read_image(start.terrain_height))
    assert (layout.pathable & ~pathing).sum() == 21 + 8 * 2 + 2 * 9  # A round town hall and its resources.
    assert not (layout.buildable & ~placement).any() and layout.pathable.sum() > 0.97 * pathing.sum()
    assert (
        len(layout.bases) == BASES[name] and cdist(find_terrain(path).starts, layout.bases).min(1).max() == 0
    )


@pytest.mark.parametrize("name", BASES)
def test_every_base_can_be_reached_and_the_mains_are_two_cliffs_up(shared_data, name):
    scene = Scene(ladder_map(shared_data, name))
    regions, _ = ndimage.label(scene.obstacles() == 0)
    bases = scene.map["bases"][: scene.map["base_count"]]
    doorsteps = {*under(regions, bases), *under(regions, bases + 3), *under(regions, bases - 3)} - {0}
    assert len(doorsteps) == 1
    levels = scene.state["levels"][: regions.size].reshape(regions.shape)
    assert set(under(levels, bases)) == {0, 1, 2} and set(
        under(levels, np.array([scene.home, scene.away]))
    ) == {2}


@pytest.mark.parametrize("name", EVERY_MAP)
def test_a_worker_walks_to_every_base_and_each_of_its_resources_yields(shared_data, name):
    scene = Scene(ladder_map(shared_data, name)).without_workers()
    scene.kill(*scene.own("Nexus", 1)["tag"])
    scene.put("Pylon", scene.away + 4 * np.sign(scene.home - scene.away), 1)
    bases = scene.settle().map["bases"][: scene.map["base_count"]]
    for base in bases[cdist(bases, [scene.home])[:, 0] > 0]:
        scene.fund(400)
        assert scene.order("Build_Nexus_pt", scene.put("Probe", scene.home + 3), at=base) == Result.SUCCESS
    scene.run(3 * MINUTE)
    assert (scene.own("Nexus")["build_progress"] == 1).sum() == len(bases)

    scene.without_workers()
    units = scene.units()
    points, kinds = np.stack([units["x"], units["y"]], 1), UNIT_RULES["kind"][units["type"]]
    gaps = cdist(points, bases)
    ordinary = (kinds >= Kind.MINERAL) & (gaps.min(1) <= BASE_RADIUS)
    assert (np.bincount(gaps[ordinary].argmin(1)) >= 7).all()
    for unit, point, kind, base in zip(
        *(one[ordinary] for one in (units, points, kinds, gaps.argmin(1))), strict=True
    ):
        target = scene.put("Assimilator", point) if kind == Kind.GEYSER else unit["tag"]
        if kind == Kind.GEYSER:
            scene.set(target, geyser=np.flatnonzero(scene.state["bodies"]["tag"] == unit["tag"])[0])
        probe = scene.put(
            "Probe", bases[base] + 3.3 * (point - bases[base]) / np.linalg.norm(point - bases[base])
        )
        assert scene.order("Harvest_Gather_unit", probe, target=target) == Result.SUCCESS
    after = scene.run(MINUTE // 2).units()
    left = dict(zip(after["tag"], after["contents"], strict=True))
    trips = [(unit["contents"] - left[unit["tag"]]) / 4 for unit in units[ordinary]]
    assert min(trips) >= 3


@pytest.mark.parametrize("name", EVERY_MAP)
def test_bots_play_a_game_to_its_end(shared_data, name):
    """The maps take the six matchups in turn."""
    seed = list(BASES).index(name)
    first, second = list(combinations_with_replacement(("protoss", "terran", "zerg"), 2))[(seed + 4) % 6]
    outcome = bot_game(
        ladder_map(shared_data, name), (f"{first}-timing", f"{second}-greedy"), 30 * MINUTE, seed
    )
    assert outcome.score in (0, 1) and 3 * MINUTE < outcome.loops < 30 * MINUTE


def test_seeds_draw_every_start_and_the_opponent_is_across_the_map(shared_data):
    path = ladder_map(shared_data, "CactusValleyLE")
    starts = np.array([find_layout(path, seed).starts for seed in range(24)])
    assert len(np.unique(starts[:, 0], axis=0)) == 4 and (starts.sum(1) == 192).all()


def test_rocks_stand_unless_they_cover_a_base_or_cut_one_off():
    ground, bases = np.zeros((20, 90), bool), np.array([(x, 10.5) for x in (5.5, 15.5, 45.5, 82.5)])
    ground[4:16, 1:89] = True
    things = [("DestructibleRock6x6", 30, 7), ("DestructibleRock6x6", 45, 10), ("XelNagaTower", 60, 10)]
    covered = standing_rocks([*things, ("DestructibleRockEx1VerticalHuge", 70, 10)], ground, bases)
    assert covered.sum() == covered[4:10, 27:33].sum() == 32


def test_an_island_keeps_its_minerals_but_is_no_base(acropolis):
    whole = acropolis.to_map()
    x, y = whole.bases[cdist(whole.bases, whole.starts).min(1).argmax()]
    ys, xs = np.indices(whole.pathable.shape)
    moat = abs(np.hypot(xs - x, ys - y) - 11.5) < 1
    for image in (acropolis.game_info.start_raw.pathing_grid, acropolis.game_info.start_raw.placement_grid):
        image.data = np.packbits((read_image(image) > 0) & ~moat).tobytes()
    cut = acropolis.to_map()
    assert len(cut.bases) == 15 and cut.resources == whole.resources and cut.buildable[int(y), int(x)]


def test_ground_up_to_the_edge_gets_a_border(acropolis):
    start = acropolis.game_info.start_raw
    start.pathing_grid.data = b"\xff" * len(start.pathing_grid.data)
    start.playable_area.p0.x = start.playable_area.p0.y = 0
    start.playable_area.p1.x, start.playable_area.p1.y = start.map_size.x, start.map_size.y
    pathable = acropolis.to_map().pathable
    assert pathable[1, 1:-1].all() and not (pathable[[0, -1]].any() or pathable[:, [0, -1]].any())


def test_a_later_builds_capture_is_read_by_its_own_names(shared_data):
    capture = read_capture(shared_data / "protocol" / "all_units" / "Equilibrium513AIE")
    assert len(capture.to_map().bases) >= 14


def test_import_then_list_then_play_by_name(shared_data, library):
    folder = shared_data / "protocol" / "maps"
    imported = answer("maps", "import", folder, *folder.glob("Triton*"))
    assert {row["name"]: row["bases"] for row in imported} == BASES
    (library / "Broken.json").write_text("{")
    listed = run("maps", "list", "--json")
    assert [row["name"] for row in json.loads(listed.stdout)] == [
        "small",
        "medium",
        "large",
        "ladder",
        *BASES,
    ]
    assert "Broken.json" in listed.stderr
    assert find_terrain("triton").digest == find_terrain(ladder_map(shared_data, "Triton")).digest
    with pytest.raises(UsageError, match="Did you mean 'AcropolisLE'"):
        find_terrain("Acropolis")

    refused = run("maps", "import", folder / "AcropolisLE", "--name", "triton")
    assert refused.returncode and "--replace" in refused.stderr and find_terrain("Triton").size == (216, 216)


def test_a_replay_is_rebuilt_on_its_terrain_or_refused(acropolis, library):
    path, original = library / "Here.json", acropolis.to_map()
    write_map(path, original)
    replay = recorded_game("Here", loops=500)
    demonstration_of(replay, "game")
    far = int(cdist([point for _, *point in original.resources], original.starts).min(1).argmax())
    for change in (
        {"resources": original.resources[:far] + original.resources[far + 1 :]},
        {"heights": ("01" + original.heights[0][2:], *original.heights[1:])},
    ):
        write_map(path, original.model_copy(update=change))
        with pytest.raises(UsageError, match="not the one that the replay was played on"):
            demonstration_of(replay, "game")
    path.unlink()
    with pytest.raises(UsageError, match="no map 'Here'"):
        demonstration_of(replay, "game")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"starts": [[33.5, 138.5]]}, "starts"),
        ({"starts": [[33.5, 138.5], [900.5, 3.5]]}, "off the map"),
        ({"starts": [[33.5, 138.5], [8.5, 8.5]]}, "no room"),
        ({"resources": [["Marine", 30, 30]]}, "Marine is no mineral"),
        ({"resources": [["MineralField", 30, -1]]}, "off the map"),
        ({"resources": [["MineralField", 90, 90]]}, "under 4 mineral"),
        ({"playable": [0, 0, 176, 184]}, "no border"),
        ({"playable": [60, 60, 90, 90]}, "outside its playable"),
        ({"ground": ["é" * 176] * 184}, "unknown tile"),
        ({"heights": ["00"] * 184}, "heights"),
        ({"title": "x" * 2**20}, "over 1 MiB"),
    ],
)
def test_a_bad_map_file_is_refused(acropolis, tmp_path, change, message):
    (path := tmp_path / "bad.json").write_text(json.dumps(acropolis.to_map().model_dump() | change))
    with pytest.raises(UsageError, match=message):
        find_terrain(str(path))


@pytest.mark.parametrize(
    ("observation", "message"),
    [
        (lambda own, folder: None, "There is no .*observation"),
        (lambda own, folder: own[:-20], "not a whole"),
        (lambda own, folder: b"", "raw interface"),
        (lambda own, folder: gzip.compress(bytes(17 * 2**20), 1), "over 16 MiB"),
        (lambda own, folder: (folder / "maps/Triton.observation.pb.gz").read_bytes(), "different maps"),
        (lambda own, folder: (folder / "midgame/protoss_loop849.observation.pb.gz").read_bytes(), "loop 849"),
    ],
)
def test_a_bad_capture_is_refused(shared_data, tmp_path, observation, message):
    folder = shared_data / "protocol"
    shutil.copy(folder / "maps/AcropolisLE.game_info.pb.gz", tmp_path / "x.game_info.pb.gz")
    content = observation((folder / "maps/AcropolisLE.observation.pb.gz").read_bytes(), folder)
    if content is not None:
        (tmp_path / "x.observation.pb.gz").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        find_terrain(str(tmp_path / "x.game_info.pb.gz"))


def test_blizzards_own_file_is_sent_to_the_install():
    with pytest.raises(UsageError, match="--from-install AcropolisLE"):
        find_terrain("Downloads/AcropolisLE.SC2Map")


@rounds(40)
def test_a_damaged_map_file_is_refused_by_name_or_can_be_laid_out(acropolis, tmp_path, count):
    content = acropolis.to_map().model_dump_json().encode()
    contents = mutations(content, count, within=content.index(b'"ground"') + 500)
    for real_map in survivors(tmp_path / "map.json", contents, read_map, UsageError):
        assert len(real_map.layout(0).starts) == 2
