"""The engine on a fight of the StarCraft Multi-Agent Challenge."""

from itertools import count

import numpy as np
from jaxtyping import Int

from alphastar.bench.timing import median_rate
from alphastar.game.action import COMMAND, MAX_SELECTED
from alphastar.game.engine import GameSetup
from alphastar.game.observation import Alliance
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.sim.engine import Sim

_GAMES = 16
_PERIOD_LOOPS = 12
_TURNS_A_RUN = 200


class Fights:
    """Each side orders all its Marines to attack whenever it observes. A fight that ends begins anew."""

    def __init__(self) -> None:
        self.sim, self._seeds = Sim(_GAMES), count()
        self._start(np.arange(_GAMES))

    def _start(self, games: Int[np.ndarray, " G"]) -> None:
        for game in games.tolist():
            self.sim.start(game, GameSetup(next(self._seeds), "marines-27v30", 0))

    def _attack(self, sides: Int[np.ndarray, " B"]) -> None:
        observations, commands = self.sim.observations, np.zeros(len(sides), COMMAND)
        units = observations["units"][:, :MAX_SELECTED]
        is_listed = np.arange(MAX_SELECTED) < observations["unit_count"][sides, None]
        commands["function"], commands["tags"] = FUNCTIONS["Attack_pt"], units["tag"][sides]
        commands["count"] = (is_listed & (units["alliance"][sides] == Alliance.SELF.value)).sum(1)
        commands["x"], commands["y"] = observations["map"]["enemy_start"][sides].T
        self.sim.issue(sides, commands)
        self.sim.sleep(sides, np.full(len(sides), _PERIOD_LOOPS))

    def play(self) -> int:
        """Returns the loops played."""
        loops = -self.sim.games["loop"].sum()
        for _ in range(_TURNS_A_RUN):
            due, ended = self.sim.run()
            self._attack(due)
            loops += self.sim.games["loop"][ended].sum()
            self._start(ended)
        return int(loops + self.sim.games["loop"].sum())


def measure() -> dict[str, float]:
    return {"sim_fight_loops_per_s": median_rate(Fights().play)}
