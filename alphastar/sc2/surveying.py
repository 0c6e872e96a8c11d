"""Taking a map's capture from an install, for the built-in engine to import."""

from alphastar.errors import UsageError
from alphastar.game.engine import Computer, GameSetup
from alphastar.sc2.hosting import MapFile, host
from alphastar.sc2.install import Install
from alphastar.sc2.process import EngineFault, GameProcess
from alphastar.sim.maps.captures import Capture


def capture_map(install: Install, name: str) -> Capture:
    """Launch the game, begin a game on the map, and look once."""
    map_file, setup = MapFile.load(install, name), GameSetup(0, name, 1, computer=Computer("VeryEasy"))
    try:
        with GameProcess(install) as process:
            (player,) = host([process], setup, map_file)
            return Capture(map_file.path, player.game_info, player.observe(), process.controller.data_raw())
    except EngineFault as fault:
        raise UsageError(f"The game did not open {map_file.path}: {fault}") from fault
