"""The interface options, the players and the terrain."""

from alphastar.game.jit import Record
from alphastar.protocol import Message, messages
from alphastar.server import grids
from alphastar.server.lobby import Lobby, Player
from alphastar.server.refusals import Failure

_MODS = tuple(f"Mods/{name}.SC2Mod" for name in ("Core", "Liberty", "Swarm", "Void", "VoidMulti"))
_SWITCHES = (
    *("raw", "score", "show_cloaked", "show_burrowed_shadows"),
    *("show_placeholders", "raw_affects_selection"),
)
_LARGEST_MINIMAP = 1024

api = messages()


def granted_options(request: Message) -> Message:
    """The `InterfaceOptions` in force for a join or a replay. Cropping and RGB are never granted."""
    if not request.HasField("options"):
        raise Failure("MissingOptions", "Give interface options, such as raw.")
    asked = request.options
    options = api.InterfaceOptions(
        raw_crop_to_playable_area=False, **{name: getattr(asked, name) for name in _SWITCHES}
    )
    if asked.HasField("feature_layer"):
        size = asked.feature_layer.minimap_resolution
        if not (0 < size.x <= _LARGEST_MINIMAP and 0 < size.y <= _LARGEST_MINIMAP):
            raise Failure("LaunchError", f"Give a minimap resolution from 1 to {_LARGEST_MINIMAP}.")
        options.feature_layer.CopyFrom(asked.feature_layer)
        options.feature_layer.crop_to_playable_area = options.feature_layer.allow_cheating_layers = False
    return options


def player_info(side: int, player: Player, known_race: str | None) -> Message:
    computer = player.computer
    return api.PlayerInfo(
        player_id=side + 1,
        type="Computer" if computer else "Participant",
        race_requested=player.race_requested,
        race_actual=known_race,
        difficulty=computer.difficulty if computer else None,
        ai_build=computer.build if computer and computer.build != "RandomBuild" else None,
        player_name=player.name or None,
    )


def write_game_info(reply: Message, lobby: Lobby, side: int, options: Message, observation: Record) -> None:
    reply.map_name, reply.local_map_path = lobby.map_name, lobby.map_path
    reply.mod_names.extend(_MODS)
    reply.options.CopyFrom(options)
    reply.player_info.extend(
        player_info(seat, player, lobby.races[seat] if seat == side else None)
        for seat, player in enumerate(lobby.players)
    )
    if options.raw:
        _write_start(reply.start_raw, observation)


def _write_start(start: Message, observation: Record) -> None:
    game_map, area = observation["map"], start.playable_area
    start.map_size.x, start.map_size.y = game_map["width"], game_map["height"]
    area.p0.x, area.p0.y, area.p1.x, area.p1.y = game_map["playable"]
    start.start_locations.add(x=game_map["enemy_start"][0], y=game_map["enemy_start"][1])
    grids.write_image(start.pathing_grid, grids.walkable(observation))
    grids.write_image(start.placement_grid, grids.unpacked(game_map["buildable"], observation))
    grids.write_image(start.terrain_height, grids.elevation(observation))
