"""The bots that users can name, and how each is brought to a game."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool

from alphastar.bots.benchmark.opponent import Opponent
from alphastar.bots.benchmark.plans import PLANS
from alphastar.bots.styles import RACE_STYLES
from alphastar.bots.teacher import Teacher
from alphastar.game.controller import Controller
from alphastar.game.statistic import Statistic
from alphastar.scripting.controller import PythonController
from alphastar.scripting.shipping import Shipment
from alphastar.sim.roster import SUPPORTED


@dataclass(frozen=True)
class Script:
    """Sides that play by equal scripts can share one controller, and so a batch."""

    stray_rate: float = 0.0
    plan: tuple[str, str] | None = None
    """A benchmark bot's race and name."""
    code: Shipment | None = None
    """Makes a user's PythonBot. With neither, the script is the teacher's."""
    for_dataset: bool = False

    def controller(
        self, sides: int, supported: Bool[np.ndarray, " F"], rng: np.random.Generator
    ) -> Controller:
        if self.code:
            return PythonController(self.code.open(), supported)
        if self.plan:
            race, name = self.plan
            return Opponent(sides, PLANS[race][name])
        return Teacher(sides, supported & SUPPORTED, rng, self.stray_rate, self.for_dataset)


@dataclass(frozen=True)
class Bot:
    race: str
    kind: str = "teacher"
    script: Script = Script()
    goal: Statistic | None = None
    """Its own build order. Without one, it follows the z that it is dealt."""


def _bots_of(race: str) -> dict[str, Bot]:
    return {
        "teacher": Bot(race),
        **{name: Bot(race, goal=style.statistic) for name, style in RACE_STYLES[race].items()},
        "random": Bot(race, "baseline", Script(stray_rate=1.0)),
        **{name: Bot(race, "benchmark", Script(plan=(race, name))) for name in PLANS[race]},
    }


BOTS = {f"{race.lower()}-{name}": bot for race in RACE_STYLES for name, bot in _bots_of(race).items()}


def teachers_own_goals(race: str) -> tuple[Statistic, ...]:
    return tuple(bot.goal for bot in BOTS.values() if (bot.race, bot.kind) == (race, "teacher") and bot.goal)
