"""Whole-file reads and writes, shared by every kind of replay."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path

from replays.errors import ReplayError

MIB = 2**20


@contextmanager
def open_file(path: Path) -> Iterator[BufferedReader]:
    """Open for reading, with the system's complaints turned into ReplayError."""
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise ReplayError(f"{path} cannot be read: {error.strerror}.") from error


def check_size(path: Path, size_bytes: int, limit_bytes: int) -> None:
    """Refuse a file that takes more than the limit, on disk or unpacked."""
    if size_bytes > limit_bytes:
        raise ReplayError(
            f"{path} is too large: it takes {size_bytes:,} bytes, and the limit is {limit_bytes / MIB:g} MiB."
        )


def read_file(path: Path, limit_bytes: int) -> bytes:
    """The bytes of a file that is neither empty nor over the limit."""
    with open_file(path) as file:
        size_bytes = path.stat().st_size
        check_size(path, size_bytes, limit_bytes)
        if size_bytes == 0:
            raise ReplayError(f"{path} is empty.")
        return file.read(size_bytes)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A file to write in place of `path`, so that a reader sees all of the old content or all of the new."""
    if path.exists() and not path.is_file():
        raise ReplayError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            error.filename = str(path)  # The user knows nothing of the other.
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file and its folder."""
    with atomic_path(path) as partial:
        partial.write_bytes(content)
