"""Writing a file so that a reader, or a crash, never meets half of it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from league.errors import LeagueError


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a temporary sibling of `path` to write, and rename it over `path` if the block succeeds.

    Missing folders are made, and an `OSError` becomes a `LeagueError` that names `path`. The sibling has the
    same suffix, because some writers choose a format by it or would append their own.
    """
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise LeagueError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
        try:
            yield temporary
            # Without this, a power cut can keep the rename and lose the contents.
            with temporary.open("r+b") as written:
                os.fsync(written.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise LeagueError(
            f"Cannot write {path}: {error.strerror or error}. Check that its folder is writable and has room."
        ) from error
