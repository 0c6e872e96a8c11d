"""Random legal actions: the mistakes that teach a network to recover, and the weakest of opponents."""

import numpy as np
from jaxtyping import Bool, Float

from alphastar.bots.view import select
from alphastar.game.action import MAX_DELAY
from alphastar.game.jit import Record, kernel
from alphastar.game.masks import TARGET_NEEDS, can_select, mark_legal_functions
from alphastar.game.rules import FUNCTION_RULES, LOOPS_PER_SECOND
from alphastar.game.vocabulary import FUNCTIONS, NO_OP

DICE = 6
"""Uniform numbers that one random action uses."""

# The first prefix that fits decides. The likely mistakes are those that leave something to put right.
_WEIGHT_OF_PREFIX = {
    ("no_op", "Attack_pt", "Move_pt"): 8,
    ("Stop", "Harvest_Gather", "Train_"): 4,
    ("Build_Reactor_pt", "Build_TechLab_pt", "Effect_Salvage", "Effect_Explode"): 0.1,
    ("Build", "Cancel", "HoldPosition", "Attack"): 1,
    ("Research", "Morph", "Lift", "Burrow", "Load", "Smart", "Patrol", "Move"): 0.4,
    ("",): 0.1,
}
MISTAKES = np.array(
    [
        next(weight for prefixes, weight in _WEIGHT_OF_PREFIX.items() if name.startswith(prefixes))
        for name in FUNCTIONS.names
    ]
)
"""How likely each function is as a teacher's mistake."""

_NEAR_SHARE, _NEAR_TILES = 0.75, 12
_OMISSIONS, _MISDIRECTIONS = 4, 5  # Times the rate of random mistakes.
_ATTACK = FUNCTIONS["Attack_pt"]

RAID = np.dtype([("first_loop", "i8"), ("last_loop", "i8"), ("workers", "i8")])
"""A longer mistake: workers sent at the enemy's base. It is the other side that shows what to do."""

_RAID_SHARE = 0.15
_LATEST_RAID_S, _RAID_LENGTHS_S, _RAID_WORKERS = 150, (40, 90), (2, 16)


def draw_raid(rng: np.random.Generator) -> tuple[int, int, int]:
    """A RAID, which is most often empty, and else more likely early than late."""
    first = _LATEST_RAID_S * rng.random() ** 2 * LOOPS_PER_SECOND
    length = rng.uniform(*_RAID_LENGTHS_S) * LOOPS_PER_SECOND * (rng.random() < _RAID_SHARE)
    return int(first), int(first + length), int(rng.integers(*_RAID_WORKERS))


@kernel
def slip(observation: Record, rate: float, dice: Float[np.ndarray, " 6"], action: Record) -> bool:
    """Spoil a sound action as a clone would: leave it undone, or send the army to the wrong place.

    Else the data never shows a thing left undone, and a clone that once misses its moment waits for ever.
    """
    if action.function == _ATTACK and dice[0] < _MISDIRECTIONS * rate:
        action.x, action.y = dice[3] * observation.map.width, dice[4] * observation.map.height
        return True
    if action.function != NO_OP and dice[1] < _OMISSIONS * rate:
        action.function, action.count = NO_OP, 0
        return True
    return False


@kernel
def _pick(weights: Float[np.ndarray, " K"], die: float) -> int:
    left = 0.0
    for weight in weights:
        left += weight * die
    for index in range(len(weights)):
        left -= weights[index]
        if left < 0:
            return index
    return 0


@kernel
def act_at_random(
    observation: Record,
    census: Record,
    allowed: Bool[np.ndarray, " F"],
    weights: Float[np.ndarray, " F"],
    dice: Float[np.ndarray, " 6"],
    action: Record,
) -> None:
    """Most points are near the first unit chosen. Doing nothing lasts long, so that money piles up."""
    legal, chances = np.empty(len(allowed), np.bool_), np.zeros(len(allowed))
    mark_legal_functions(observation, census, allowed, legal)
    for function in range(len(allowed)):
        chances[function] = weights[function] * legal[function]
    function = action.function = _pick(chances, dice[0])
    casters, targets = np.zeros(observation.unit_count), np.zeros(observation.unit_count)
    for index in range(observation.unit_count):
        casters[index] = can_select(function, observation.units[index].type, census.fitness[index])
        targets[index] = census.fitness[index] & TARGET_NEEDS[function] != 0
    first = _pick(casters, dice[1])
    leader = observation.units[first]
    most = 1 + int(dice[2] ** 4 * 12) if FUNCTION_RULES[function].selects_many else 1
    for index in range(first, observation.unit_count):
        if casters[index] and observation.units[index].type == leader.type and action.count < most:
            select(action, index)
    action.target = _pick(targets, dice[2])
    action.x, action.y = dice[3] * observation.map.width, dice[4] * observation.map.height
    if dice[5] < _NEAR_SHARE:
        action.x = min(max(leader.x + _NEAR_TILES * (2 * dice[3] - 1), 0), observation.map.width - 1)
        action.y = min(max(leader.y + _NEAR_TILES * (2 * dice[4] - 1), 0), observation.map.height - 1)
    if function == NO_OP:
        action.delay = MAX_DELAY
