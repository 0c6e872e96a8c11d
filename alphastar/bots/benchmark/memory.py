"""What a benchmark bot remembers, above all of the enemy's army."""

import numpy as np

from alphastar.bots.benchmark.worth import POWER, power
from alphastar.bots.view import HIDDEN, types
from alphastar.game import bitmap
from alphastar.game.jit import Record, kernel
from alphastar.game.observation import Alliance
from alphastar.game.rules import LOOPS_PER_SECOND, UNIT_RULES, Kind
from alphastar.game.vocabulary import UNIT_COUNT, UNITS

_MAX_KNOWN = 256
_SIGHTING = np.dtype(
    [("tag", "i8"), ("loop", "i8"), ("x", "f8"), ("y", "f8"), ("power", "f8"), ("full_power", "f8")]
)
MEMORY = np.dtype(
    [
        ("loop", "i8"),  # Of the last decision.
        ("known_count", "i8"),
        ("known", _SIGHTING, (_MAX_KNOWN,)),  # Enemy army units that are thought to be alive.
        ("enemy_power", "f8"),
        ("slain_power", "f8"),  # Of the enemies that died lately.
        ("enemy_mix", "f8", (UNIT_COUNT,)),  # The cost seen of each type, fading with time.
        ("fears_cloak", "i8"),
        ("stance", "i8"),
        *((f"{event}_at", "i8") for event in ("stance_ends", "march", "regroup", "scout")),
        ("is_supports_turn", "i8"),
        ("scout_tag", "i8"),
        ("searches", "i8"),
    ]
)

_FORGET_LOOPS = 100 * LOOPS_PER_SECOND
_TRIUMPH_LOOPS = 30 * LOOPS_PER_SECOND
_STRIDE = 2.5  # How far a unit may have gone since the last decision.
_HERALDED_COST = 500.0
_HERALDS = np.zeros(UNIT_COUNT, np.int64)  # The unit that a building gives away.
for _building, _unit in {"Stargate": "VoidRay", "Spire": "Mutalisk", "FusionCore": "Battlecruiser"}.items():
    _HERALDS[UNITS[_building]] = UNITS[_unit]
_MEANS_CLOAK = types("DarkShrine DarkTemplar Banshee LurkerDenMP LurkerMP LurkerMPBurrowed Mothership")


@kernel
def _note(unit: Record, loop: int, memory: Record) -> None:
    place = 0
    while place < memory.known_count and memory.known[place].tag != unit.tag:
        place += 1
    if place == _MAX_KNOWN:
        return
    if place == memory.known_count:
        memory.known_count += 1
        memory.enemy_mix[unit.type] += UNIT_RULES[unit.type].value
    sighting = memory.known[place]
    sighting.tag, sighting.loop, sighting.x, sighting.y = unit.tag, loop, unit.x, unit.y
    sighting.power, sighting.full_power = power(unit), POWER[unit.type]


@kernel
def _has_died(observation: Record, sighting: Record) -> bool:
    """For a unit that has just gone from sight: it was badly hurt, or had no fog to step into."""
    left, bottom = int(sighting.x - _STRIDE), int(sighting.y - _STRIDE)
    side = int(2 * _STRIDE) + 1
    in_sight = bitmap.count(observation.visible, left, bottom, left + side, bottom + side)
    return sighting.power < 0.65 * sighting.full_power or in_sight == side * side


@kernel
def remember(observation: Record, view: Record, memory: Record) -> None:
    loop = observation.loop
    for unit_type in range(UNIT_COUNT):
        memory.enemy_mix[unit_type] *= 1 - (loop - memory.loop) / _FORGET_LOOPS
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if unit.alliance == Alliance.ENEMY:
            memory.fears_cloak |= _MEANS_CLOAK[unit.type]
            heralded = _HERALDS[unit.type]
            if heralded:
                memory.enemy_mix[heralded] = max(memory.enemy_mix[heralded], _HERALDED_COST)
    for place in range(view.foe_count):
        unit = observation.units[view.foes[place]]
        if UNIT_RULES[unit.type].kind == Kind.ARMY:
            memory.fears_cloak |= (
                view.foe_layers[place] == HIDDEN and UNIT_RULES[unit.type].ground.attacks > 0
            )
            _note(unit, loop, memory)
    memory.enemy_power = 0
    memory.slain_power *= max(1 - (loop - memory.loop) / _TRIUMPH_LOOPS, 0)
    for place in range(memory.known_count - 1, -1, -1):
        sighting = memory.known[place]
        is_dead = sighting.loop == memory.loop < loop and _has_died(observation, sighting)
        if is_dead or loop - sighting.loop > _FORGET_LOOPS:
            memory.slain_power += is_dead * sighting.full_power
            memory.known_count -= 1
            memory.known[place] = memory.known[memory.known_count]
        else:
            memory.enemy_power += sighting.power
    memory.loop = loop
