"""A bot for AI Arena: one zip with `run.py`, our code, the agents and the libraries that a ladder lacks."""

import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from alphastar.errors import UsageError
from alphastar.live import launcher
from alphastar.live.ladder import SHARES_FILE
from league.files import atomic_path

_OWN_PACKAGES = ("alphastar", "league", "replays")
_OWN_SUFFIXES = (".py", ".csv", ".json")
# Pure Python. They go before the host's, whose s2clientprotocol may be python-sc2's namesake.
_VENDORED = ("jaxtyping", "platformdirs", "s2clientprotocol", "wadler_lindig", "websockets")
_SPARES = ("safetensors",)


def _own_files() -> Iterator[tuple[str, Path]]:
    for package in _OWN_PACKAGES:
        spec = find_spec(package)
        assert spec and spec.origin
        folder = Path(spec.origin).parent
        for path in sorted(folder.rglob("*")):
            if path.suffix in _OWN_SUFFIXES:
                yield path.relative_to(folder.parent).as_posix(), path


def library_files(name: str) -> Iterator[tuple[str, Path]]:
    """An installed library's files, with its licence, by their places in site-packages."""
    try:
        files = metadata.files(name)
    except (metadata.PackageNotFoundError, ValueError):
        files = None
    if not files:
        raise UsageError(f"The library {name!r} cannot be bundled. Install it here with pip first.")
    for file in files:
        if not {"..", "__pycache__"} & set(file.parts):
            yield file.as_posix(), Path(str(file.locate()))


def write_ladder_zip(out: Path, shares: Mapping[Path, float], bundled: Sequence[str] = ()) -> None:
    """`shares` weighs the agent files, of which each game draws one. `bundled` names more libraries."""
    agents = {f"agents/{number}-{path.name}": path for number, path in enumerate(shares, 1)}
    files = {"run.py": Path(launcher.__file__), **agents, **dict(_own_files())}
    for name in _VENDORED:
        files.update(library_files(name))
    for name in (*_SPARES, *bundled):
        files.update((f"{launcher.SPARES_FOLDER}/{place}", path) for place, path in library_files(name))
    total = sum(shares.values())
    with (
        atomic_path(out) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        archive.writestr(
            SHARES_FILE, json.dumps({name: shares[path] / total for name, path in agents.items()})
        )
        for place, path in files.items():
            archive.write(path, place)
