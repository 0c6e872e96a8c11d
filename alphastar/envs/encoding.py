"""An observation as arrays of fixed shapes."""

import numpy as np
from jaxtyping import Float, Int, UInt8

from alphastar.game import bitmap
from alphastar.game.census import OWNED
from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.game.observation import Alliance, Display
from alphastar.game.rules import LOOPS_PER_SECOND, MAX_SUPPLY, QUEUE_LENGTH, UNIT_RULES, Kind

PLAYER_FEATURES = (
    *("time", "minerals", "vespene", "supply_used", "supply_cap", "supply_army", "supply_workers"),
    *("start_x", "start_y", "enemy_start_x", "enemy_start_y", "map_width", "map_height"),
    *("enemy_is_terran", "enemy_is_zerg", "enemy_is_protoss"),
)
UNIT_FEATURES = (
    *("is_own", "is_enemy", "is_neutral", "x", "y", "health", "shields", "life", "energy", "cooldown"),
    *("build_progress", "orders", "contents", "is_visible", "is_flying", "is_structure", "is_worker"),
    "is_army",
)
PLANES = ("elevation", "pathable", "buildable", "visible", "explored", "creep", "own", "enemy", "neutral")

_HOUR_LOOPS = 3600 * LOOPS_PER_SECOND
_MOST_MONEY, _MOST_LIFE, _MOST_ENERGY, _MOST_COOLDOWN, _MOST_CONTENTS = 4000, 3000, 200, 64, 2500
_OWN_PLANE = PLANES.index("own")
_FULL, _PER_UNIT = 255, 64


@kernel
def _describe_player(observation: Record, row: Float[np.ndarray, " D"]) -> None:
    player, game_map = observation.player, observation.map
    row[0] = np.sqrt(observation.loop / _HOUR_LOOPS)
    row[1], row[2] = np.sqrt(player.minerals / _MOST_MONEY), np.sqrt(player.vespene / _MOST_MONEY)
    row[3], row[4] = player.supply_used / MAX_SUPPLY, player.supply_cap / MAX_SUPPLY
    row[5], row[6] = player.supply_army / MAX_SUPPLY, player.supply_workers / MAX_SUPPLY
    row[7], row[8] = game_map.start[0] / game_map.width, game_map.start[1] / game_map.height
    row[9], row[10] = game_map.enemy_start[0] / game_map.width, game_map.enemy_start[1] / game_map.height
    row[11], row[12] = game_map.width / bitmap.MAX_MAP_SIDE, game_map.height / bitmap.MAX_MAP_SIDE
    for race in range(1, 4):
        row[12 + race] = player.enemy_race == race


@kernel
def _allegiance(unit: Record) -> int:
    """0 for our own, 1 for an enemy and 2 for the rest."""
    return 0 if unit.alliance == Alliance.SELF else 1 if unit.alliance == Alliance.ENEMY else 2


@kernel
def _describe_unit(unit: Record, game_map: Record, row: Float[np.ndarray, " D"]) -> None:
    rule = UNIT_RULES[unit.type]
    row[_allegiance(unit)] = 1
    row[3], row[4] = unit.x / game_map.width, unit.y / game_map.height
    row[5], row[6] = unit.health / max(unit.health_max, 1), unit.shields / max(unit.shields_max, 1)
    row[7], row[8] = np.sqrt(max(unit.health + unit.shields, 0) / _MOST_LIFE), unit.energy / _MOST_ENERGY
    row[9], row[10] = unit.cooldown / _MOST_COOLDOWN, unit.build_progress
    row[11], row[12] = unit.order_count / QUEUE_LENGTH, unit.contents / _MOST_CONTENTS
    row[13], row[14], row[15] = unit.display == Display.VISIBLE, unit.is_flying, rule.is_structure
    row[16], row[17] = rule.kind == Kind.WORKER, rule.kind == Kind.ARMY


@kernel
def _clip(row: Float[np.ndarray, " D"]) -> None:
    for place in range(len(row)):
        row[place] = min(max(row[place], 0), 1)


@kernel
def _sample(
    bits: bitmap.Bitmap, xs: Int[np.ndarray, " W"], ys: Int[np.ndarray, " H"], cells: UInt8[np.ndarray, "H W"]
) -> None:
    for row in range(len(ys)):
        first, second, third, fourth = bits[ys[row], 0], bits[ys[row], 1], bits[ys[row], 2], bits[ys[row], 3]
        if first | second | third | fourth:
            for column in range(len(xs)):  # With the words in registers, this is vectorised.
                x = xs[column]
                word = (first if x < 64 else second) if x < 128 else (third if x < 192 else fourth)
                cells[row, column] = _FULL * (word >> (x & 63) & 1)


@kernel
def _draw_minimap(observation: Record, planes: UInt8[np.ndarray, "C H W"]) -> None:
    """A cell shows the tile at its centre, and all the units in it."""
    game_map, side = observation.map, planes.shape[1]
    xs, ys = np.empty(side, np.int64), np.empty(side, np.int64)
    for cell in range(side):
        xs[cell], ys[cell] = (cell + 0.5) * game_map.width / side, (cell + 0.5) * game_map.height / side
    elevation = game_map.elevation
    for row in range(side):
        y = np.uint64(ys[row])  # Unsigned indices need no test for wrapping round.
        for column in range(side):
            planes[0, row, column] = elevation[y, np.uint64(xs[column])]
    _sample(game_map.pathable, xs, ys, planes[1])
    _sample(game_map.buildable, xs, ys, planes[2])
    _sample(observation.visible, xs, ys, planes[3])
    _sample(observation.explored, xs, ys, planes[4])
    _sample(observation.creep, xs, ys, planes[5])
    for index in range(observation.unit_count):
        unit = observation.units[index]
        row = min(max(int(unit.y * side / game_map.height), 0), side - 1)
        column = min(max(int(unit.x * side / game_map.width), 0), side - 1)
        plane = _OWN_PLANE + _allegiance(unit)
        planes[plane, row, column] = min(planes[plane, row, column] + _PER_UNIT, _FULL)


@entry_kernel
def encode(
    observations: np.ndarray,
    sides: Int[np.ndarray, " B"],
    censuses: np.ndarray,
    player: Float[np.ndarray, "B D"],
    units: Float[np.ndarray, "B N D"],
    unit_types: Int[np.ndarray, "B N"],
    unit_orders: Int[np.ndarray, "B N"],
    minimap: UInt8[np.ndarray, "B C H W"],
    selectable: Int[np.ndarray, "B N"],
    targetable: Int[np.ndarray, "B N"],
) -> None:
    """The outputs start as zeros. A mask that would allow no unit allows the first."""
    for row in range(len(sides)):
        observation, fitness = observations[sides[row]], censuses[row].fitness
        _describe_player(observation, player[row])
        _clip(player[row])
        _draw_minimap(observation, minimap[row])
        can_select = can_target = False
        for index in range(min(observation.unit_count, units.shape[1])):
            unit = observation.units[index]
            _describe_unit(unit, observation.map, units[row, index])
            _clip(units[row, index])
            unit_types[row, index] = unit.type
            unit_orders[row, index] = unit.orders[0] if unit.order_count else 0
            is_own, is_target = fitness[index] & OWNED != 0, fitness[index] != 0
            selectable[row, index], targetable[row, index] = is_own, is_target
            can_select, can_target = can_select or is_own, can_target or is_target
        selectable[row, 0] |= not can_select
        targetable[row, 0] |= not can_target
