"""Mapping a true z onto what an engine supports.

An item that the engine can make is kept. Any other becomes its `stand_in` from `data/units.csv`, or is
dropped if it has none. Buildings that a stand-in needs are not added: whoever follows the order builds them.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool

from alphastar.game.rules import PRODUCTS, UNIT_RULES, product_index
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import UNITS, UPGRADES


@dataclass(frozen=True)
class Projection:
    """The projected z, and how many items of the build order met each fate."""

    statistic: Statistic
    kept: int
    replaced: int
    dropped: int


def project(statistic: Statistic, supported: Bool[np.ndarray, " F"]) -> Projection:
    """`supported` marks the engine's functions."""

    def can_make(name: str) -> bool:
        function = PRODUCTS["function"][product_index(name)]
        return bool(function and supported[function])

    def nearest(name: str) -> str:
        if name not in UNITS:
            return ""
        if can_make(name):
            return name if UNIT_RULES["is_ordered"][UNITS[name]] else ""
        return nearest(UNITS.rows[UNITS[name]]["stand_in"])

    order = [nearest(name) for name in statistic.order]
    kept = sum(new == old for new, old in zip(order, statistic.order, strict=True))
    projected = Statistic(
        order=tuple(filter(None, order)),
        units=tuple(sorted(set(filter(None, map(nearest, statistic.units))))),
        upgrades=tuple(name for name in statistic.upgrades if name in UPGRADES and can_make(name)),
    )
    return Projection(projected, kept, len(projected.order) - kept, len(order) - len(projected.order))
