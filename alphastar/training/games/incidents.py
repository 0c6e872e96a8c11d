"""What went wrong with an engine and was survived."""

from collections import Counter
from dataclasses import dataclass, field

_NAMED_IDS = 5


@dataclass(frozen=True)
class Incidents:
    lost_games: int = 0
    unknown_ids: Counter[tuple[str, int]] = field(default_factory=Counter)

    def __add__(self, other: "Incidents") -> "Incidents":
        return Incidents(self.lost_games + other.lost_games, self.unknown_ids + other.unknown_ids)

    def sentences(self) -> list[str]:
        said = []
        if self.lost_games:
            said.append(f"The engine hung or crashed in {self.lost_games} games, which count for nobody.")
        if self.unknown_ids:
            commonest = ", ".join(
                f"{kind} {key}" for (kind, key), _ in self.unknown_ids.most_common(_NAMED_IDS)
            )
            said.append(
                f"{len(self.unknown_ids)} ids are not in the vocabulary and read as unknown: {commonest}."
            )
        return said
