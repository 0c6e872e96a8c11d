"""The entities that a pointer head may choose from, given each frame's function."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from alphastar.game.jit import entry_kernel
from alphastar.game.masks import TARGET_NEEDS, can_select
from alphastar.model.features import Features
from alphastar.model.layers import indices, spread


@entry_kernel
def _mark(
    entities: np.ndarray,
    starts: Int[np.ndarray, " B+1"],
    frames: Int[np.ndarray, " R"],
    actions: np.ndarray,
    as_target: bool,
    given: bool,
) -> Bool[np.ndarray, "R U"]:
    legal = np.zeros((len(frames), np.diff(starts).max()), np.bool_)
    for row, frame in enumerate(frames):
        action = actions[frame]
        for index in range(starts[frame + 1] - starts[frame]):
            entity = entities[starts[frame] + index]
            if as_target:
                legal[row, index] = entity.fitness & TARGET_NEEDS[action.function]
            else:
                legal[row, index] = can_select(action.function, entity.type, entity.fitness)
        if given and as_target:
            legal[row, action.target] = True
        for place in range(action.count if given and not as_target else 0):
            legal[row, action.selected[place]] = True
    return legal


@dataclass(frozen=True, eq=False)
class Candidates:
    """For R frames, up to K options each. Packed arrays list the N options row by row."""

    frames: Int[np.ndarray, " R"]
    present: Bool[np.ndarray, "R K"]
    units: Int[np.ndarray, "R K"]
    """Each option's index in its observation."""
    options: Int[np.ndarray, "R U"]
    """The reverse: each legal unit's option."""
    rows: Int[np.ndarray, " N"]
    entities: Int[np.ndarray, " N"]

    @classmethod
    def find(
        cls,
        features: Features,
        frames: Int[np.ndarray, " R"],
        actions: np.ndarray,
        as_target: bool,
        given: bool,
    ) -> "Candidates":
        """With `given`, the units that the actions name are options whatever the masks say."""
        legal = _mark(features.entities, features.starts, frames, actions, as_target, given)
        rows, units = np.nonzero(legal)
        counts = legal.sum(1)
        present = np.arange(counts.max()) < counts[:, None]
        padded = np.zeros(present.shape, np.int64)
        padded[present] = units
        return cls(frames, present, padded, legal.cumsum(1) - 1, rows, features.starts[frames[rows]] + units)

    def pad(self, packed: Float[Tensor, "N *D"]) -> Float[Tensor, "R K *D"]:
        padded = spread(packed, indices(np.flatnonzero(self.present), packed), self.present.size)
        return torch.unflatten(padded, 0, self.present.shape)
