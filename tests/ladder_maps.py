"""The eight ladder maps of which there are captures."""

import numpy as np
import pytest

from alphastar.bots.catalogue import BOTS
from alphastar.game.engine import GameSetup
from alphastar.sim.engine import Sim
from alphastar.training.games.arena import Arena, Entrant

BASES = {
    "AcropolisLE": 16,
    "CactusValleyLE": 16,
    "CyberForestLE": 14,
    "KairosJunctionLE": 16,
    "KingsCoveLE": 18,
    "NewRepugnancyLE": 16,
    "ThunderbirdLE": 16,
    "Triton": 16,
}
EVERY_MAP = [
    name if name == "ThunderbirdLE" else pytest.param(name, marks=pytest.mark.slow) for name in BASES
]
"""The one with mineral walls, and the rest as slow cases."""


def ladder_map(shared_data, name):
    """As `--map` takes it."""
    return str(shared_data / "protocol" / "maps" / f"{name}.game_info.pb.gz")


def bot_game(map_name, names, loops, seed=0, record=False):
    arena, rng, bots = Arena(Sim(1)), np.random.default_rng(seed), [BOTS[name] for name in names]
    entrants = tuple(
        Entrant(name, bot.script.controller(2, Sim.supported, rng), bot.goal)
        for name, bot in zip(names, bots, strict=True)
    )
    arena.start(0, GameSetup(seed, map_name, loops, tuple(bot.race for bot in bots)), entrants, record=record)
    while not (outcomes := arena.step()):
        pass
    return outcomes[0]


def recorded_game(map_name, loops):
    return bot_game(map_name, ("protoss-rush", "protoss-air"), loops, record=True).replay
