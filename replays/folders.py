"""Finding files in folders as people keep them."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from replays.archive import MAX_BYTES
from replays.errors import ReplayError
from replays.files import open_file

_LITTER = ("$RECYCLE.BIN", "__MACOSX", "@eaDir")


def find_files(folder: Path, *suffixes: str) -> list[Path]:
    """The sorted files at any depth that have one of these suffixes, in any letter case.

    Links are followed, to each folder once. Hidden files and folders, such as macOS's `._` files and a
    wastebasket, are passed over.
    """
    endings, found, visited = tuple(suffix.lower() for suffix in suffixes), list[Path](), set[Path]()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (place := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        # A link up the tree would bring in all that lies beside the folder.
        visited.update([place] if visited else [place, *place.parents])
        folders[:] = sorted(filter(_is_shown, folders))
        found += (Path(parent, name) for name in names if name.lower().endswith(endings) and _is_shown(name))
    return sorted(filter(os.path.isfile, found))


def without_copies(paths: Iterable[Path]) -> list[Path]:
    """Of files with the same bytes, the first. One that cannot be read stays, for its reader to name."""
    sizes = {path: path.stat().st_size for path in paths}
    counts, firsts = Counter(sizes.values()), dict[object, Path]()
    for path, size in sizes.items():
        firsts.setdefault((counts[size] > 1 and digest_of(path)) or path, path)
    return list(firsts.values())


def digest_of(path: Path) -> str | None:
    """None for a file that no reader would take: unreadable, empty or too large."""
    try:
        with open_file(path) as file:
            if 0 < path.stat().st_size <= MAX_BYTES:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except ReplayError:
        pass
    return None


def _is_shown(name: str) -> bool:
    return not name.startswith(".") and name not in _LITTER
