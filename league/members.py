"""Who is in a league, and what a player may be called."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from league.errors import LeagueError


class Role(StrEnum):
    """What a learner is for. It decides the learner's opponents, snapshots and resets."""

    MAIN = "main"
    MAIN_EXPLOITER = "main_exploiter"
    LEAGUE_EXPLOITER = "league_exploiter"


class Title(StrEnum):
    """Where a snapshot stands under the champion scheme."""

    NONE = ""
    CHALLENGER = "challenger"
    CHAMPION = "champion"
    """Of its learner's snapshots with this title, the newest reigns."""


@dataclass(frozen=True)
class Member:
    """A learner, or a frozen player. A snapshot is a copy of its learner, with that learner as `parent`."""

    name: str
    role: Role
    parent: str | None = None
    steps: int = 0
    """The learner's total when the snapshot was taken; on a learner, the total at its latest snapshot."""
    frozen: bool = False
    race: str = ""
    """Weights pass only between players of one race."""
    origin: str | None = None
    """The frozen player that the learner started from, and resets to."""
    source: str | None = None
    """The frozen player that these weights were last trained on from. These links are the lineage."""
    life: int = 0
    """How many times the learner had reset or given way."""
    traits: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Motivations and hyperparameters, as JSON. The league itself reads only `rival`."""
    pinned: bool = False
    """It never gives way, and its traits never mutate."""
    retired: bool = False
    title: Title = Title.NONE

    @property
    def is_learning(self) -> bool:
        return not self.frozen and not self.retired

    @property
    def rival(self) -> str:
        """The one player that it is set on beating, if any."""
        return self.traits.get("rival", "")


def ancestors(member: Member, members: Sequence[Member]) -> list[Member]:
    """The frozen players that a member's weights descend from, the oldest first."""
    line, wanted = [], member.source
    for other in reversed(members):  # A source is always older than what comes of it.
        if other.name == wanted:
            line.append(other)
            wanted = other.source
    return line[::-1]


def champion_of(member: Member, members: Sequence[Member]) -> str | None:
    """The reigning champion of a learner, or of a snapshot's learner. At first it is the origin."""
    learner = member.parent or member.name
    winners = [one.name for one in members if one.parent == learner and one.title is Title.CHAMPION]
    return winners[-1] if winners else member.origin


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
