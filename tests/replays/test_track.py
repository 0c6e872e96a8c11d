import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from replays.track import FRAME, TRACK_UNIT, Track, pack_track, unpack_track

IDS = st.sampled_from([0, 1, 2, 3, 70_000, 2**32 - 1])


def random_track(ids_by_frame):
    frames = np.zeros(len(ids_by_frame), FRAME)
    frames["unit_count"] = [len(ids) for ids in ids_by_frame]
    noise = np.random.default_rng(0).bytes(frames["unit_count"].sum() * TRACK_UNIT.itemsize)
    units = np.frombuffer(noise, TRACK_UNIT).copy()
    units["id"] = [unit_id for ids in ids_by_frame for unit_id in ids]
    return Track(frames, units)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.lists(IDS, max_size=6), max_size=8))
def test_units_that_come_go_and_return_unpack_to_their_frames_in_order_of_id(ids_by_frame):
    track = random_track(ids_by_frame)
    frame = np.repeat(np.arange(len(track.frames)), track.frames["unit_count"])
    unpacked = unpack_track(pack_track(track))
    assert np.array_equal(unpacked.frames, track.frames)
    assert np.array_equal(unpacked.units, track.units[np.lexsort((track.units["id"], frame))])


def test_the_layout_is_spans_and_wrapping_differences():
    track = random_track([[7, 3], [3], [3, 7]])
    track.units["health"] = [10, 255, 255, 250, 10]
    packed = pack_track(track)
    assert packed["spans"].tolist() == [(3, 0, 3), (7, 0, 1), (7, 2, 1)]
    assert packed["unit_health"].tolist() == [255, 0, 251, 16, 0]
