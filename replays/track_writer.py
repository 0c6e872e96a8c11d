"""A track, as an engine records it frame after frame."""

from collections.abc import Mapping

import numpy as np

from replays.track import CREEP_CHANGE, FRAME, TAG, TRACK_EFFECT, TRACK_UNIT, Track


class TrackWriter:
    def __init__(self) -> None:
        self._frames, self._units, self._effects, self._creep_changes = (bytearray() for _ in range(4))
        self._creep: np.ndarray | bool = False
        self._latest_units_at = 0

    def __len__(self) -> int:
        """How many frames there are so far."""
        return len(self._frames) // FRAME.itemsize

    def add(self, frame: np.ndarray, units: np.ndarray, effects: np.ndarray) -> None:
        """One FRAME with its TRACK_UNIT and TRACK_EFFECT rows. The effects' `frame` is set here."""
        if len(effects):
            effects["frame"] = len(self)
            self._effects += effects.tobytes()
        self._frames += frame.tobytes()
        self._latest_units_at = len(self._units)
        self._units += units.tobytes()

    def amend(self, units: np.ndarray) -> None:
        """Write the latest frame's units again, with what only the next frame could tell."""
        self._units[self._latest_units_at :] = units.tobytes()

    def set_creep(self, creep: np.ndarray) -> None:
        """Bool [H, W], from the latest frame on."""
        rows, columns = np.nonzero(creep ^ self._creep)
        changes = np.empty(len(rows), CREEP_CHANGE)
        changes["frame"], changes["x"], changes["y"] = len(self) - 1, columns, rows
        self._creep_changes += changes.tobytes()
        self._creep = creep

    def track(self, ids_by_tag: Mapping[int, int]) -> Track:
        return Track(
            np.frombuffer(bytes(self._frames), FRAME),
            np.frombuffer(bytes(self._units), TRACK_UNIT),
            np.frombuffer(bytes(self._effects), TRACK_EFFECT),
            np.frombuffer(bytes(self._creep_changes), CREEP_CHANGE),
            np.array(list(ids_by_tag.items()), TAG),
        )
