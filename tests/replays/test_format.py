from dataclasses import replace

import numpy as np
import pytest

from replays.archive import read_archive, write_archive
from replays.errors import ReplayError
from replays.format import KIND, SUFFIX, VERSION, read_replay, read_summary, write_replay
from replays.track import Track


@pytest.fixture
def path(tmp_path, short_replay):
    path = tmp_path / f"game{SUFFIX}"
    write_replay(path, short_replay)
    return path


def units_by_frame(track):
    return np.split(track.units, np.cumsum(track.frames["unit_count"])[:-1])


def test_a_ten_minute_game_comes_back_whole_from_a_small_file(path, ten_minute_replay):
    written = ten_minute_replay
    write_replay(path, written)
    read = read_replay(path)
    assert len(written.track.units) == 840 * 150
    assert path.stat().st_size < 170_000
    for field in ("summary", "engine", "rules_hash", "seed", "setup", "glossary"):
        assert getattr(read, field) == getattr(written, field)
    for field in ("decisions", "decision_tags", "thoughts"):
        assert getattr(read, field).tobytes() == getattr(written, field).tobytes()
    for field in ("height", "pathable", "buildable"):
        assert np.array_equal(getattr(read.terrain, field), getattr(written.terrain, field))
    for field in ("frames", "effects", "creep", "tags"):
        assert np.array_equal(getattr(read.track, field), getattr(written.track, field))
    assert read_summary(path) == written.summary
    for read_units, units in zip(units_by_frame(read.track), units_by_frame(written.track), strict=True):
        assert np.array_equal(read_units, units[np.argsort(units["id"])])


def test_a_game_with_no_frames_decisions_or_thoughts_comes_back(path, short_replay):
    track = Track(short_replay.track.frames[:0], short_replay.track.units[:0])
    decisions, tags = short_replay.decisions[:0], short_replay.decision_tags[:0]
    write_replay(
        path, replace(short_replay, track=track, decisions=decisions, decision_tags=tags, thoughts=None)
    )
    read = read_replay(path)
    assert (len(read.track.frames), len(read.track.units), len(read.decisions)) == (0, 0, 0)
    assert read.thoughts is None


def test_an_inconsistent_replay_is_not_written(tmp_path, short_replay):
    track = Track(short_replay.track.frames, short_replay.track.units[1:])
    with pytest.raises(ValueError, match="unit counts do not add up"):
        write_replay(tmp_path / "game", replace(short_replay, track=track))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda header, arrays: header.pop("seed"), "`seed`: Field required"),
        (lambda header, arrays: header["summary"]["players"][0].update(result="Won"), "players.0.result"),
        (lambda header, arrays: header["summary"]["players"].pop(), "two players"),
        (lambda header, arrays: header["glossary"]["unit_types"].pop(), "type that is not listed"),
        (lambda header, arrays: header["glossary"]["unit_types"][0].update(radius=np.nan), "0.radius"),
        (lambda header, arrays: header["glossary"].update(functions=[]), "function is not listed"),
        (lambda header, arrays: header["glossary"].update(effect_types=[]), "effect has a type"),
        (lambda header, arrays: arrays["unit_making"].fill(9), "makes what is not listed"),
        (lambda header, arrays: arrays["creep"]["frame"].fill(12), "`creep` is out of order, or outlasts"),
        (lambda header, arrays: arrays.pop("unit_x"), "`unit_x` is missing"),
        (lambda header, arrays: arrays["unit_owner"].fill(1), "unknown owner"),
        (lambda header, arrays: arrays["spans"]["frame_count"].fill(2**32 - 1), "outlasts the frames"),
        (lambda header, arrays: arrays["spans"]["first_frame"].fill(0), "unit counts disagree"),
        (lambda header, arrays: arrays["frames"]["loop"][1:].fill(-1), "back in time"),
        (lambda header, arrays: arrays["decisions"]["side"].fill(2), "neither side"),
        (lambda header, arrays: arrays["decisions"]["tag_count"].fill(-1), "tag counts"),
    ],
)
def test_a_sound_container_with_unsound_content_is_refused(path, damage, cause):
    header, arrays = read_archive(path, KIND, VERSION)
    damage(header, arrays)
    write_archive(path, KIND, VERSION, header, arrays)
    with pytest.raises(ReplayError, match=f"{path.name} is damaged.*{cause}"):
        read_replay(path)


@pytest.mark.parametrize(
    "damage",
    [lambda array: array[:-1], lambda array: array[None], lambda array: np.zeros(array.shape)],
    ids=["short", "extra axis", "other dtype"],
)
def test_the_shape_and_dtype_of_every_array_are_checked(path, damage):
    header, arrays = read_archive(path, KIND, VERSION)
    for name, array in arrays.items():
        if name in ("effects", "creep", "tags") and damage(array).shape == array[:-1].shape:
            continue  # These may be of any length.
        write_archive(path, KIND, VERSION, header, {**arrays, name: damage(array)})
        with pytest.raises(ReplayError, match="is damaged"):
            read_replay(path)


def test_random_damage_is_refused_or_leaves_every_index_usable(path):
    rng = np.random.default_rng(0)
    header, arrays = read_archive(path, KIND, VERSION)
    refused = 0
    for name in rng.choice(["frames", "spans", "unit_type", "unit_owner", "decisions"], 150):
        damaged = arrays[name].copy()
        damaged.view(np.uint8)[rng.integers(damaged.nbytes)] = rng.integers(256)
        write_archive(path, KIND, VERSION, header, {**arrays, name: damaged})
        try:
            replay = read_replay(path)
        except ReplayError:
            refused += 1
            continue
        assert [len(units) for units in units_by_frame(replay.track)] == list(
            replay.track.frames["unit_count"]
        )
        assert replay.track.units["type"].max() < len(replay.glossary.unit_types)
        assert replay.decisions["side"].max() < len(replay.summary.players)
        assert replay.decisions["tag_count"].sum() == len(replay.decision_tags)
    assert 50 < refused < 150
