"""Compiling the server's kernels ahead of its first game."""

import sys
from functools import partial

from alphastar.compiling import ENGINE, TEACHERS, compile_ahead
from alphastar.game.rules import PRODUCTS, PYLON
from alphastar.protocol import messages
from alphastar.sc2.ids import ABILITIES
from alphastar.server import grids
from alphastar.server.lobby import Lobby, Player
from alphastar.server.match import Match
from alphastar.server.queries import Oracle


def warm_up() -> None:
    """Its own few are called once here, which leaves them on disk."""
    compile_ahead((ENGINE, TEACHERS), partial(print, file=sys.stderr))
    match = Match(Lobby(map="small", map_name="", map_path="", seed=0, players=(Player(), Player())))
    match.advance(1)
    observation, queries = match.sim.observations[0], messages("query")
    grids.walkable(observation)
    request = queries.RequestQuery(ignore_resource_requirements=True)
    request.placements.add(ability_id=ABILITIES[PRODUCTS["function"][PYLON]])
    request.abilities.add(unit_tag=observation["units"]["tag"][0])
    Oracle(request, observation, match.game).write(queries.ResponseQuery())
