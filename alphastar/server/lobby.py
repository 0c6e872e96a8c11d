"""Who plays, and where: all that `create_game` and `join_game` settle."""

import secrets

import numpy as np
import pydantic

from alphastar.game.engine import Computer, GameSetup
from alphastar.protocol import Message, messages
from alphastar.server.map_files import MapShelf, map_digest
from alphastar.server.refusals import Failure
from alphastar.settings import Settings
from alphastar.sim.roster import STARTING_UNITS

MAX_LOOPS = 2**19
RANDOM = "Random"

api, common = messages(), messages("common")


class Player(Settings):
    name: str = ""
    race_requested: str = "Protoss"
    computer: Computer | None = None

    @pydantic.model_validator(mode="after")
    def _has_the_protocols_names(self) -> "Player":
        """A replay's file may hold anything. Each lookup raises ValueError for an unknown name."""
        if self.race_requested not in (*STARTING_UNITS, RANDOM):
            raise ValueError(f"there is no race {self.race_requested!r}")
        if self.computer:
            api.Difficulty.Value(self.computer.difficulty)
            api.AIBuild.Value(self.computer.build)
        return self


class Lobby(Settings):
    """Side `s` has the player id `s + 1`."""

    map: str
    map_name: str
    map_path: str
    seed: pydantic.NonNegativeInt
    players: tuple[Player, Player]
    map_digest: str | None = ""
    is_seeded: bool = True
    realtime: bool = False
    time_limit_loops: int = MAX_LOOPS

    @property
    def agent_sides(self) -> list[int]:
        return [side for side, player in enumerate(self.players) if player.computer is None]

    @property
    def races(self) -> tuple[str, str]:
        """The seed draws a Random player's, so that both processes and a replay agree on it."""
        drawn = (
            np.random.default_rng([self.seed, len(STARTING_UNITS)]).choice(list(STARTING_UNITS), 2).tolist()
        )
        first, second = (
            race if player.race_requested == RANDOM else player.race_requested
            for player, race in zip(self.players, drawn, strict=True)
        )
        return first, second

    @property
    def setup(self) -> GameSetup:
        return GameSetup(self.seed, self.map, self.time_limit_loops, self.races)

    def check_map(self) -> None:
        """An imported map is read by its name, under which this process may find other terrain, or none."""
        if map_digest(self.map) != self.map_digest:
            raise Failure(
                "LaunchError", f"The map {self.map!r} here is not the one that the game was made on."
            )

    def seating(self, side: int, player: Player) -> "Lobby":
        players = (player, self.players[1]) if side == 0 else (self.players[0], player)
        return self.model_copy(update={"players": players})


def _slot(setup: Message) -> Player:
    if setup.type == api.Participant:
        return Player()
    return Player(
        name=setup.player_name,
        race_requested=RANDOM if setup.race == common.NoRace else common.Race.Name(setup.race),
        computer=Computer(api.Difficulty.Name(setup.difficulty), api.AIBuild.Name(setup.ai_build)),
    )


def create_lobby(request: Message, maps: MapShelf) -> Lobby:
    if request.HasField("battlenet_map_name"):
        raise Failure("InvalidMapName", f"This engine has only local maps: {', '.join(maps.paths())}.")
    if not request.HasField("local_map"):
        raise Failure("MissingMap", "Give a local map.")
    map_file = maps.find(request.local_map)
    types = sorted(setup.type for setup in request.player_setup)
    if types not in ([api.Participant, api.Participant], [api.Participant, api.Computer]):
        code = "InvalidPlayerSetup" if types else "MissingPlayerSetup"
        raise Failure(code, "A game takes two Participants, or a Participant and a Computer.")
    is_seeded = request.HasField("random_seed")
    return Lobby(
        map=map_file.map,
        map_digest=map_digest(map_file.map),
        map_name=map_file.name,
        map_path=request.local_map.map_path,
        seed=request.random_seed if is_seeded else secrets.randbits(32),
        players=(_slot(request.player_setup[0]), _slot(request.player_setup[1])),
        is_seeded=is_seeded,
        realtime=request.realtime,
    )


def joining_player(request: Message) -> Player:
    if request.HasField("observed_player_id"):
        raise Failure("FeatureUnsupported", "This engine takes no observers. Join with a race.")
    if request.race == common.NoRace:
        raise Failure("MissingParticipation", "Give a race.")
    return Player(name=request.player_name, race_requested=common.Race.Name(request.race))
