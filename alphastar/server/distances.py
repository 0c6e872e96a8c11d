"""Walking distances over a pathing grid."""

import math
from functools import lru_cache

import numpy as np
from jaxtyping import Bool
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

Point = tuple[float, float]

_STEPS = ((1, 0), (0, 1), (1, 1), (-1, 1))


class Distances:
    """The grid's border must be blocked, as every map's is."""

    def __init__(self, walkable: Bool[np.ndarray, "H W"]) -> None:
        self._walkable, self._width = walkable, walkable.shape[1]
        is_free = walkable.ravel()
        self._free = np.flatnonzero(is_free)
        self._graph = csr_array((is_free.size, is_free.size))
        for across, along in _STEPS:
            rise, free = along * self._width, self._free
            # A diagonal step may cut no corner.
            tiles = free[is_free[free + across] & is_free[free + rise] & is_free[free + across + rise]]
            lengths = np.full(len(tiles), math.hypot(across, along))
            self._graph += csr_array((lengths, (tiles, tiles + across + rise)), self._graph.shape)
        self._steps_from = lru_cache(4)(lambda tile: dijkstra(self._graph, directed=False, indices=tile))

    def between(self, start: Point, end: Point) -> float:
        """0 if there is no way. A start inside a building sets out from the nearest free tile."""
        if not (self._is_on_map(start) and self._is_on_map(end) and self._walkable[int(end[1]), int(end[0])]):
            return 0.0
        rows, columns = np.divmod(self._free, self._width)
        gaps = np.hypot(columns - int(start[0]), rows - int(start[1]))
        steps = self._steps_from(int(self._free[gaps.argmin()]))
        length = gaps.min() + steps[int(end[1]) * self._width + int(end[0])]
        return max(float(length), math.dist(start, end)) if np.isfinite(length) else 0.0

    def _is_on_map(self, point: Point) -> bool:
        return 0 <= point[0] < self._width and 0 <= point[1] < len(self._walkable)


@lru_cache(1)
def _distances_over(tiles: bytes, width: int) -> Distances:
    return Distances(np.frombuffer(tiles, bool).reshape(-1, width))


def distances_over(walkable: Bool[np.ndarray, "H W"]) -> Distances:
    """The latest is kept, since a bot that picks its next base asks about each in a request of its own."""
    return _distances_over(walkable.tobytes(), walkable.shape[1])
