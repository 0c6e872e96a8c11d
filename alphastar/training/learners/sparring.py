"""A main agent's games against the teachers, each with a z that the agent has yet to master.

A small league's few exploiters find a weakness slowly. Meanwhile self-play would settle on whatever wins the
mirror, and forget every other strategy. A teacher also costs no network to run.
"""

from collections.abc import Sequence

import numpy as np

from alphastar.bots.catalogue import Bot
from alphastar.game.statistic import Statistic
from alphastar.training.games.goals import goals_of_race
from alphastar.training.learners.rollouts import Booking
from league import pfsp
from league.results import Form, GameResult
from league.settings import LeagueSettings


class Sparring:
    def __init__(self, goals: Sequence[Statistic], races: Sequence[str], rules: LeagueSettings) -> None:
        bots = (Bot(race, goal=goal) for race in races for goal in goals_of_race(goals, race))
        self._bots = {f"teacher:{place}": bot for place, bot in enumerate(bots)}
        self._form, self._rules = dict.fromkeys(self._bots, Form()), rules

    def __bool__(self) -> bool:
        return bool(self._bots)

    def book(self, learner: str, games: int, rng: np.random.Generator) -> list[Booking]:
        """The capped weighting, so that a z which it cannot yet beat does not take all its games."""
        win_rates = np.array([form.win_rate(self._rules.prior_games) for form in self._form.values()])
        names = rng.choice(list(self._bots), games, p=pfsp.probabilities(pfsp.capped_weights(win_rates)))
        return [Booking(learner, name, 1, self._bots[name], self._bots[name].race) for name in names.tolist()]

    def note(self, result: GameResult) -> bool:
        """Whether the game was one of these."""
        if (form := self._form.get(result.second)) is not None:
            self._form[result.second] = form.after(result.score, self._rules.decay)
        return form is not None
