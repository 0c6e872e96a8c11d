"""Noticing the building orders that come to nothing, which the real game reports in `action_errors`."""

from dataclasses import dataclass

import numpy as np

from alphastar.game.jit import Record
from alphastar.game.rules import UNIT_RULES
from alphastar.game.vocabulary import UNIT_COUNT


@dataclass(frozen=True, order=True)
class Site:
    side: int
    worker: int
    function: int
    building: int
    x: float
    y: float


def ordered_sites(game: Record) -> set[Site]:
    bodies = game["bodies"][: game["used_slots"]]
    orders = bodies["orders"]
    is_held = np.arange(orders.shape[1]) < bodies["order_count"][:, None]
    builds = UNIT_RULES["is_structure"][np.where(orders["product"] < UNIT_COUNT, orders["product"], 0)]
    slots, places = np.nonzero(is_held & builds)
    columns = (orders[name][slots, places].tolist() for name in ("function", "product", "x", "y"))
    return set(map(Site, bodies["owner"][slots].tolist(), bodies["tag"][slots].tolist(), *columns))


def has_failed(game: Record, site: Site) -> bool:
    """Whether the worker of a site that is no longer ordered lives, and has built nothing there."""
    bodies = game["bodies"][: game["used_slots"]]
    own = bodies[bodies["alive"] & (bodies["owner"] == site.side)]
    is_there = (own["type"] == site.building) & (own["x"] == site.x) & (own["y"] == site.y)
    return site.worker in own["tag"] and not is_there.any()
