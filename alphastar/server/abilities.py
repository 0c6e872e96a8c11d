"""The specific ability ids that the real game reports where a client may send generic ones."""

from alphastar.game.jit import Record
from alphastar.game.rules import FUNCTION_RULES
from alphastar.game.vocabulary import FUNCTIONS, UNIT_COUNT
from alphastar.sc2.ids import ABILITIES

SPECIFIC_ABILITIES = tuple(tuple(map(int, row["specific_abilities"].split())) for row in FUNCTIONS.rows)

# Generic to specific, where a Protoss unit's form is not the first listed: attack, gather, return cargo,
# cancel the last in a queue, cancel a building, and rally workers.
_PROTOSS_FORMS = {3674: 23, 3666: 298, 3667: 299, 3671: 306, 3659: 314, 3690: 207}


def ability_making(function: int, product: int) -> int:
    """Each level of an upgrade has an ability of its own."""
    makes, forms = FUNCTION_RULES["makes"][function].tolist(), SPECIFIC_ABILITIES[function]
    return (
        forms[makes.index(product)] if product >= UNIT_COUNT and makes[1] and forms else ABILITIES[function]
    )


def specific_ability(function: int, player: Record) -> int:
    """What the game calls this function when this player uses it."""
    generic, forms = ABILITIES[function], SPECIFIC_ABILITIES[function]
    if not forms:
        return generic
    for product in FUNCTION_RULES["makes"][function].tolist():
        if product >= UNIT_COUNT and not player["upgrades"][product - UNIT_COUNT]:
            return ability_making(function, product)
    return _PROTOSS_FORMS.get(generic, forms[0])
