"""Bringing the sides of games to an engine, each with its controller."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from alphastar.bots.catalogue import Bot, Script
from alphastar.game.controller import Controller
from alphastar.game.engine import Engine
from alphastar.training.games.arena import Entrant
from alphastar.training.games.fixtures import Side

if TYPE_CHECKING:
    from alphastar.model.agent import Agent


def usher(
    engine: Engine,
    rng: np.random.Generator,
    agents: Mapping[Path, "Agent"],
    temperature: float = 1.0,
    thinks_aloud: bool = False,
) -> Callable[[Side], Entrant]:
    """Sides that play by the same file or script share a controller, and so a batch.

    A file that is not among `agents` is read when it is first needed.
    """

    @cache
    def actor(path: Path) -> Controller:
        from alphastar.model.actor import Actor  # Games among bots need no torch.
        from alphastar.model.agent import Agent

        agent = agents.get(path) or Agent.load(path)
        seed = int(rng.integers(1 << 31))
        return Actor(agent, len(engine.observations), engine.supported, seed, temperature, thinks_aloud)

    @cache
    def bot(script: Script) -> Controller:
        return script.controller(len(engine.observations), engine.supported, rng)

    def enter(side: Side) -> Entrant:
        if isinstance(side.member, Path):
            return Entrant(side.name, actor(side.member), side.goal)
        return Entrant(
            side.name, bot(side.member.script) if isinstance(side.member, Bot) else None, side.goal
        )

    return enter
