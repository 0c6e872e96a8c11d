"""The human build orders that ship with the package."""

import json
from functools import cache

from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import DATA_FOLDER


@cache
def human_statistics(race: str) -> tuple[Statistic, ...]:
    """True, unprojected z of every player of this race in the library."""
    orders = json.loads((DATA_FOLDER / "build_orders.json").read_text(encoding="utf-8"))["orders"]
    return tuple(
        Statistic(tuple(order["build_order"]), tuple(order["units"]), tuple(order["upgrades"]))
        for order in orders
        if order["race"] == race
    )
