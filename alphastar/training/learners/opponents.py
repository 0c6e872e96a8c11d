"""Whom a learner's next games are against: the league's draw, a rival from outside, or Blizzard's AI."""

from pathlib import Path

import numpy as np

from alphastar.bots.catalogue import Bot
from alphastar.errors import UsageError
from alphastar.game.engine import Computer
from alphastar.training.games.players import Player, computer_player, find_player
from alphastar.training.learners.rollouts import Booking
from alphastar.training.run.config import RunConfig
from alphastar.training.run.roster import is_outsider, roster


def find_guests(config: RunConfig) -> dict[str, Player]:
    """Every player from outside the league that a learner will train against."""
    computer, rivals = config.computer, {one.traits.rival for one in roster(config)}
    levels = (computer_player(level, computer.build, computer.race) for level in computer.difficulties)
    guests = {name: find_player(name) for name in sorted(filter(is_outsider, rivals))}
    for name, guest in guests.items():
        if guest.kind == "benchmark":
            raise UsageError(f"{name} is a benchmark, and no agent trains against one. Choose another rival.")
        if guest.kind == "computer" and config.engine != "sc2":
            raise UsageError(f"The rival {name} plays only in the real game. Add --engine sc2.")
    return guests | {level.name: level for level in levels}


def book_guest(
    learner: str, name: str, guest: Player, games: int, rng: np.random.Generator
) -> tuple[Booking, Path | None]:
    """The booking, and the agent file that it needs. A mixture draws one member for all its games."""
    member = guest.members[guest.draw(rng)]
    if isinstance(member, Bot | Computer):
        return Booking(learner, name, games, member, guest.race), None
    return Booking(learner, name, games, f"guest:{member}", guest.race), member
