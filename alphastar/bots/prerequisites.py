"""The way through the tech tree to any unit, building or upgrade."""

import numpy as np

from alphastar.bots.races import kit_of
from alphastar.bots.view import had, types
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.rules import PRODUCTS, UNIT_RULES, Kind
from alphastar.game.vocabulary import UNITS, UPGRADE_COUNT

_LONGEST_PATH = 10
ARCHON, _DARK_TEMPLAR = UNITS["Archon"], UNITS["DarkTemplar"]


def _of_products(of_units: np.ndarray) -> np.ndarray:
    return np.pad(of_units, (0, UPGRADE_COUNT))


def _add_ons(kind: str) -> np.ndarray:
    """For each product, the add-on of this kind that its maker takes."""
    names = (UNITS.names[maker] + kind for maker in PRODUCTS["maker"])
    return np.array([UNITS[name if name in UNITS else "Unknown"] for name in names])


IS_BUILT = UNIT_RULES["kind"][PRODUCTS["maker"]] == Kind.WORKER
IS_ADD_ON = _of_products(UNIT_RULES["is_add_on"])
_IS_MORPH = _of_products(np.array([bool(row["made_from"]) for row in UNITS.rows])) & ~IS_BUILT
_NEEDS_LAB = _of_products(UNIT_RULES["needs_tech_lab"])
_LABS, _REACTORS = _add_ons("TechLab"), _add_ons("Reactor")
_MAKERS = np.where(types("Larva")[PRODUCTS["maker"]], UNITS["Hatchery"], PRODUCTS["maker"]).astype(np.int64)
_RACES = UNIT_RULES["race"][PRODUCTS["maker"]] * ~_of_products(
    np.array([not row["simulated"] for row in UNITS.rows])
)


@kernel
def _lacks_maker(view: Record, product: int) -> bool:
    maker = _MAKERS[product]
    if IS_ADD_ON[product]:
        return had(view, maker) <= had(view, _LABS[product]) + had(view, _REACTORS[product])
    if product == ARCHON:
        return had(view, maker) + had(view, int64(_DARK_TEMPLAR)) < 2
    if _IS_MORPH[product]:
        return view.census.finished[maker] + view.census.pending[maker] == 0
    return not IS_BUILT[product] and had(view, maker) == 0


@kernel
def next_step(observation: Record, view: Record, product: int) -> int:
    """The product itself, or the earliest thing on the way to it that has not been begun.

    0 for what this race cannot make.
    """
    kit, player = kit_of(observation), observation.player
    for _ in range(_LONGEST_PATH if _RACES[product] == player.race else 0):
        recipe = PRODUCTS[product]
        if recipe.requires and not had(view, int64(recipe.requires)):
            product = recipe.requires
        elif _lacks_maker(view, product):
            product = _MAKERS[product]
        elif _NEEDS_LAB[product] and not had(view, _LABS[product]):
            product = _LABS[product]
        elif recipe.gas > player.vespene and not had(view, kit.gas):
            product = kit.gas
        elif IS_BUILT[product] and UNIT_RULES[product].needs_power and not had(view, kit.supply):
            product = kit.supply
        else:
            return product
    return 0
