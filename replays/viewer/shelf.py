"""A folder of replays as a site: a searchable list, and each game's page."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from replays import format as ours
from replays import sc2replay
from replays.errors import ReplayError
from replays.folders import find_files
from replays.format import Replay
from replays.info import is_ours
from replays.viewer.game_page import game_page
from replays.viewer.pages import build_page
from replays.viewer.server import NOT_FOUND, Response


@lru_cache(maxsize=1 << 16)
def _describe(path: Path, modified_ns: int) -> dict[str, Any]:
    try:
        summary = ours.read_summary(path) if is_ours(path) else sc2replay.read_sc2replay(path)
    except ReplayError as error:
        return {"error": str(error).replace(str(path), path.name)}
    players = [
        {"name": one.name or f"Player {number}", "race": one.race, "result": one.result, "units": one.units}
        for number, one in enumerate(summary.players, 1)
    ]
    return {"map": summary.map, "loops": summary.game_loops, "players": players}


class Shelf:
    """The folder is read afresh for each request, so games appear as a run saves them."""

    def __init__(self, folder: Path, load: Callable[[Path], Replay]) -> None:
        self._folder, self._load = folder.resolve(), load

    def files(self) -> dict[str, Path]:
        """By path within the folder: subfolders in order, and in each the highest-numbered game first."""
        listed = find_files(self._folder, ours.SUFFIX, sc2replay.SUFFIX)
        found = {path for path in listed if path.resolve().is_relative_to(self._folder)}
        # A game on the real engine is saved in both formats, and ours holds more.
        kept = (
            path for path in found if path.suffix == ours.SUFFIX or path.with_suffix(ours.SUFFIX) not in found
        )
        in_order = sorted(sorted(kept, reverse=True), key=lambda path: path.parent)
        return {path.relative_to(self._folder).as_posix(): path for path in in_order}

    def entries(self) -> list[dict[str, Any]]:
        return [
            {
                "file": name,
                "url": "watch?" + urlencode({"file": name}, errors="surrogateescape"),
                **_describe(path, path.stat().st_mtime_ns),
            }
            for name, path in self.files().items()
        ]

    def answer(self, path: str, query: Mapping[str, str]) -> Response:
        if path in ("/", "/replays"):
            return Response(build_page("list", {"title": self._folder.name, "games": self.entries()}))
        if path == "/watch" and (file := self.files().get(query.get("file", ""))):
            return Response(game_page(self._load(file), list_url="replays"))
        return NOT_FOUND
