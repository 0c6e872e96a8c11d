"""The smallest game that a controller can decide in, as the engine's messages."""

from alphastar.game.observation import Alliance
from alphastar.game.vocabulary import UNITS
from alphastar.protocol import Message, messages

_SIDE = 32


def _image(bits_per_pixel: int, byte: int) -> dict[str, object]:
    data = bytes([byte]) * (_SIDE * _SIDE * bits_per_pixel // 8)
    return {"bits_per_pixel": bits_per_pixel, "size": {"x": _SIDE, "y": _SIDE}, "data": data}


def _first_id(kind: str, race: str) -> int:
    return next(int(row["id"]) for row in UNITS.rows if row["kind"] == kind and row["race"] in (race, ""))


def mock_game(race: str) -> tuple[Message, Message]:
    """A `ResponseGameInfo` and an `Observation`: a town hall, an idle worker and minerals on open ground."""
    corner = {"x": _SIDE, "y": _SIDE}
    game_info = messages().ResponseGameInfo(
        player_info=[{"player_id": number, "race_requested": race} for number in (1, 2)],
        start_raw={
            "map_size": corner,
            "playable_area": {"p1": corner},
            "pathing_grid": _image(1, 0xFF),
            "placement_grid": _image(1, 0xFF),
            "terrain_height": _image(8, 0),
        },
    )
    owners = {"town_hall": Alliance.SELF, "worker": Alliance.SELF, "mineral": Alliance.NEUTRAL}
    units = [
        {
            "tag": tag,
            "unit_type": _first_id(kind, race),
            "alliance": alliance,
            "pos": {"x": 4 + 3 * tag, "y": 8},
            "build_progress": 1,
        }
        for tag, (kind, alliance) in enumerate(owners.items(), 1)
    ]
    observation = messages().Observation(
        player_common={"player_id": 1, "minerals": 50, "food_used": 1, "food_cap": 15},
        raw_data={"units": units, "map_state": {"visibility": _image(8, 2), "creep": _image(1, 0)}},
    )
    return game_info, observation
