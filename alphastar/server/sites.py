"""Noticing the orders for a site that come to nothing, which the real game reports in `action_errors`."""

from dataclasses import dataclass

import numpy as np

from alphastar.game.abilities import ABILITIES, ABILITY_INDICES
from alphastar.game.jit import Record
from alphastar.game.rules import UNIT_RULES
from alphastar.sim.roster import VERBS, Verb

_NEEDS_SITE = np.isin(VERBS, (Verb.BUILD, Verb.ATTACH)) | ABILITIES["places"][ABILITY_INDICES].any(1)


@dataclass(frozen=True, order=True)
class Site:
    side: int
    tag: int
    function: int
    x: float
    y: float


class SiteWatch:
    """Compares a GAME before and after a stretch of loops in which no command is given."""

    def __init__(self, game: Record) -> None:
        self._game = game
        self._sites = self._awaited_sites()
        self._tags, self._types = game["bodies"]["tag"].copy(), game["bodies"]["type"].copy()

    def failures(self) -> list[tuple[Site, int]]:
        """The sites that a living unit has given up with nothing set down there, and that unit's type."""
        if not (dropped := self._sites and self._sites - self._awaited_sites()):
            return []
        bodies = self._game["bodies"]
        is_out = bodies["alive"] & (bodies["carrier_tag"] == 0)
        is_new = (bodies["tag"] != self._tags) | (bodies["type"] != self._types)
        is_laid = is_out & is_new & (UNIT_RULES["footprint_width"][bodies["type"]] > 0)
        laid, failed = set(bodies[["owner", "x", "y"]][is_laid].tolist()), []
        types = dict(bodies[["tag", "type"]][is_out].tolist())
        begun = set(
            bodies["tag"][(bodies["order_count"] > 0) & (bodies["orders"]["site_tag"][:, 0] != 0)].tolist()
        )
        # Of two that were sent to one site, a Drone that is gone or an SCV at work is the one that has it.
        for site in sorted(dropped, key=lambda site: (site.tag in types and site.tag not in begun, site)):
            if (site.side, site.x, site.y) in laid:
                laid.remove((site.side, site.x, site.y))
            elif site.tag in types:
                failed.append((site, types[site.tag]))
        return failed

    def _awaited_sites(self) -> set[Site]:
        bodies = self._game["bodies"][self._game["neutral_slots"] : self._game["used_slots"]]
        orders = bodies["orders"]
        is_held = np.arange(orders.shape[1]) < bodies["order_count"][:, None]
        slots, places = np.nonzero(is_held & _NEEDS_SITE[orders["function"]] & (orders["site_tag"] == 0))
        columns = (orders[name][slots, places].tolist() for name in ("function", "x", "y"))
        return set(map(Site, bodies["owner"][slots].tolist(), bodies["tag"][slots].tolist(), *columns))
