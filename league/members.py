"""Who is in a league, and what a player may be called."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from league.errors import LeagueError


class Role(StrEnum):
    """What a learner is for. It decides the learner's opponents, snapshots and resets."""

    MAIN = "main"
    MAIN_EXPLOITER = "main_exploiter"
    LEAGUE_EXPLOITER = "league_exploiter"


@dataclass(frozen=True)
class Member:
    """A learner, or a frozen player such as a learner's snapshot.

    A snapshot has its learner's role, and its learner's name as `parent`. `steps` is the learner's total
    when the snapshot was taken; on a learner it is the total at its latest snapshot.
    """

    name: str
    role: Role
    parent: str | None
    steps: int
    frozen: bool


def check_names(names: Iterable[str]) -> None:
    """Refuse names that repeat, or that would not survive a terminal or a spreadsheet cell."""
    seen = set()
    for name in names:
        has_control_character = any(unicodedata.category(character) == "Cc" for character in name)
        if not name or name != name.strip() or has_control_character:
            raise LeagueError(f"{name!r} cannot name a player. Use visible text with no spaces around it.")
        if name in seen:
            raise LeagueError(f"The player {name!r} is listed twice. Give each player once.")
        seen.add(name)
