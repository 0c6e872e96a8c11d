"""The error for bad input."""

import difflib
from collections.abc import Collection

_LISTED_CHOICES = 12


class UsageError(ValueError):
    """Something that the user can put right. The message names the cause and the fix."""


class OtherRelease(UsageError):
    """The file is sound, and another release of alphastar reads it."""


def check_version(name: object, kind: str, found: int, wanted: int) -> None:
    """`kind` comes with its article, as in "a run"."""
    if found != wanted:
        age, advice = ("a newer", "Upgrade") if found > wanted else ("an older", "Use that one")
        raise OtherRelease(
            f"{name} is {kind} of version {found}, from {age} alphastar, and this one reads version "
            f"{wanted}. {advice} to read it."
        )


def nearest(name: str, choices: Collection[str]) -> list[str]:
    """What a misspelt name may mean, whatever its letter case. Often one choice, or none."""
    wanted, folded = name.casefold(), {choice.casefold(): choice for choice in choices}
    # A name that lacks only its table, as `learning_rate` does, or its `bot:`.
    whole = [choice for key, choice in folded.items() if key.endswith((f".{wanted}", f":{wanted}"))]
    if wanted in folded or not whole:
        return [folded[key] for key in difflib.get_close_matches(wanted, folded, 1)]
    return whole


def suggest(name: str, choices: Collection[str]) -> str:
    """A sentence to end an error with: the likeliest meaning, or else a short list of the choices."""
    if close := nearest(name, choices):
        return f" Did you mean {' or '.join(map(repr, close))}?"
    return f" Choose from: {', '.join(choices)}." if 0 < len(choices) <= _LISTED_CHOICES else ""
