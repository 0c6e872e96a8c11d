"""A replay names its map, and the terrain under that name may have changed since."""

import numpy as np

from alphastar.errors import UsageError
from alphastar.game import bitmap
from alphastar.game.engine import GameSetup
from alphastar.sim.engine import Sim
from replays.format import Replay
from replays.track import Track


def _opening(track: Track) -> list[tuple[int, ...]]:
    first = track.units[: track.frames["unit_count"][:1].sum()]
    return sorted(first[["type", "owner", "x", "y"]].tolist())


def check_same_map(replay: Replay, setup: GameSetup) -> None:
    """Refuse a setup that now gives other ground, resources or starts than the replay recorded."""
    engine = Sim(1)
    engine.start(0, setup, record=True)
    game_map, terrain = engine.observations["map"][0], replay.terrain
    width, height = game_map["width"], game_map["height"]
    if not (
        terrain is not None
        and np.array_equal(terrain.height, game_map["elevation"][:height, :width])
        and np.array_equal(terrain.pathable, bitmap.unpack(game_map["pathable"], width, height))
        and np.array_equal(terrain.buildable, bitmap.unpack(game_map["buildable"], width, height))
        and _opening(replay.track) == _opening(engine.track(0))
    ):
        raise UsageError(f"The map {setup.map!r} is not the one that the replay was played on.")
