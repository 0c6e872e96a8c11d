"""A study's folder: a place for each task, with a record once it is finished."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from alphastar.compare.study import settings_of
from alphastar.compare.tasks import Task, digest
from alphastar.errors import UsageError
from alphastar.folder_lock import locked
from alphastar.settings import Settings
from alphastar.training.run.run_folder import RunFolder
from league.files import atomic_path

VERSION = 1
RESULTS = ("results.json", "results.csv", "results.png")

_RECORD, _BASIS = "finished.json", ".basis.json"


class Record(Settings):
    identity: str
    """New each time that a task is done, so that nothing built on an earlier product passes for current."""
    code: str
    """A digest of the source that did it."""
    cpu_s: float
    figures: dict[str, Any]

    def save(self, folder: Path) -> None:
        with atomic_path(folder / _RECORD) as temporary:
            temporary.write_text(self.model_dump_json(indent=1), encoding="utf-8")

    @classmethod
    def find(cls, folder: Path) -> "Record | None":
        path = folder / _RECORD
        try:
            return cls.model_validate_json(path.read_bytes()) if path.is_file() else None
        except pydantic.ValidationError as error:
            raise UsageError(f"{path} is damaged. Delete it, and run the command again.") from error


@dataclass(frozen=True)
class StudyFolder:
    root: Path

    def place(self, task: Task, needs: Sequence[Record]) -> Path:
        key = digest([task.basis, [record.identity for record in needs]])
        return self.root / (task.place if task.run else f"{task.place}-{key}")

    def begin(self, task: Task, place: Path) -> None:
        _write(place / _BASIS, task.basis)

    @contextmanager
    def claim(self, tasks: Iterable[Task]) -> Iterator[None]:
        """Start or resume a study here, and keep any other process from doing so meanwhile."""
        marker = self.root / "study.json"
        if marker.is_file():
            if _read(marker).get("version") != VERSION:
                raise UsageError(f"{self.root} was written by another version of alphastar. Use that one.")
        elif self.root.exists() and (not self.root.is_dir() or any(self.root.glob("[!.]*"))):
            raise UsageError(
                f"{self.root} holds something that is not a study. Choose a new or empty folder."
            )
        self.root.mkdir(parents=True, exist_ok=True)
        with locked(self.root, "working"):
            for task in tasks:
                self._check_unchanged(task)
            _write(marker, {"version": VERSION})
            yield

    def _check_unchanged(self, task: Task) -> None:
        run = RunFolder(self.root / task.place)
        if task.run is None or not run.manifest_path.is_file():
            return
        before = settings_of(run.manifest().config) | _read(run.root / _BASIS)
        now = settings_of(task.run) | dict(task.basis)
        for key in sorted((before.keys() | now.keys()) - {"checkpoint_s"}):
            if before.get(key) != now.get(key):
                raise UsageError(
                    f"{run.root} was trained with {key} = {before.get(key)}, not {now.get(key)}. Set it "
                    f"back, rename the variant, choose another --out folder, or delete {run.root.parent}."
                )
        for start in (self.place(need, []) for need in task.needs):
            # Imitating anew would set this run beside others that began with different weights.
            if Record.find(start) is None:
                raise UsageError(
                    f"{run.root} began from {start}, which is gone. Restore it, or delete {run.root}."
                )


def _write(path: Path, fields: Any) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps(fields, indent=1), encoding="utf-8")


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError) as error:
        raise UsageError(f"{path} is missing or damaged. Restore it from a copy.") from error
