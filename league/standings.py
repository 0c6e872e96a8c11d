"""All that a payoff table says of its players, in one record."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from league.members import Member
from league.nash import Mixture, known_mixture
from league.payoff import Payoff
from league.ratings import Cycles, Rating, elo_ratings, find_cycles, forgetting


@dataclass(frozen=True)
class Standings:
    games: dict[str, int]
    elo: dict[str, Rating]
    mixture: Mixture
    cycles: Cycles
    forgetting: dict[str, float]

    @classmethod
    def of(cls, payoff: Payoff, anchor: str, members: Sequence[Member] = ()) -> "Standings":
        """`anchor` is rated 0. Forgetting needs the lineage, which `members` gives."""
        return cls(
            dict(zip(payoff.players, payoff.games.sum(1).tolist(), strict=True)),
            elo_ratings(payoff, anchor),
            known_mixture(payoff.players, payoff.win_rate),
            find_cycles(payoff),
            forgetting(payoff, members),
        )

    @property
    def ranking(self) -> list[str]:
        """Every player, the highest Elo first."""
        return sorted(self.games, key=lambda name: -self.elo[name].elo if name in self.elo else math.inf)

    def leaders(self, count: int) -> list[str]:
        """Those that matter most: the mixture's players by share, then the others by Elo."""
        return sorted(self.ranking, key=lambda name: -self.mixture.weights.get(name, 0))[:count]

    def to_json(self) -> dict[str, Any]:
        return {
            "games": dict(self.games),
            "elo": {name: rating.elo for name, rating in self.elo.items()},
            "elo_margin": {name: rating.margin for name, rating in self.elo.items()},
            **self.mixture.to_json(),
            "cycles": asdict(self.cycles),
            "forgetting": dict(self.forgetting),
        }
