"""The location head: a map cell, then a spot within it."""

from itertools import pairwise

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from alphastar.game.masks import CELL_NEEDS
from alphastar.model.config import ModelConfig
from alphastar.model.draws import Chooser
from alphastar.model.features import Features
from alphastar.model.layers import ResidualConv, TallLinear, gather, indices
from alphastar.model.map_encoder import EncodedMaps
from alphastar.model.precision import computing_like

SPOTS_PER_SIDE = 4


class LocationHead(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        channels = config.map_channels
        self.cell_size = config.cell_size
        self.films = nn.ModuleList(
            nn.Linear(config.head_width, 2 * channels[-1]) for _ in range(config.location_blocks)
        )
        self.blocks = nn.ModuleList(ResidualConv(channels[-1]) for _ in range(config.location_blocks))
        self.doublings = nn.ModuleList(TallLinear(deep, 4 * wide) for deep, wide in pairwise(channels[::-1]))
        self.query = nn.Linear(config.head_width, channels[0])
        self.spot = nn.Sequential(
            nn.Linear(config.head_width + channels[0], channels[-1]),
            nn.ReLU(True),
            nn.Linear(channels[-1], SPOTS_PER_SIDE**2),
        )

    def _cell_vectors(
        self, running: Float[Tensor, "R E"], encoded: EncodedMaps, rows: Int[Tensor, " R"]
    ) -> Float[Tensor, "R HW D"]:
        """In nested order."""
        inside = gather(encoded.inside, rows)
        x = gather(encoded.skips[-1], rows).view(*inside.shape[:3], -1)
        for film, block in zip(self.films, self.blocks, strict=True):
            scale, shift = film(running).to(x.dtype)[:, None, None].chunk(2, 3)
            with computing_like(x):
                x = block(torch.addcmul(shift, x, 1 + scale).mul_(inside), inside)
        for doubling, skip in zip(self.doublings, encoded.skips[-2::-1], strict=True):
            with computing_like(x):
                x = doubling(x.reshape(len(rows) * skip.shape[1] // 4, -1))
            x = functional.relu_(x.add_(gather(skip, rows).view(x.shape)))
        return x.reshape(len(rows), len(encoded.order), -1)

    def forward(
        self,
        running: Float[Tensor, "R E"],
        encoded: EncodedMaps,
        features: Features,
        frames: Int[np.ndarray, " R"],
        chooser: Chooser,
        actions: np.ndarray,
    ) -> None:
        """Fills in `x` and `y` on the batch's ACTION records. The frames are among those of `encoded`."""
        height, width = encoded.height, encoded.width
        spot_size = self.cell_size / SPOTS_PER_SIDE
        column, across = np.divmod(
            np.clip(actions["x"][frames] // spot_size, 0, width * SPOTS_PER_SIDE - 1).astype(int),
            SPOTS_PER_SIDE,
        )
        row, along = np.divmod(
            np.clip(actions["y"][frames] // spot_size, 0, height * SPOTS_PER_SIDE - 1).astype(int),
            SPOTS_PER_SIDE,
        )
        fit_for = features.cells[frames, :height, :width].reshape(len(frames), -1).take(encoded.order, 1)
        legal = fit_for & CELL_NEEDS[actions["function"][frames], None] > 0
        legal |= ~legal.any(1, keepdims=True) & (fit_for > 0)

        running = functional.relu(running)
        vectors = self._cell_vectors(
            running, encoded, indices(np.searchsorted(encoded.frames, frames), running)
        )
        logits = (self.query(running).to(vectors.dtype)[:, None] @ vectors.mT)[:, 0].float()
        given = encoded.places[row * width + column]
        places = chooser.choose("location", frames, logits, legal, given)
        cells, starts = encoded.order[places], np.arange(len(frames)) * height * width
        chosen = vectors.flatten(0, 1).index_select(0, indices(starts + places, running))
        spot_logits = self.spot(torch.cat([running, chosen.float()], 1))
        spots = chooser.choose("location", frames, spot_logits, None, along * SPOTS_PER_SIDE + across)
        actions["x"][frames] = (cells % width * SPOTS_PER_SIDE + spots % SPOTS_PER_SIDE + 0.5) * spot_size
        actions["y"][frames] = (cells // width * SPOTS_PER_SIDE + spots // SPOTS_PER_SIDE + 0.5) * spot_size
