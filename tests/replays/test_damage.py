"""Files that pass their checksums, and yet hold nonsense or swell."""

import bz2
import io
import struct
import zipfile
from dataclasses import replace

import mpyq
import numpy as np
import pytest
import zstandard

from replays.errors import ReplayError
from replays.format import read_replay, read_summary, write_replay
from replays.mpq import Mpq
from replays.opening import read_opening
from replays.sc2replay import MAX_BYTES, read_sc2replay
from replays.sketch import sketch_replay
from replays.viewer.game_page import game_page
from tests.damage import in_little_memory, mutations, rounds, survivors

TRACKER = "replay.tracker.events"
checksummed = zstandard.ZstdCompressor(write_checksum=True).compress


@pytest.fixture
def npz(tmp_path, short_replay):
    write_replay(tmp_path / "game.asreplay", short_replay)
    return zstandard.decompress((tmp_path / "game.asreplay").read_bytes())


@pytest.fixture
def real(shared_data):
    return shared_data / "replays" / "awkward" / "4.10.3-very-short.SC2Replay"


@rounds(150)
def test_our_replay_is_refused_by_name_or_can_be_watched(tmp_path, npz, count):
    path = tmp_path / "game.asreplay"
    contents = [*mutations(npz, count, keep_length=True), *mutations(npz, count, within=3000)]
    for replay in survivors(path, map(checksummed, contents), read_replay, ReplayError)[::10]:
        assert game_page(replay)
    survivors(path, map(checksummed, contents), read_summary, ReplayError)


def test_members_that_share_their_bytes_are_not_copied_out(tmp_path, npz):
    content = io.BytesIO(npz)
    with zipfile.ZipFile(content, "a") as members:
        with members.open("zeros.npy", "w") as member:
            np.lib.format.write_array(member, np.zeros(2**20, np.uint8), (2, 0))
        members.filelist += members.filelist[-1:] * 50
    (tmp_path / "game.asreplay").write_bytes(checksummed(content.getvalue()))
    with in_little_memory(4), pytest.raises(ReplayError, match="damaged"):
        read_replay(tmp_path / "game.asreplay")


@pytest.mark.parametrize(("field", "value"), [("x", np.nan), ("delay", -1), ("loop", -1), ("loop", 2**30)])
def test_a_decision_that_no_game_gives_is_never_written(tmp_path, short_replay, field, value):
    short_replay.decisions[field][-1] = value
    with pytest.raises(ValueError, match="a decision"):
        write_replay(tmp_path / "game.asreplay", short_replay)


def test_a_game_of_years_is_never_written(tmp_path, short_replay):
    endless = replace(short_replay, summary=replace(short_replay.summary, game_loops=2**40))
    with pytest.raises(ValueError, match="loops long"):
        write_replay(tmp_path / "game.asreplay", endless)


def test_every_part_of_a_real_replay_is_as_mpyq_reads_it(real):
    theirs, ours = mpyq.MPQArchive(io.BytesIO(real.read_bytes())), Mpq(real, real.read_bytes(), MAX_BYTES)
    names = [*map(bytes.decode, theirs.files), "(listfile)", "(attributes)", "absent"]
    assert [ours.read_file(name) for name in names] == [theirs.read_file(name) or b"" for name in names]
    assert not all(block.flags & mpyq.MPQ_FILE_SINGLE_UNIT for block in ours.block_table)


def test_a_part_that_swells_past_its_stated_size_is_not_unpacked(real, tmp_path):
    content, path = bytearray(real.read_bytes()), tmp_path / "game.SC2Replay"
    archive, swelling = Mpq(real, content, MAX_BYTES), b"\x10" + bz2.compress(bytes(2**24))
    block = archive.block_table[archive.get_hash_table_entry(TRACKER).block_table_index]
    start = archive.header["offset"] + block.offset
    content[start : start + len(swelling)] = swelling
    path.write_bytes(content)
    read_sc2replay(real)  # So that its imports are not counted.
    with in_little_memory(6), pytest.raises(ReplayError, match="not of the size that it states"):
        read_sc2replay(path)


def test_a_vast_table_of_parts_is_not_decrypted(real, tmp_path):
    content, path = bytearray(real.read_bytes()), tmp_path / "game.SC2Replay"
    struct.pack_into("<I", content, Mpq(real, content, MAX_BYTES).header["offset"] + 24, 2**20)
    path.write_bytes(content)
    with pytest.raises(ReplayError, match="too many parts"):
        read_sc2replay(path)


@rounds(15)
@pytest.mark.parametrize("part", [TRACKER, "replay.details", "replay.gamemetadata.json"])
def test_nonsense_in_a_real_replays_part_is_refused_by_name(real, tmp_path, monkeypatch, part, count):
    read_file, whole, path = Mpq.read_file, real.read_bytes(), tmp_path / "game.SC2Replay"

    def contents():
        for damaged in mutations(read_file(Mpq(real, whole, MAX_BYTES), part), count):
            monkeypatch.setattr(
                Mpq, "read_file", lambda mpq, name, own=damaged: own if name == part else read_file(mpq, name)
            )
            yield whole

    survivors(
        path, contents(), lambda path: (sketch_replay(path, ()), read_opening(path, 0, 99)), ReplayError
    )


@pytest.mark.parametrize("events", [b"\x01" + b"\xfe" * 5 + b"\x01", b"\x09" + b"\xfe" * 5 + b"\x01"])
def test_a_vast_field_or_time_takes_no_memory(real, monkeypatch, events):
    read_sc2replay(real)
    read_file = Mpq.read_file
    monkeypatch.setattr(
        Mpq, "read_file", lambda mpq, name: events if name == TRACKER else read_file(mpq, name)
    )
    with in_little_memory(6), pytest.raises(ReplayError, match=r"longer than any|outside any game's time"):
        read_sc2replay(real)
