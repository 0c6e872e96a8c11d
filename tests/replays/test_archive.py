import io
import json
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays_of

from replays import archive
from replays.archive import read_archive, write_archive
from replays.errors import ReplayError

DTYPES = st.one_of(
    arrays_of.boolean_dtypes(),
    arrays_of.integer_dtypes(),
    arrays_of.floating_dtypes(),
    st.just(np.dtype([("tag", "i8"), ("alive", "?"), ("position", "f2", (2,))])),
)
ARRAYS = arrays_of.arrays(DTYPES, arrays_of.array_shapes(min_dims=0, min_side=0))


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "games.data"
    write_archive(path, "dataset", 2, {"games": 3}, {"loops": np.arange(50)})
    return path


def assert_refused(path, cause):
    with pytest.raises(ReplayError, match=cause) as refusal:
        read_archive(path, "dataset", 2)
    assert str(path) in str(refusal.value)


def checksummed(content):
    return zstandard.ZstdCompressor(write_checksum=True).compress(content)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(arrays=st.dictionaries(st.sampled_from(["file", "header", "units/tag"]), ARRAYS), text=st.text())
def test_header_and_arrays_come_back_exactly(tmp_path_factory, arrays, text):
    path = tmp_path_factory.getbasetemp() / "round-trip"
    write_archive(path, "dataset", 1, {"text": text, "kind": [1, None]}, arrays)
    header, read = read_archive(path, "dataset", 1)
    assert header == {"text": text, "kind": [1, None]}
    assert list(read) == list(arrays)
    for name, array in arrays.items():
        assert (read[name].dtype, read[name].shape) == (array.dtype, array.shape)
        assert read[name].tobytes() == array.tobytes()
        assert read[name].flags.writeable and read[name].flags.aligned


def test_transposed_and_strided_arrays_keep_their_values(path):
    grid = np.arange(6).reshape(2, 3)
    write_archive(path, "dataset", 1, {}, {"transposed": grid.T, "strided": grid[:, ::2]})
    _, read = read_archive(path, "dataset", 1)
    assert read["transposed"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert read["strided"].tolist() == [[0, 2], [3, 5]]


def test_numpy_scalars_in_the_header_become_numbers(path):
    write_archive(path, "dataset", 1, {"loop": np.int32(7), "won": np.True_}, {})
    assert read_archive(path, "dataset", 1) == ({"loop": 7, "won": True}, {})


def test_zstd_and_numpy_alone_can_open_the_file(path):
    npz = np.load(io.BytesIO(zstandard.decompress(path.read_bytes())))
    assert npz["loops"].tolist() == list(range(50))
    assert json.loads(npz["header.json"]) == {"kind": "dataset", "version": 2, "header": {"games": 3}}


def test_equal_content_gives_equal_bytes_in_a_new_folder(path):
    copy = path.parent / "new" / "folder" / "copy"
    write_archive(copy, "dataset", 2, {"games": 3}, {"loops": np.arange(50)})
    assert copy.read_bytes() == path.read_bytes()


def test_a_write_that_fails_halfway_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    write_bytes = Path.write_bytes

    def fill_the_disk(target, content):
        write_bytes(target, content[:10])
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        write_archive(path, "dataset", 2, {"games": 4}, {})
    assert read_archive(path, "dataset", 2)[0] == {"games": 3}
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(("version", "advice"), [(1, "Use the release that wrote it"), (3, "Upgrade")])
def test_another_version_is_refused(path, version, advice):
    write_archive(path, "dataset", version, {}, {})
    assert_refused(path, f"version {version}, and this release reads version 2. {advice}")


def test_another_kind_is_refused(path):
    write_archive(path, "replay", 1, {}, {})
    assert_refused(path, "holds a replay, not a dataset")


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    assert_refused(tmp_path / "absent", "No such file")
    assert_refused(tmp_path, "Is a directory")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"loop,name\n", "does not start as one"),
        (zstandard.compress(b"notes"), "lacks a size or checksum"),
        (checksummed(b"notes"), "other content"),
    ],
)
def test_foreign_files_are_refused(path, content, cause):
    path.write_bytes(content)
    assert_refused(path, cause)


def test_every_truncation_and_a_trailing_byte_are_refused(path):
    whole = path.read_bytes()
    for content in [*(whole[:length] for length in range(len(archive.MAGIC), len(whole))), whole + b"\0"]:
        path.write_bytes(content)
        assert_refused(path, "truncated or damaged")


def test_a_flipped_byte_is_refused_wherever_it_is(path):
    whole = path.read_bytes()
    for position in range(len(whole)):
        damaged = bytearray(whole)
        damaged[position] ^= 0xFF
        path.write_bytes(damaged)
        assert_refused(path, "damaged|not an alphastar dataset|too large")


def test_objects_are_neither_pickled_nor_unpickled(path):
    objects = np.array([{"a": 1}])
    with pytest.raises(ValueError, match="Object arrays"):
        write_archive(path, "dataset", 2, {}, {"objects": objects})
    npz = io.BytesIO(zstandard.decompress(path.read_bytes()))
    with zipfile.ZipFile(npz, "a") as members, members.open("objects.npy", "w") as member:
        np.lib.format.write_array(member, objects, (2, 0))
    path.write_bytes(checksummed(npz.getvalue()))
    assert_refused(path, "other content")


def test_the_size_limit_holds_on_disk_unpacked_and_on_writing(path, monkeypatch):
    zeros = {"zeros": np.zeros(2**23, np.uint8)}
    write_archive(path, "dataset", 2, {}, zeros)
    monkeypatch.setattr(archive, "MAX_BYTES", 2**20)

    tracemalloc.start()
    assert_refused(path, "too large.*the limit is 1 MiB")
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 2**20

    path.write_bytes(bytes(2**20 + 1))
    assert_refused(path, "too large")
    with pytest.raises(ReplayError, match="too large"):
        write_archive(path, "dataset", 2, {}, zeros)
