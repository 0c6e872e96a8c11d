"""Where town halls belong: the legal spot nearest to each cluster of resources."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from alphastar.game.placement import GEYSER_CLEARANCE, MINERAL_CLEARANCE

_CLUSTER_GAP = 8.0
_FEWEST_RESOURCES = 5
_MOST_RESOURCES = 14  # More than this is a wall of minerals.
_SEARCH = np.stack(np.meshgrid(np.arange(-10, 11), np.arange(-10, 11)), -1).reshape(-1, 2)


def find_bases(
    resources: Float[np.ndarray, "N 2"], is_geyser: Bool[np.ndarray, " N"], buildable: Bool[np.ndarray, "H W"]
) -> Float[np.ndarray, "K 2"]:
    fits = ndimage.binary_erosion(buildable, np.ones((5, 5)))
    clearance = np.where(is_geyser, GEYSER_CLEARANCE, MINERAL_CLEARANCE)
    count, labels = connected_components(cdist(resources, resources) <= _CLUSTER_GAP)
    bases = []
    for cluster in (labels == label for label in range(count)):
        if not (_FEWEST_RESOURCES <= cluster.sum() <= _MOST_RESOURCES and is_geyser[cluster].any()):
            continue
        tiles = np.clip(resources[cluster].mean(0).astype(int) + _SEARCH, 0, np.array(fits.shape[::-1]) - 1)
        distances = cdist(tiles + 0.5, resources)
        legal = fits[tiles[:, 1], tiles[:, 0]] & (distances >= clearance).all(1)
        if legal.any():
            bases.append(tiles[legal][distances[legal][:, cluster].sum(1).argmin()] + 0.5)
    return np.unique(np.array(bases, np.float32).reshape(-1, 2), axis=0)
