"""One subject's figures over time, for TensorBoard and for the result store."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from alphastar.errors import UsageError
from alphastar.game.rules import LOOPS_PER_SECOND
from league.results import GameResult
from league.store import ResultStore

_PERIOD_S = 5


class Logbook:
    """Each entry holds the means since the one before. Entries past `frames` are of lost work, and go.

    TensorBoard's own writer has a thread, in which a full disk would raise where nobody can explain it.
    """

    def __init__(self, subject: str, frames: int, folder: Path, store: ResultStore) -> None:
        self._subject, self._store = subject, store
        self._path = folder / subject / f"events.out.tfevents.{time.time_ns()}"
        self._values: defaultdict[str, list[float]] = defaultdict(list)
        self._made: Counter[str] = Counter()
        self._written_at, self._frames = time.monotonic(), frames
        store.forget_measurements(subject, frames)
        self._append(Event(file_version="brain.Event:2"))
        self._append(Event(step=frames + 1, session_log=SessionLog(status=SessionLog.START)))

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._written_at >= _PERIOD_S

    def add(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self._values[name].append(value)

    def add_game(self, game: GameResult) -> None:
        """One in which the subject is first."""
        minutes = game.length / LOOPS_PER_SECOND / 60
        self.add({"games/win_rate": game.score, "games/draws": game.score == 0.5, "games/minutes": minutes})
        self._made.update(game.counts[0])

    def write(self, frames: int) -> None:
        if frames <= self._frames:
            return
        now, games = time.monotonic(), len(self._values.get("games/minutes", ()))
        entry = {name: fmean(values) for name, values in self._values.items()}
        entry["frames_per_s"] = (frames - self._frames) / max(now - self._written_at, 1e-3)
        if games:
            entry |= {"games/count": games} | {
                f"made/{name}": made / games for name, made in self._made.items()
            }
        self._store.measure(
            self._subject, frames, {name: float(f"{value:.5g}") for name, value in entry.items()}
        )
        values = [Summary.Value(tag=name, simple_value=value) for name, value in entry.items()]
        self._append(Event(step=frames, summary=Summary(value=values)))
        self._values.clear()
        self._made = Counter(dict.fromkeys(self._made, 0))  # A unit that is no longer made falls to zero.
        self._written_at, self._frames = now, frames

    def _append(self, event: Event) -> None:
        event.wall_time = time.time()
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise UsageError(
                f"Cannot write {self._path}: {error.strerror}. Check that its folder is writable "
                "and has room."
            ) from error
