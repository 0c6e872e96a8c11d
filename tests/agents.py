"""Small networks and real game states for the tests of the model and of learning."""

from functools import cache

import numpy as np

from alphastar.bots.styles import STYLES
from alphastar.bots.teacher import Teacher
from alphastar.game.engine import GameSetup
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.model.agent import Agent
from alphastar.model.card import AgentCard
from alphastar.model.config import ModelConfig
from alphastar.model.features import featurise
from alphastar.sim.engine import Sim
from alphastar.training.games.arena import Arena, Entrant

SMALL = {
    "unit_width": 16,
    "unit_feed_forward": 16,
    "map_channels": (8, 8, 8),
    "scalar_width": 32,
    "core_width": 32,
    "head_width": 32,
    "key_width": 16,
    "critic_width": 32,
}


def small_agent(seed=0, **sizes):
    card = AgentCard(
        race="Protoss",
        model=ModelConfig(**SMALL | sizes),
        functions=tuple(np.array(FUNCTIONS.names)[Sim.supported]),
        goals=tuple(style.statistic for style in STYLES.values()),
        engine=Sim.name,
        rules_hash=Sim.rules_hash,
        maps=("small",),
        time_limit_loops=1500,
    )
    return Agent.untrained(card, seed)


@cache
def midgame():
    """Four teacher games some minutes in, the last on a larger map. Do not step it."""
    arena, styles = Arena(Sim(4)), list(STYLES.values())
    teacher = Teacher(8, Sim.supported, np.random.default_rng(0))
    for game, name in enumerate(["small", "small", "small", "88x72"]):
        entrants = tuple(
            Entrant("teacher", teacher, styles[1 + (game + side) % 4].statistic) for side in range(2)
        )
        arena.start(game, GameSetup(game, name, 20_000), entrants)
    while arena.engine.observations["loop"].min() < 5000:
        arena.step()
    return arena


def midgame_features(config, sides):
    arena, sides = midgame(), np.asarray(sides)
    return featurise(arena.engine.observations, arena.seats, sides, Sim.supported, config, sides ^ 1)
