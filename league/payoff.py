"""Win rates from counted games: a series between two players, and a table of many."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int

from league.errors import LeagueError, suggest
from league.members import check_names
from league.results import DRAW, EVEN, LOSS, WIN, GameResult, check_score

Z_95 = NormalDist().inv_cdf(0.975)
# Rounding to whole percents can turn 62.5% and 37.5% into 63% and 38%.
_ROUNDING_TOLERANCE = 0.0101


def wilson_interval(rate: Float[np.ndarray, "*B"], games: Int[np.ndarray, "*B"]) -> Float[np.ndarray, "*B 2"]:
    """The 95% bounds of each win rate. NaN where there are no games."""
    correction = Z_95**2 / np.where(games > 0, games, np.nan)
    centre = (rate + correction / 2) / (1 + correction)
    radius = np.sqrt(correction * rate * (1 - rate) + correction**2 / 4) / (1 + correction)
    # After a clean sweep the bound is exactly the rate, which rounding would miss.
    return np.stack(
        [np.where(rate == 0, 0.0, centre - radius), np.where(rate == 1, 1.0, centre + radius)], -1
    )


@dataclass(frozen=True)
class Series:
    """One player's results against one opponent."""

    wins: int
    draws: int
    losses: int

    @classmethod
    def from_scores(cls, scores: Iterable[float]) -> "Series":
        """Count scores of 1, 0.5 and 0."""
        counts = Counter(float(score) for score in scores)
        for score in counts:
            check_score(score)
        return cls(counts[WIN], counts[DRAW], counts[LOSS])

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def win_rate(self) -> float:
        """Draws count as half. NaN with no games."""
        return (self.wins + DRAW * self.draws) / self.games if self.games else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson interval of the win rate. Draws vary less than it assumes, so it then errs wide."""
        low, high = wilson_interval(np.array(self.win_rate), np.array(self.games)).tolist()
        return (low, high) if self.games else (0.0, 1.0)

    def to_json(self) -> dict[str, Any]:
        return {
            "wins": self.wins,
            "draws": self.draws,
            "losses": self.losses,
            "win_rate": _null_if_nan(self.win_rate),
            "interval": list(self.interval),
        }


@dataclass(frozen=True, eq=False)
class Payoff:
    """Results among P players. Entry [i, j] is player i's against player j, whoever moved first."""

    players: tuple[str, ...]
    wins: Int[np.ndarray, "P P"]
    draws: Int[np.ndarray, "P P"]
    games: Int[np.ndarray, "P P"]

    def __post_init__(self) -> None:
        check_names(self.players)
        for counts in (self.wins, self.draws, self.games):
            check_square(self.players, counts)

    @classmethod
    def from_results(cls, players: Iterable[str], results: Iterable[GameResult]) -> "Payoff":
        """Count the games among `players`. Self-play, and games with anyone else, are left out."""
        return cls.from_tally(players, Counter((game.first, game.second, game.score) for game in results))

    @classmethod
    def from_tally(cls, players: Iterable[str], tally: Mapping[tuple[str, str, float], int]) -> "Payoff":
        """As `from_results`, given the number of games for each (first, second, score)."""
        players = tuple(players)
        index = {name: position for position, name in enumerate(players)}
        wins, draws = np.zeros((2, len(players), len(players)), dtype=np.int64)
        for (first, second, score), count in tally.items():
            if first == second or first not in index or second not in index:
                continue
            pair = index[first], index[second]
            if score == DRAW:
                draws[pair] += count
                draws[pair[::-1]] += count
            else:
                wins[pair if score == WIN else pair[::-1]] += count
        return cls(players, wins, draws, wins + wins.T + draws)

    @property
    def win_rate(self) -> Float[np.ndarray, "P P"]:
        """Draws count as half. NaN where a pair has not played, and 0.5 on the diagonal."""
        rates = np.full(self.games.shape, np.nan)
        np.divide(self.wins + DRAW * self.draws, self.games, out=rates, where=self.games > 0)
        np.fill_diagonal(rates, EVEN)
        return rates

    @property
    def interval(self) -> Float[np.ndarray, "P P 2"]:
        return wilson_interval(self.win_rate, self.games)

    def subset(self, names: Iterable[str]) -> "Payoff":
        """The table of these players alone, in this order."""
        names = tuple(names)
        kept = places_of(names, self.players)
        cells = np.ix_(kept, kept)
        return Payoff(names, self.wins[cells], self.draws[cells], self.games[cells])

    def to_json(self) -> dict[str, Any]:
        return {
            "players": list(self.players),
            "win_rate": [[_null_if_nan(rate) for rate in row] for row in self.win_rate.tolist()],
            "games": self.games.tolist(),
            "interval": [
                [None if math.isnan(low) else [low, high] for low, high in row]
                for row in self.interval.tolist()
            ],
        }


def places_of(names: Iterable[str], players: Sequence[str]) -> list[int]:
    """Where each name stands among a table's players."""
    index = {name: place for place, name in enumerate(players)}
    try:
        return [index[name] for name in names]
    except KeyError as error:
        raise LeagueError(f"{error} is not in the table.{suggest(error.args[0], players)}") from None


def check_square(players: Sequence[str], table: Float[np.ndarray, "P P"] | Int[np.ndarray, "P P"]) -> None:
    """Refuse a table that does not have one row and one column for each player."""
    if table.shape != (len(players), len(players)):
        raise LeagueError(
            f"A table of shape {table.shape} does not fit {len(players)} players. "
            "Give one row and one column for each."
        )


def contradictions(win_rate: Float[np.ndarray, "P P"]) -> Bool[np.ndarray, "P P"]:
    """True where a pair's two win rates miss a sum of 1 by more than rounding explains."""
    return np.abs(win_rate + win_rate.T - 1) > _ROUNDING_TOLERANCE


def _null_if_nan(rate: float) -> float | None:
    return None if math.isnan(rate) else rate
