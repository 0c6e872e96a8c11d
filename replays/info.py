"""Find and summarise replays of either kind."""

from collections.abc import Callable
from pathlib import Path

from replays import archive, sc2replay
from replays.duplicates import distinct_games
from replays.errors import ReplayError
from replays.files import open_file
from replays.folders import find_files
from replays.format import read_replay
from replays.summary import ReplaySummary


def is_ours(path: str | Path) -> bool:
    """Whether a replay is ours or a real one. The content decides, whatever the suffix."""
    with open_file(Path(path)) as file:
        magic = file.read(len(archive.MAGIC))
    if magic not in (archive.MAGIC, sc2replay.MAGIC):
        cause = "neither an alphastar replay nor a StarCraft II replay" if magic else "empty"
        raise ReplayError(f"{path} is {cause}.")
    return magic == archive.MAGIC


def summarise(path: str | Path) -> ReplaySummary:
    """Summarise our replay or a real one."""
    return read_replay(path).summary if is_ours(path) else sc2replay.read_sc2replay(path)


def find_replays(folder: str | Path, suffix: str, each: Callable = map) -> list[Path]:
    """The sorted files under a folder with this suffix in any letter case, one for each game.

    A file given in place of a folder is returned whatever its suffix. `each` may be an executor's `map`.
    """
    folder = Path(folder)
    if folder.is_file():
        return [folder]
    if not folder.is_dir():
        raise ReplayError(f"{folder} does not exist. Give a folder of {suffix} files, or one such file.")
    return distinct_games(find_files(folder, suffix), each)
