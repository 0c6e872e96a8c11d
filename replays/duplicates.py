"""Telling that two replays are of one game. Each player's client saves its own, with other bytes."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from replays.errors import ReplayError
from replays.folders import without_copies
from replays.sc2replay import open_sc2replay, read_sc2replay

_OPENING_BYTES = 32 * 1024  # The map's own units, and the first minutes of play.


def distinct_games(paths: Iterable[Path], each: Callable = map) -> list[Path]:
    """One file for each game, in the order given. Of two players' files, the one that runs longer.

    `each` may be an executor's `map`, to read the files side by side.
    """
    paths, by_opening = without_copies(paths), defaultdict(list)
    for path, opening in zip(paths, each(_opening, paths), strict=True):
        by_opening[opening or path].append(path)
    kept = {path for alike in by_opening.values() for path in (_longest(alike) if alike[1:] else alike)}
    return [path for path in paths if path in kept]


def _opening(path: Path) -> bytes | None:
    """Far cheaper than a summary, and it tells nearly all games apart."""
    try:
        with open_sc2replay(path) as (archive, _):
            events = archive.read_file("replay.tracker.events")
    except ReplayError:
        return None
    return hashlib.sha256(events[:_OPENING_BYTES]).digest() if events else None


def _longest(paths: list[Path]) -> list[Path]:
    """Bots may open alike to the loop, so all that both players made must agree too."""
    by_course: dict[object, list[tuple[int, Path]]] = defaultdict(list)
    for path in paths:
        try:
            summary = read_sc2replay(path)
        except ReplayError:
            by_course[path].append((0, path))
        else:
            # The file of a player who leaves first may lack the result.
            course = tuple(replace(player, result=None, mmr=None) for player in summary.players)
            by_course[course].append((summary.game_loops, path))
    return [max(files, key=lambda file: file[0])[1] for files in by_course.values()]
