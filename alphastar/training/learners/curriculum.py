"""Training against Blizzard's AI at rising difficulty."""

from collections import deque
from collections.abc import Iterable

from alphastar.training.games.players import Player, computer_player
from alphastar.training.run.config import ComputerConfig
from league.results import GameResult


class Curriculum:
    """The level follows from the results alone, so a resumed run finds it again."""

    def __init__(self, config: ComputerConfig, past: Iterable[GameResult]) -> None:
        self._config = config
        self._levels = deque(
            computer_player(level, config.build, config.race) for level in config.difficulties
        )
        self._scores: deque[float] = deque(maxlen=config.promotion_games)
        for result in past:
            self.note(result)

    @property
    def opponent(self) -> Player:
        return self._levels[0]

    def note(self, result: GameResult) -> bool:
        """Returns whether this result earns the next level."""
        if result.evaluation or result.second != self.opponent.name:
            return False
        self._scores.append(result.score)
        games = self._config.promotion_games
        has_earned = (
            len(self._scores) == games and sum(self._scores) >= self._config.promotion_win_rate * games
        )
        if not has_earned or len(self._levels) == 1:
            return False
        self._levels.popleft()
        self._scores.clear()
        return True
