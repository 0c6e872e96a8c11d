"""A dataset's values reach kernels that check no bounds, so the reader must."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import zstandard

from alphastar.errors import UsageError
from alphastar.game.observation import OBSERVATION
from alphastar.game.vocabulary import FUNCTION_COUNT, FUNCTIONS, UNIT_COUNT, UNITS
from alphastar.learning.dataset import Block, Demonstration, DemonstrationWriter, PackedScenes, find_datasets
from alphastar.learning.streams import WindowReader
from replays.errors import ReplayError
from tests.agents import small_agent
from tests.damage import mutations, rounds, survivors


@pytest.fixture
def game():
    """Four steps in which a Probe attacks another under a storm, on a map of 32 tiles a side."""
    observations = np.zeros(2, OBSERVATION)
    observations["unit_count"], observations["effect_count"] = 2, 1
    observations["units"]["type"], observations["units"]["alliance"][:, :2] = UNITS["Probe"], (1, 4)
    observations["units"]["order_count"] = 1
    maps = observations["map"]
    maps["width"], maps["height"], maps["playable"], maps["enemy_start"] = 32, 32, (2, 2, 30, 30), 20
    writer = DemonstrationWriter(4, maps)
    for index in range(4):
        writer.add(index, observations, index % 2)
    writer.actions["function"], writer.actions["count"] = FUNCTIONS["Attack_unit"], 1
    goal = small_agent().card.goals[0].to_record()
    return writer.finish(np.array([goal, goal]), np.array([1.0, 0.0]))


def read_all(path):
    game = Demonstration.load(path)
    game.restore(np.arange(len(game.steps)), np.zeros(len(game.steps), OBSERVATION))
    return game


def scenes_of(game):
    return Block.unpack(game.scenes.blocks, game.steps, game.maps)


def with_scenes(game, packed):
    return replace(game, scenes=PackedScenes(np.frombuffer(packed, np.uint8), np.array([0, len(packed)])))


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("steps.side", 2),
        ("steps.unit_count", 513),
        ("steps.effect_count", -1),
        ("steps.first_unit", -2),
        ("steps.player.enemy_race", 4),
        ("actions.function", FUNCTION_COUNT),
        ("actions.count", 65),
        ("actions.selected", 2),
        ("actions.target", -1),
        ("actions.delay", -1),
        ("actions.x", np.nan),
        ("maps.width", 257),
        ("maps.playable", 33),
        ("maps.start", -1),
        ("maps.base_count", 33),
        ("goals.order", UNIT_COUNT),
        ("scores", np.nan),
        ("units.type", UNIT_COUNT),
        ("units.add_on_type", -1),
        ("units.order_count", 99),
        ("units.orders", FUNCTION_COUNT),
        ("units.orders", FUNCTIONS["Research_Charge_quick"]),
        ("units.buffs", 255),
        ("units.x", 32),
        ("units.y", np.nan),
        ("effects.x", -1),
    ],
)
def test_a_value_out_of_range_is_refused_by_the_files_name(game, tmp_path, place, value):
    path, scenes = tmp_path / "game.asdata", scenes_of(game)
    game.save(path, "sim", "")
    assert len(read_all(path).steps) == 4
    array = vars(game) | vars(scenes)
    for name in place.split("."):
        array = array[name]
    array[-1] = value
    with_scenes(game, scenes.pack()).save(path, "sim", "")
    with pytest.raises(UsageError, match=r"game\.asdata is damaged"):
        read_all(path)


@rounds(150)
def test_a_damaged_dataset_is_refused_by_name_or_gives_features_in_range(game, tmp_path, count):
    path, reader = tmp_path / "game.asdata", WindowReader(small_agent().card, 4)
    compress, scenes = zstandard.ZstdCompressor(write_checksum=True).compress, scenes_of(game)

    def saved(game):
        game.save(path, "sim", "")
        return path.read_bytes()

    def contents():
        yield from map(compress, mutations(zstandard.decompress(saved(game)), count, 6000, keep_length=True))
        for rest in mutations(scenes.units.tobytes() + scenes.effects.tobytes(), count):
            yield saved(with_scenes(game, compress(scenes.planes.tobytes() + rest)))

    for taken in survivors(path, contents(), read_all, (UsageError, ReplayError)):
        for windows in reader.read(taken, 0, taken.goals[0]):
            entities = windows.features.entities
            assert entities["type"].max() < UNIT_COUNT and entities["row"].max() < 8


def test_a_game_in_two_folders_is_imitated_once(game, tmp_path):
    game.save(tmp_path / "a" / "deep" / "one.ASDATA", "sim", "")
    replace(game, scores=game.scores[::-1]).save(tmp_path / "b" / "two.asdata", "sim", "")
    shutil.copy(tmp_path / "a" / "deep" / "one.ASDATA", tmp_path / "b" / "copy.asdata")
    (tmp_path / "b" / "._two.asdata").write_text("attributes")
    found = find_datasets([tmp_path / "a", tmp_path / "b", tmp_path / "a"])
    assert [path.name for path in found] == ["one.ASDATA", "two.asdata"]
