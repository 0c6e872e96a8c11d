"""The result of one game, and the decayed summary of a pair's games that matchmaking reads."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from league.errors import LeagueError

WIN, DRAW, LOSS = 1.0, 0.5, 0.0
EVEN = 0.5


def check_score(score: float) -> None:
    """Refuse anything but a win, a draw or a loss, such as a reward of -1."""
    if score not in (WIN, DRAW, LOSS):
        raise LeagueError(f"{score!r} is not a score. Give 1 for a win, 0.5 for a draw or 0 for a loss.")


@dataclass(frozen=True)
class GameResult:
    """One finished game. `score` is `first`'s, and `length` is in the game's own unit of time."""

    first: str
    second: str
    score: float
    seed: int
    length: int
    evaluation: bool = False
    counts: tuple[Mapping[str, int], Mapping[str, int]] = field(default=({}, {}), hash=False)
    """Anything counted for each side, such as the units that it made."""

    def __post_init__(self) -> None:
        check_score(self.score)


def mean_counts(counts: Iterable[Mapping[str, int]]) -> dict[str, float]:
    """For each thing counted, its mean over all the games, the commonest first."""
    totals, games = Counter[str](), 0
    for one in counts:
        totals.update(one)
        games += 1
    return {name: total / games for name, total in totals.most_common()}


@dataclass(frozen=True)
class Form:
    """How a player has lately done against one opponent: `points` out of `weight`, both decayed.

    `games` is not decayed, because `weight` levels off at 1 / (1 - decay) however much evidence there is.
    """

    points: float = 0.0
    weight: float = 0.0
    games: int = 0

    def after(self, score: float, decay: float) -> "Form":
        """The form once one more game is counted."""
        return Form(self.points * decay + score, self.weight * decay + 1, self.games + 1)

    def win_rate(self, prior_games: float = 0.0) -> float:
        """The decayed win rate with `prior_games` draws mixed in. An unplayed pair is even."""
        if not self.games:
            return EVEN
        return (self.points + DRAW * prior_games) / (self.weight + prior_games)
