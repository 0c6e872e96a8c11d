"""Our teachers in the place of the built-in AI."""

from dataclasses import dataclass

import numpy as np

from alphastar.bots.styles import RACE_STYLES
from alphastar.bots.teacher import Teacher
from alphastar.game.commands import to_commands
from alphastar.game.engine import Computer
from alphastar.sim.roster import SUPPORTED


@dataclass(frozen=True)
class Skill:
    stray_rate: float
    slowness: float  # Multiplies the teacher's delay between actions.


# The top level is the teacher as it is, which wins no more for acting faster. No level cheats.
SKILLS = {
    "VeryEasy": Skill(0.5, 6.0),
    "Easy": Skill(0.4, 5.0),
    "Medium": Skill(0.32, 4.25),
    "MediumHard": Skill(0.25, 3.5),
    "Hard": Skill(0.2, 3.0),
    "Harder": Skill(0.15, 2.5),
    "VeryHard": Skill(0.1, 2.0),
    "CheatVision": Skill(0.06, 1.5),
    "CheatMoney": Skill(0.03, 1.25),
    "CheatInsane": Skill(0.0, 1.0),
}
STYLE_OF_BUILD = {"Rush": "rush", "Timing": "timing", "Power": "defensive", "Macro": "greedy", "Air": "air"}


class ComputerPlayer:
    """Plays one side. `seats` are the game's two SEAT records, and its own is given its build order."""

    def __init__(
        self, computer: Computer, race: str, side: int, seats: np.ndarray, rng: np.random.Generator
    ) -> None:
        style = STYLE_OF_BUILD.get(computer.build) or str(rng.choice(list(STYLE_OF_BUILD.values())))
        self.side, self.wake = side, 0
        self._skill, self._seats = SKILLS[computer.difficulty], seats
        self._teacher = Teacher(len(seats), SUPPORTED, rng, self._skill.stray_rate)
        seats["goal"][side] = RACE_STYLES[race][style].statistic.to_record()
        self._teacher.begin(side, seats[side])

    def decide(self, observations: np.ndarray) -> np.ndarray:
        """One COMMAND, after which it sleeps until `wake`."""
        sides = np.array([self.side])
        actions = self._teacher.decide(observations, self._seats, sides).actions
        delay = max(round(int(actions["delay"][0]) * self._skill.slowness), 1)
        self.wake = int(observations["loop"][self.side]) + delay
        return to_commands(observations, sides, actions)
