"""What a unit could be ordered to do, for those who ask before they order."""

import numpy as np
from jaxtyping import Int

from alphastar.game.action import Result
from alphastar.game.jit import Record, entry_kernel, int16, int64
from alphastar.game.production import check_product, next_product
from alphastar.game.rules import FUNCTION_RULES
from alphastar.game.vocabulary import FUNCTION_COUNT
from alphastar.sim.issuing import check_unit
from alphastar.sim.roster import VERBS, Verb
from alphastar.sim.stocktaking import add_on_for


@entry_kernel
def check_functions(game: Record, slot: int) -> Int[np.ndarray, " F"]:
    """Each function's Result for a side's living unit, price included, whatever its aim."""
    body, results = game.bodies[slot], np.empty(FUNCTION_COUNT, np.int64)
    side = game.sides[body.owner]
    for index in range(FUNCTION_COUNT):
        function = int16(index)
        result = check_unit(game, body, function) if VERBS[function] != Verb.NONE else Result.NOT_SUPPORTED
        if result in (Result.SUCCESS, Result.COOLDOWN) and FUNCTION_RULES[function].makes[0]:
            is_add_on = VERBS[function] == Verb.ATTACH
            product = add_on_for(body, function) if is_add_on else next_product(function, side.player)
            price = check_product(int64(product), side.player, side.tech)
            result = result if price == Result.SUCCESS else price
        results[index] = result.value
    return results
