"""Where compiled kernels are kept. Numba's own cache misses an edit to a function in another file."""

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba
import platformdirs
from numba.core.caching import UserProvidedCacheLocator

_GAME_FOLDER = Path(__file__).parent
_DIGEST_LENGTH = 16
_KEPT_UNUSED_S = 14 * 24 * 3600


def cache_root() -> Path:
    return platformdirs.user_cache_path("alphastar")


@cache
def cache_folder(package: Path) -> Path:
    """Named after the compiler and all that a package's kernels can call: itself, its parents and `game`."""
    digest = hashlib.sha256(f"{numba.__version__} {sys.implementation.cache_tag}".encode())
    outer = (folder for folder in package.parents if _GAME_FOLDER.parent in folder.parents)
    for folder in sorted({_GAME_FOLDER, package, *outer}):
        for path in sorted([*folder.glob("*.py"), *folder.glob("data/*.*")]):
            digest.update(path.read_bytes())
    folder = cache_root() / f"{package.name}-{digest.hexdigest()[:_DIGEST_LENGTH]}"
    with suppress(OSError):  # It may not be there yet.
        os.utime(folder)
    return folder


def remove_unused() -> None:
    """The folders of other versions, once nothing has loaded them for two weeks."""
    for folder in cache_root().glob("*-" + "[0-9a-f]" * _DIGEST_LENGTH):
        if time.time() - folder.stat().st_mtime > _KEPT_UNUSED_S:
            shutil.rmtree(folder, ignore_errors=True)


class Locator(UserProvidedCacheLocator):
    """Tells Numba a kernel's folder. Installs with the same source share it, wherever they are."""

    @classmethod
    def from_function(cls, function: Callable, source: str) -> "Locator":
        return cls(function, source)

    def get_cache_path(self) -> str:
        return str(cache_folder(Path(self._py_file).parent))

    def get_source_stamp(self) -> int:
        return 0
