"""StarCraft II league training. Each name here is imported when it is first used; see docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from alphastar.api.playing import Match, Tournament, list_players, match, tournament
    from alphastar.api.runs import Run
    from alphastar.api.training import imitate, train
    from alphastar.errors import UsageError
    from alphastar.scripting.bot import PythonBot
    from alphastar.scripting.units import Point, Unit, distance, nearest
    from alphastar.scripting.view import Order, View
    from alphastar.training.games.players import Player, load_player

__all__ = [
    "Match",
    "Order",
    "Player",
    "Point",
    "PythonBot",
    "Run",
    "Tournament",
    "Unit",
    "UsageError",
    "View",
    "distance",
    "imitate",
    "list_players",
    "load_player",
    "match",
    "nearest",
    "tournament",
    "train",
]

_HOMES = {
    "api.playing": ("Match", "Tournament", "list_players", "match", "tournament"),
    "api.runs": ("Run",),
    "api.training": ("imitate", "train"),
    "errors": ("UsageError",),
    "scripting.bot": ("PythonBot",),
    "scripting.units": ("Point", "Unit", "distance", "nearest"),
    "scripting.view": ("Order", "View"),
    "training.games.players": ("Player", "load_player"),
}

if not TYPE_CHECKING:  # Else a type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"{__name__}.{home}"), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
