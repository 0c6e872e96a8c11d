"""The orders that a bot can give, on top of what it sees."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from jaxtyping import Int

from alphastar.errors import UsageError
from alphastar.game.action import ACTION, MAX_SELECTED
from alphastar.game.commands import to_commands
from alphastar.game.jit import Record
from alphastar.game.masks import CASTER_NEEDS, CELL_NEEDS, POWERED, TARGET_NEEDS
from alphastar.game.rules import (
    BASE_RADIUS,
    CASTS,
    FUNCTION_RULES,
    PRODUCTS,
    UNIT_RULES,
    Kind,
    Target,
    product_index,
)
from alphastar.game.vocabulary import FUNCTIONS, NO_OP, UNIT_COUNT, UNITS, UPGRADES
from alphastar.scripting.sight import ONLY_SIDE, Sight, check_name
from alphastar.scripting.units import Place, Unit, distance, point_of

_TARGETS = tuple(map(Target, FUNCTION_RULES["target"]))
_PRODUCT_NAMES = frozenset((*UNITS.names, *UPGRADES.names))
_IS_ERRAND = np.array([not name.startswith(("no_op", "Harvest")) for name in FUNCTIONS.names])
_YARD_TILES = 7  # From the start towards the enemy, which is away from the minerals.
_SAME_BASE_TILES = 6


@dataclass(frozen=True, eq=False)
class Order:
    action: Record
    """An ACTION, which points into the observation of `view`."""
    view: "View"

    def __repr__(self) -> str:
        return f"Order({FUNCTIONS.names[self.action['function']]}, {self.action['count']} units)"


class View(Sight):
    """An order that cannot be given now is None, so `view.make("Zealot") or view.make("Gateway")` works."""

    def order(
        self, function: str, units: Unit | Iterable[Unit], target: Place | None = None, queued: bool = False
    ) -> Order | None:
        """Any raw function, by those of the units that can. It takes the first 64 of them."""
        index = FUNCTIONS[check_name(function, "function", FUNCTIONS.names)]
        kind = _TARGETS[index]
        if kind is Target.UNIT and not isinstance(target, Unit):
            raise UsageError(f"{function} needs a unit as its target, not {target!r}.")
        if kind is Target.POINT and target is None:
            raise UsageError(f"{function} needs a point or a unit as its target.")
        if kind not in (Target.UNIT, Target.POINT) and target is not None:
            raise UsageError(f"{function} takes no target.")
        return self._order(index, self._able(index, self._places_of(units)), target, queued)

    def attack(self, units: Unit | Iterable[Unit], target: Place, queued: bool = False) -> Order | None:
        """A unit, or all that they meet on the way to a point. One out of sight stands for its point."""
        is_unit = isinstance(target, Unit) and target.is_visible
        return self.order("Attack_unit" if is_unit else "Attack_pt", units, target, queued)

    def move(self, units: Unit | Iterable[Unit], target: Place, queued: bool = False) -> Order | None:
        return self.order("Move_pt", units, target, queued)

    def gather(self, workers: Unit | Iterable[Unit], resource: Unit) -> Order | None:
        """From a mineral field, or from a finished gas building."""
        return self.order("Harvest_Gather_unit", workers, resource)

    def make(
        self, product: str, near: Place | None = None, by: Unit | Iterable[Unit] | None = None
    ) -> Order | None:
        """Train, build, morph or research. The least busy maker does it, on the free site nearest `near`."""
        functions = _functions_making(check_name(product, "unit type or upgrade", _PRODUCT_NAMES))
        index = product_index(product)
        for function in functions:
            if not self._stock[1][function]:
                continue
            makers = self._able(
                function, np.arange(len(self._records)) if by is None else self._places_of(by)
            )
            if index < UNIT_COUNT and UNIT_RULES["is_add_on"][index]:
                makers = makers[self._records["type"][makers] == PRODUCTS["maker"][index]]
            if index >= UNIT_COUNT and not self._is_next_level(function, index):
                continue
            for site in self._sites(function, index, near):
                if order := self._order(function, self._readiest(function, makers, site), site, False):
                    return order
        return None

    @cached_property
    def _place_of_tag(self) -> dict[int, int]:
        return {tag: place for place, tag in enumerate(self._records["tag"].tolist())}

    def _places_of(self, units: Unit | Iterable[Unit]) -> Int[np.ndarray, " S"]:
        """In the observation. Those that have left it are passed over."""
        places = self._place_of_tag
        tags = dict.fromkeys(unit.tag for unit in ([units] if isinstance(units, Unit) else units))
        return np.array([places[tag] for tag in tags if tag in places], np.int64)

    def _able(self, function: int, places: Int[np.ndarray, " S"]) -> Int[np.ndarray, " K"]:
        is_fit = self._census["fitness"][places] & CASTER_NEEDS[function] != 0
        return places[CASTS[function, self._records["type"][places]] & is_fit]

    def _order(
        self, function: int, places: Int[np.ndarray, " S"], target: Place | None, queued: bool
    ) -> Order | None:
        if not len(places) or not self._stock[1][function]:
            return None
        actions, places = np.zeros(1, ACTION), places[:MAX_SELECTED]
        action = actions[0]
        action["function"], action["count"], action["queued"] = function, len(places), queued
        action["selected"][: len(places)] = places
        if isinstance(target, Unit) and _TARGETS[function] is Target.UNIT:
            place = self._place_of_tag.get(target.tag)
            if place is None or not self._census["fitness"][place] & TARGET_NEEDS[function]:
                return None
            action["target"] = place
        elif target is not None:
            action["x"], action["y"] = x, y = point_of(target)
            if not (math.isfinite(x) and math.isfinite(y)):
                raise UsageError(f"{target} is not a point on the map.")
            if to_commands(self.batch, ONLY_SIDE, actions)["function"][0] == NO_OP:  # There is no site.
                return None
        return Order(action, self)

    def _is_next_level(self, function: int, upgrade: int) -> bool:
        """One function researches all the levels of an upgrade, in turn."""
        levels, has = FUNCTION_RULES["makes"][function].tolist(), self.raw["player"]["upgrades"]
        return not has[upgrade - UNIT_COUNT] and all(
            has[one - UNIT_COUNT] for one in levels[: levels.index(upgrade)]
        )

    def _sites(self, function: int, product: int, near: Place | None) -> list[Place] | list[None]:
        """Targets to try, the best first."""
        if _TARGETS[function] not in (Target.UNIT, Target.POINT):
            return [None]
        origin, sites = near or self.start, list[Place]()
        if _TARGETS[function] is Target.UNIT:
            sites += self.neutral("geyser") if near else self._within_bases(self.neutral("geyser"))
        elif UNIT_RULES["kind"][product] == Kind.TOWN_HALL and not near:
            halls = self.own("town_hall") + self.enemies("town_hall")
            sites += (
                base for base in self.bases if all(distance(base, hall) > _SAME_BASE_TILES for hall in halls)
            )
        else:
            origin = near or self.start.towards(self.enemy_start, _YARD_TILES)
            sites += [origin]
            if CELL_NEEDS[function] == POWERED and not near:
                sites += self.own("Pylon")
        return sorted(sites, key=lambda site: distance(site, origin))

    def _within_bases(self, resources: list[Unit]) -> list[Unit]:
        halls = self.own("town_hall")
        return [one for one in resources if any(distance(one, hall) <= BASE_RADIUS for hall in halls)]

    def _readiest(
        self, function: int, makers: Int[np.ndarray, " S"], site: Place | None
    ) -> Int[np.ndarray, " K"]:
        records = self._records.take(makers)
        if site is None:
            ranking = np.argsort(records["order_count"], kind="stable")
        else:
            x, y = point_of(site)
            is_busy = (records["order_count"] > 0) & _IS_ERRAND[records["orders"][:, 0]]
            ranking = np.lexsort((np.hypot(records["x"] - x, records["y"] - y), is_busy))
        needed = 2 if FUNCTIONS.names[function] == "Morph_Archon_quick" else 1
        return makers[ranking[: needed if len(makers) >= needed else 0]]


@cache
def _functions_making(product: str) -> list[int]:
    """The plain one first: training before warping in, and an add-on in place before one elsewhere."""
    functions = np.flatnonzero((FUNCTION_RULES["makes"] == product_index(product)).any(1)).tolist()
    if not functions or not product_index(product):
        raise UsageError(f"No order makes a {product}. For a change of form, give `order` its function.")
    return sorted(functions, key=lambda function: _TARGETS[function])
