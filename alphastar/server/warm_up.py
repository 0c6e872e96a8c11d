"""Compiling the server's kernels ahead of its first game."""

from alphastar.game.engine import Computer
from alphastar.game.rules import PRODUCTS, PYLON
from alphastar.protocol import messages
from alphastar.sc2.ids import ABILITIES
from alphastar.server import grids
from alphastar.server.lobby import Lobby, Player
from alphastar.server.match import Match
from alphastar.server.queries import Oracle


def warm_up() -> None:
    """Call each kernel once, which leaves it in the disk cache."""
    players = (Player(), Player(computer=Computer("VeryHard")))
    match = Match(Lobby(map="small", map_name="", map_path="", seed=0, players=players))
    match.seat_computers()
    match.advance(1)
    observation, queries = match.sim.observations[0], messages("query")
    grids.walkable(observation)
    request = queries.RequestQuery(ignore_resource_requirements=True)
    request.placements.add(ability_id=ABILITIES[PRODUCTS["function"][PYLON]])
    request.abilities.add(unit_tag=observation["units"]["tag"][0])
    Oracle(request, observation, match.game).write(queries.ResponseQuery())
