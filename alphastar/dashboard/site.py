"""The dashboard's page, and what that asks its server for."""

import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from plotly.offline import get_plotlyjs

from alphastar.dashboard.figures import read_figures
from alphastar.errors import UsageError
from alphastar.training.run.run_folder import RunFolder
from replays.format import Replay
from replays.viewer.game_page import game_page
from replays.viewer.pages import build_page, encode
from replays.viewer.server import Response
from replays.viewer.shelf import Shelf

_STATIC = Path(__file__).with_name("static")
_REST_PER_READING = 20  # So that watching takes a twentieth of a core at most from the training.


def dashboard_page(figures: dict[str, Any], is_served: bool = False) -> bytes:
    return build_page("dashboard", {"figures": figures, "is_served": is_served}, _STATIC, get_plotlyjs())


def _data(content: dict[str, Any]) -> Response:
    return Response(encode(content), content_type="application/gzip")


class Dashboard:
    def __init__(self, run: RunFolder, load: Callable[[Path], Replay]) -> None:
        """Raises at once if the folder is no run."""
        self._run, self._shelf = run, Shelf(run.root, load)
        self._reading, self._playing = threading.Lock(), threading.Lock()
        self._stale_at = 0.0
        self._figures()

    def answer(self, path: str, query: Mapping[str, str]) -> Response:
        pair = query.get("first", ""), query.get("second", "")
        if path == "/":
            return Response(dashboard_page(self._figures(), is_served=True))
        if path == "/figures":
            return _data(self._figures())
        if path == "/saved":
            return _data({"games": self._saved_games(pair)})
        if path == "/play":
            return Response(game_page(self._play(pair, query.get("number", "")), list_url="replays"))
        return self._shelf.answer(path, query)

    def _figures(self) -> dict[str, Any]:
        with self._reading:
            if time.monotonic() >= self._stale_at:
                began = time.thread_time()
                self._latest = read_figures(self._run)
                self._stale_at = time.monotonic() + _REST_PER_READING * (time.thread_time() - began)
            return self._latest

    def _saved_games(self, pair: tuple[str, str]) -> list[dict[str, Any]]:
        """`match` names a player as RUN:NAME, and training by its name alone."""

        def is_of_pair(game: dict[str, Any]) -> bool:
            names = (one["name"].rpartition(":") for one in game.get("players", ()))
            own = (
                name for run, _, name in names if not run or Path(run).name == self._run.root.resolve().name
            )
            return sorted(own) == sorted(pair)

        return list(filter(is_of_pair, self._shelf.entries()))

    def _play(self, pair: tuple[str, str], number: str) -> Replay:
        from alphastar.dashboard.exhibition import play_exhibition  # It needs torch, which is slow to import.

        if not number.isdecimal():
            raise UsageError(f"{number!r} is not the number of a game.")
        with self._playing:
            return play_exhibition(self._run, *pair, int(number))
