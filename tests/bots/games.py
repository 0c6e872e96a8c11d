"""Whole games between named bots, and single bots in staged scenes."""

from collections import deque
from dataclasses import dataclass
from functools import cache

import numpy as np

from alphastar.bots.catalogue import BOTS, teachers_own_goals
from alphastar.game.action import Result
from alphastar.game.commands import to_commands
from alphastar.game.controller import SEAT
from alphastar.game.engine import GameSetup
from alphastar.game.library import human_statistics
from alphastar.game.projection import project
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import FUNCTIONS, NO_OP
from alphastar.sim.engine import Sim
from alphastar.training.games.arena import Arena, Entrant
from tests.helpers import MINUTE

RACES = ("protoss", "terran", "zerg")
GAMES_AT_ONCE = 64


@cache
def library(race):
    true = human_statistics(race.title()) + teachers_own_goals(race.title())
    return [project(statistic, Sim.supported).statistic for statistic in true]


@dataclass(frozen=True)
class Game:
    """From the side of the pair's first bot."""

    score: float
    start: int
    built: Statistic
    peak_supply: float


def play_bots(pairs, seed=0, map_name="small", minutes=12, engine=Sim):
    """One game a pair, with the starts swapped in every other. A bot is a name, or a name and its z."""
    sim, rng = engine(min(len(pairs), GAMES_AT_ONCE)), np.random.default_rng(seed)
    arena, slots = Arena(sim), len(sim.games)
    controller = cache(lambda script: script.controller(2 * slots, sim.supported, rng))

    def enter(name, goal=None):
        bot = BOTS[name]
        dealt = library(bot.race)[rng.integers(len(library(bot.race)))]
        return Entrant(name, controller(bot.script), goal or bot.goal or dealt)

    waiting, free, numbers, games = deque(enumerate(pairs)), list(range(slots)), {}, {}
    peaks = np.zeros(2 * slots)
    while waiting or len(arena):
        while waiting and free:
            slot, (number, pair) = free.pop(), waiting.popleft()
            entrants = [enter(*bot) if isinstance(bot, tuple) else enter(bot) for bot in pair]
            entrants = tuple(entrants[::-1] if number % 2 else entrants)
            races = tuple(BOTS[entrant.name].race for entrant in entrants)
            arena.start(slot, GameSetup(seed + number, map_name, minutes * MINUTE, races), entrants)
            numbers[slot], peaks[2 * slot : 2 * slot + 2] = number, 0
        outcomes = arena.step()
        np.maximum(peaks, sim.observations["player"]["supply_used"], out=peaks)
        for outcome in outcomes:
            free.append(outcome.game)
            start = numbers[outcome.game] % 2
            supply = peaks[2 * outcome.game + start]
            games[numbers[outcome.game]] = Game(
                abs(start - outcome.score), start, outcome.built[start], supply
            )
    return [games[number] for number in range(len(pairs))]


def win_rate(pairs, **options):
    return np.mean([game.score for game in play_bots(pairs, **options)])


class Puppet:
    """A bot that plays the first side of a Scene, and the commands that it gave."""

    def __init__(self, scene, name=None, goal=None, controller=None):
        self.scene, self.seats, self.log = scene, np.zeros(2, SEAT), []
        self.controller = controller or BOTS[name].script.controller(
            2, Sim.supported, np.random.default_rng(0)
        )
        self.seats["goal"][0] = (goal or Statistic()).to_record()
        self.controller.begin(0, self.seats[0])

    def play(self, seconds):
        sim, side, until = self.scene.sim, np.array([0]), self.scene.loop + seconds * MINUTE / 60
        self.scene.settle()
        while self.scene.loop < until and not self.scene.is_over:
            actions = self.controller.decide(sim.observations, self.seats, side).actions
            commands = to_commands(sim.observations, side, actions)
            result = Result(sim.issue(side, commands)[0])
            if commands["function"][0] != NO_OP:
                self.log.append((FUNCTIONS.names[commands["function"][0]], result, commands[0]))
            self.scene.run(int(actions["delay"][0]))
        return self

    def gave(self, function):
        return [command for name, result, command in self.log if (name, result) == (function, Result.SUCCESS)]

    @property
    def refusals(self):
        return [(name, result) for name, result, _ in self.log if result != Result.SUCCESS]
