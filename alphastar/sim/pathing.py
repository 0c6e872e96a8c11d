"""Finding the way round cliffs and buildings: straight where the line is clear, else down a flow field.

A flow field holds each tile's steps to one goal. The latest fields are kept, so a group shares one search.
A search goes only as far as the walker who asks, and is taken up again for one who is farther.
"""

import numpy as np
from jaxtyping import UInt16

from alphastar.game.geometry import distance
from alphastar.game.jit import Record, int64, kernel, unsigned
from alphastar.sim.state import ANY_OBSTACLE, MAX_FLOW_FIELDS, MAX_TILES, TERRAIN

_BLOCKED, _UNREACHED = 0xFFFE, 0xFFFF
_LOOKAHEAD_TILES = 8
_WALLED_LOOPS = 64
_SAMPLES_PER_TILE = 3
_NEIGHBOURS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)])


@kernel
def tile_at(game: Record, x: float, y: float) -> int:
    return int(y) * game.map.width + int(x)


@kernel
def is_clear(game: Record, body: Record, x: float, y: float, short_by: float, obstacles: int) -> bool:
    """Whether the body can walk straight to within `short_by` of (x, y)."""
    length = distance(body.x, body.y, x, y)
    samples = int((length - short_by) * _SAMPLES_PER_TILE) + 1
    share = (length - short_by) / (length * samples) if length > short_by else 0.0
    step_x, step_y = (x - body.x) * share, (y - body.y) * share
    width, last_column, last_row = game.map.width, int(body.x), int(body.y)
    for sample in range(1, samples + 1):
        column, row = int(body.x + step_x * sample), int(body.y + step_y * sample)
        # Two obstacles that touch at a corner leave no way. With no corner, one of the two is this tile.
        beside = game.obstacles[unsigned(last_row * width + column)] & obstacles != 0
        above = game.obstacles[unsigned(row * width + last_column)] & obstacles != 0
        if (game.obstacles[unsigned(row * width + column)] & obstacles != 0) | (beside & above):
            return False
        last_column, last_row = column, row
    return True


@kernel
def _free_tiles_near(game: Record, tile: int, obstacles: int) -> int:
    """Fill `flow.nearby` with the free tiles of the smallest ring round `tile` that has any; say how many."""
    width, height = game.map.width, game.map.height
    centre_y, centre_x = divmod(tile, width)
    found = 0
    for ring in range(max(width, height)):
        for y in range(max(centre_y - ring, 0), min(centre_y + ring + 1, height)):
            for x in range(max(centre_x - ring, 0), min(centre_x + ring + 1, width)):
                if game.obstacles[y * width + x] & obstacles == 0:
                    game.flow.nearby[found] = y * width + x
                    found += 1
        if found:
            break
    return found


@kernel
def nearest_free_point(game: Record, x: float, y: float) -> tuple[float, float]:
    x, y = min(max(x, 0.5), game.map.width - 0.5), min(max(y, 0.5), game.map.height - 0.5)
    if game.obstacles[tile_at(game, x, y)] == 0:
        return x, y
    best_x, best_y, least = x, y, np.inf
    for place in range(_free_tiles_near(game, tile_at(game, x, y), int64(ANY_OBSTACLE))):
        row, column = divmod(game.flow.nearby[place], game.map.width)
        gap = distance(column + 0.5, row + 0.5, x, y)
        if gap < least:
            best_x, best_y, least = column + 0.5, row + 0.5, gap
    return best_x, best_y


@kernel
def _share_of(game: Record, fields: UInt16[np.ndarray, " all"], field: int) -> UInt16[np.ndarray, " tiles"]:
    tiles = game.map.width * game.map.height
    return fields[field * tiles : (field + 1) * tiles]


@kernel
def _begin_search(game: Record, field: int, goal: int, obstacles: int) -> None:
    flow = game.flow
    steps, queue = _share_of(game, flow.steps, field), _share_of(game, flow.queues, field)
    for tile in range(len(steps)):
        steps[tile] = _BLOCKED if game.obstacles[tile] & obstacles else _UNREACHED
    flow.searched[field], flow.queued[field] = 0, _free_tiles_near(game, goal, obstacles)
    for place in range(flow.queued[field]):
        queue[place], steps[flow.nearby[place]] = flow.nearby[place], 0


@kernel
def _search_to(game: Record, field: int, start: int) -> None:
    """Breadth first, until `start` is reached. The map's border is blocked, so no neighbour is off it."""
    flow, width = game.flow, int64(game.map.width)
    steps, queue = _share_of(game, flow.steps, field), _share_of(game, flow.queues, field)
    place, end = int64(flow.searched[field]), int64(flow.queued[field])
    while place < end and steps[unsigned(start)] == _UNREACHED:
        tile = int64(queue[unsigned(place)])
        farther = steps[unsigned(tile)] + 1
        for side in range(4):
            neighbour = unsigned(tile + (1 if side < 2 else width) * (side % 2 * 2 - 1))
            if steps[neighbour] == _UNREACHED:
                steps[neighbour], queue[unsigned(end)] = farther, neighbour
                end += 1
        place += 1
    flow.searched[field], flow.queued[field] = place, end


@kernel
def flow_field(game: Record, start: int, goal: int, obstacles: int) -> UInt16[np.ndarray, " tiles"]:
    """Steps to the goal. They are right for `start` and for every tile that is nearer."""
    flow, chosen, key = game.flow, 0, goal + obstacles * MAX_TILES
    for field in range(min(MAX_FLOW_FIELDS, len(flow.steps) // (game.map.width * game.map.height))):
        if flow.goals[field] == key:
            chosen = field
            break
        if flow.last_used[field] < flow.last_used[chosen]:
            chosen = field
    if flow.goals[chosen] != key:
        _begin_search(game, int64(chosen), goal, obstacles)
    flow.goals[chosen], flow.last_used[chosen] = key, game.loop
    _search_to(game, int64(chosen), start)
    return _share_of(game, flow.steps, int64(chosen))


@kernel
def _downhill(game: Record, steps: UInt16[np.ndarray, " tiles"], tile: int, obstacles: int) -> int:
    width, best = game.map.width, tile
    for direction in range(len(_NEIGHBOURS)):
        across, along = _NEIGHBOURS[direction, 0], _NEIGHBOURS[direction, 1] * width
        in_the_way = game.obstacles[unsigned(tile + across)] | game.obstacles[unsigned(tile + along)]
        if in_the_way & obstacles == 0 and steps[unsigned(tile + across + along)] < steps[unsigned(best)]:
            best = tile + across + along
    return best


@kernel
def next_waypoint(game: Record, body: Record, x: float, y: float) -> tuple[bool, float, float]:
    """Whether the body can get any nearer to (x, y), and the farthest point on the way in plain view.

    Where buildings leave no way, it walks up to those that stand on the way that there would be.
    """
    tile, obstacles = tile_at(game, body.x, body.y), int64(ANY_OBSTACLE)
    steps = flow_field(game, tile, tile_at(game, x, y), obstacles)
    if steps[tile] >= _BLOCKED:
        body.walled_until, obstacles = game.loop + _WALLED_LOOPS, int64(TERRAIN)
        steps = flow_field(game, tile, tile_at(game, x, y), obstacles)
    if steps[tile] == 0 or steps[tile] >= _BLOCKED:
        return False, x, y
    for ahead in range(_LOOKAHEAD_TILES):
        tile = _downhill(game, steps, tile, obstacles)
        row, column = divmod(tile, game.map.width)
        is_sure = ahead == 0 and obstacles == ANY_OBSTACLE
        if not (is_sure or is_clear(game, body, column + 0.5, row + 0.5, 0.0, int64(ANY_OBSTACLE))):
            return ahead > 0, x, y
        x, y = column + 0.5, row + 0.5
    return True, x, y
