"""The error that this package raises."""

import difflib
from collections.abc import Iterable


class LeagueError(ValueError):
    """Bad input or an unusable file. The message names the cause and the fix, and is fit to show a user."""


def suggest(name: str, names: Iterable[str]) -> str:
    """A sentence to end an error with, if one of the names is near, whatever the letter case."""
    folded = {other.casefold(): other for other in names}
    close = difflib.get_close_matches(name.casefold(), folded, 1)
    return f" Did you mean {folded[close[0]]!r}?" if close else ""
