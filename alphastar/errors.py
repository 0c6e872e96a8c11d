"""The error for bad input."""

import difflib
from collections.abc import Collection

_LISTED_CHOICES = 12


class UsageError(ValueError):
    """Something that the user can put right. The message names the cause and the fix."""


def suggest(name: str, choices: Collection[str]) -> str:
    """A sentence to end an error with: the likeliest meaning, or else a short list of the choices."""
    close = difflib.get_close_matches(name, choices, 1) or [
        choice for choice in choices if choice.endswith(f".{name}")
    ]
    if close:
        return f" Did you mean {' or '.join(map(repr, close))}?"
    return f" Choose from: {', '.join(choices)}." if 0 < len(choices) <= _LISTED_CHOICES else ""
