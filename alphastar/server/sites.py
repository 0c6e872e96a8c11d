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


class SiteWatch:
    """Compares a GAME before and after a stretch of loops in which no command is given."""

    def __init__(self, game: Record) -> None:
        self._game = game
        self._sites = self._ordered_sites()
        self._tags = game["bodies"]["tag"].copy()

    def failures(self) -> list[Site]:
        """The sites that a living worker has given up without laying a foundation."""
        if not (dropped := self._sites and self._sites - self._ordered_sites()):
            return []
        living = self._game["bodies"][: self._game["used_slots"]]
        living = living[living["alive"]]
        born = living[~np.isin(living["tag"], self._tags)]
        laid, failed = set(born[["owner", "type", "x", "y"]].tolist()), []
        for site in sorted(dropped):
            foundation = (site.side, site.building, site.x, site.y)
            if foundation in laid:
                laid.remove(foundation)  # Of two workers sent to one site, the second has failed.
            elif site.worker in living["tag"]:
                failed.append(site)
        return failed

    def _ordered_sites(self) -> set[Site]:
        bodies = self._game["bodies"][: self._game["used_slots"]]
        orders = bodies["orders"]
        is_held = np.arange(orders.shape[1]) < bodies["order_count"][:, None]
        builds = UNIT_RULES["is_structure"][np.where(orders["product"] < UNIT_COUNT, orders["product"], 0)]
        slots, places = np.nonzero(is_held & builds)
        columns = (orders[name][slots, places].tolist() for name in ("function", "product", "x", "y"))
        return set(map(Site, bodies["owner"][slots].tolist(), bodies["tag"][slots].tolist(), *columns))
