"""Finding the way round cliffs and buildings: straight where the line is clear, else down a flow field.

A flow field holds each tile's steps to one goal. The latest fields are kept, so a group shares one search.
"""

import numpy as np
from jaxtyping import UInt16

from alphastar.game.geometry import distance
from alphastar.game.jit import Record, int64, kernel
from alphastar.sim.state import ANY_OBSTACLE, MAX_FLOW_FIELDS, MAX_TILES, TERRAIN

_UNREACHED = 0xFFFF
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
        if game.obstacles[row * width + column] & obstacles:
            return False
        if column != last_column and row != last_row:  # Two obstacles that touch at a corner leave no way.
            beside, above = (
                game.obstacles[last_row * width + column],
                game.obstacles[row * width + last_column],
            )
            if beside & obstacles and above & obstacles:
                return False
        last_column, last_row = column, row
    return True


@kernel
def _free_tiles_near(game: Record, tile: int, obstacles: int) -> int:
    """Fill the frontier with the free tiles of the smallest ring round `tile` that has any; say how many."""
    width, height = game.map.width, game.map.height
    centre_y, centre_x = divmod(tile, width)
    found = 0
    for ring in range(max(width, height)):
        for y in range(max(centre_y - ring, 0), min(centre_y + ring + 1, height)):
            for x in range(max(centre_x - ring, 0), min(centre_x + ring + 1, width)):
                if game.obstacles[y * width + x] & obstacles == 0:
                    game.flow.frontier[found] = y * width + x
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
        row, column = divmod(game.flow.frontier[place], game.map.width)
        gap = distance(column + 0.5, row + 0.5, x, y)
        if gap < least:
            best_x, best_y, least = column + 0.5, row + 0.5, gap
    return best_x, best_y


@kernel
def _flood(game: Record, goal: int, obstacles: int, steps: UInt16[np.ndarray, " tiles"]) -> None:
    """Breadth first from the goal. The map's border is blocked, so no neighbour is off it."""
    frontier, width = game.flow.frontier, game.map.width
    steps[:] = _UNREACHED
    end = _free_tiles_near(game, goal, obstacles)
    for place in range(end):
        steps[frontier[place]] = 0
    place = 0
    while place < end:
        tile = int64(frontier[place])
        for neighbour in (tile - 1, tile + 1, tile - width, tile + width):
            index = np.uint64(neighbour)  # Unsigned, which spares the check for a negative index.
            if steps[index] == _UNREACHED and game.obstacles[index] & obstacles == 0:
                steps[index] = steps[tile] + 1
                frontier[end] = neighbour
                end += 1
        place += 1


@kernel
def _flow_field(game: Record, tile: int, obstacles: int) -> UInt16[np.ndarray, " tiles"]:
    flow, tiles = game.flow, game.map.width * game.map.height
    chosen, goal = 0, tile + obstacles * MAX_TILES
    for field in range(min(MAX_FLOW_FIELDS, len(flow.steps) // tiles)):
        if flow.goals[field] == goal:
            chosen = field
            break
        if flow.last_used[field] < flow.last_used[chosen]:
            chosen = field
    steps = flow.steps[chosen * tiles : (chosen + 1) * tiles]
    if flow.goals[chosen] != goal:
        _flood(game, tile, obstacles, steps)
    flow.goals[chosen], flow.last_used[chosen] = goal, game.loop
    return steps


@kernel
def _downhill(game: Record, steps: UInt16[np.ndarray, " tiles"], tile: int, obstacles: int) -> int:
    width, best = game.map.width, tile
    for direction in range(len(_NEIGHBOURS)):
        across, along = _NEIGHBOURS[direction, 0], _NEIGHBOURS[direction, 1] * width
        cuts_corner = (game.obstacles[tile + across] | game.obstacles[tile + along]) & obstacles
        if not cuts_corner and steps[tile + across + along] < steps[best]:
            best = tile + across + along
    return best


@kernel
def next_waypoint(game: Record, body: Record, x: float, y: float) -> tuple[bool, float, float]:
    """Whether the body can get any nearer to (x, y), and the farthest point on the way in plain view.

    Where buildings leave no way, it walks up to those that stand on the way that there would be.
    """
    tile, obstacles = tile_at(game, body.x, body.y), int64(ANY_OBSTACLE)
    steps = _flow_field(game, tile_at(game, x, y), obstacles)
    if steps[tile] == _UNREACHED:
        body.walled_until, obstacles = game.loop + _WALLED_LOOPS, int64(TERRAIN)
        steps = _flow_field(game, tile_at(game, x, y), obstacles)
    if steps[tile] == 0 or steps[tile] == _UNREACHED:
        return False, x, y
    for ahead in range(_LOOKAHEAD_TILES):
        tile = _downhill(game, steps, tile, obstacles)
        row, column = divmod(tile, game.map.width)
        is_sure = ahead == 0 and obstacles == ANY_OBSTACLE
        if not (is_sure or is_clear(game, body, column + 0.5, row + 0.5, 0.0, int64(ANY_OBSTACLE))):
            return ahead > 0, x, y
        x, y = column + 0.5, row + 0.5
    return True, x, y
