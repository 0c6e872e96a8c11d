"""The heads that point at units."""

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from alphastar.game.action import MAX_SELECTED
from alphastar.game.rules import FUNCTION_RULES
from alphastar.model.candidates import Candidates
from alphastar.model.config import ModelConfig
from alphastar.model.draws import Chooser
from alphastar.model.layers import indices


class _Pointer(nn.Module):
    """`forward` takes the R rows of the running embedding and the candidates' vectors.

    It fills in the choice on the batch's ACTION records, and returns what to add to the running embedding.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.key_width
        self.keys = nn.Sequential(
            nn.Linear(2 * config.unit_width, width), nn.ReLU(True), nn.Linear(width, width)
        )
        self.query = nn.Sequential(nn.ReLU(), nn.Linear(config.head_width, width))

    def _match(
        self, running: Float[Tensor, "R E"], keys: Float[Tensor, "N D"], candidates: Candidates
    ) -> Float[Tensor, " N"]:
        return (keys * self.query(running).index_select(0, indices(candidates.rows, keys))).sum(1)


class TargetPointer(_Pointer):
    def forward(
        self,
        running: Float[Tensor, "R E"],
        vectors: Float[Tensor, "N U"],
        candidates: Candidates,
        chooser: Chooser,
        actions: np.ndarray,
    ) -> None:
        frames, rows = candidates.frames, np.arange(len(running))
        logits = candidates.pad(self._match(running, self.keys(vectors), candidates))
        given = candidates.options[rows, actions["target"][frames]]
        actions["target"][frames] = candidates.units[
            rows, chooser.choose("target", frames, logits, candidates.present, given)
        ]


class _SelectionPointer(_Pointer):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.summarise = nn.Linear(config.key_width, config.head_width)

    def _summary(
        self, keys: Float[Tensor, "N D"], picked: Int[np.ndarray, " P"], candidates: Candidates
    ) -> Float[Tensor, "R E"]:
        """From the mean key of the picked options."""
        rows, count = candidates.rows[picked], len(candidates.frames)
        shares = torch.from_numpy(1 / np.bincount(rows, minlength=count)[rows, None]).to(keys)
        weighted = keys.index_select(0, indices(picked, keys)) * shares
        return self.summarise(
            keys.new_zeros(count, keys.shape[1]).index_add_(0, indices(rows, keys), weighted)
        )


class RecurrentPointer(_SelectionPointer):
    """The paper's: pick units one at a time, each pick steering the next, until the stop key is picked."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.stop = nn.Parameter(torch.zeros(config.key_width))
        self.cell = nn.LSTMCell(2 * config.key_width, config.key_width)

    def forward(
        self,
        running: Float[Tensor, "R E"],
        vectors: Float[Tensor, "N U"],
        candidates: Candidates,
        chooser: Chooser,
        actions: np.ndarray,
    ) -> Float[Tensor, "R E"]:
        frames, (count, stop) = candidates.frames, candidates.present.shape
        packed = self.keys(vectors)
        keys = torch.cat([candidates.pad(packed), self.stop.expand(count, 1, -1)], 1)
        legal = np.pad(candidates.present, ((0, 0), (0, 1)))
        rows, query = np.arange(count), self.query(running)
        last_key = torch.zeros_like(query)
        state = last_key, last_key
        wanted, counts = actions["count"][frames], np.zeros(count, np.int64)
        for step in range(MAX_SELECTED):
            state = self.cell(torch.cat([query, last_key], 1), state)
            logits = (keys * (query + state[0])[:, None]).sum(2)
            given = np.where(
                step < wanted[rows], candidates.options[rows, actions["selected"][frames[rows], step]], stop
            )
            picks = chooser.choose("selected", frames[rows], logits, legal[rows], given)
            going = np.flatnonzero(picks != stop)
            rows, picks = rows[going], picks[going]
            if len(rows) == 0:
                break
            actions["selected"][frames[rows], step], counts[rows] = candidates.units[rows, picks], step + 1
            legal[rows, picks], legal[rows, stop] = False, True
            kept = indices(going, keys)
            last_key = keys[kept, indices(picks, keys)]
            keys, query, state = keys[kept], query[kept], (state[0][kept], state[1][kept])
        actions["count"][frames] = counts
        return self._summary(packed, np.flatnonzero(~legal[:, :stop][candidates.present]), candidates)


class OnePassPointer(_SelectionPointer):
    """One unit by a single draw for a function that only one carries out; else a yes or no for each unit."""

    def forward(
        self,
        running: Float[Tensor, "R E"],
        vectors: Float[Tensor, "N U"],
        candidates: Candidates,
        chooser: Chooser,
        actions: np.ndarray,
    ) -> Float[Tensor, "R E"]:
        frames, keys = candidates.frames, self.keys(vectors)
        logits = self._match(running, keys, candidates)
        named = candidates.options[np.arange(len(frames))[:, None], actions["selected"][frames]]
        takes_many = FUNCTION_RULES["selects_many"][actions["function"][frames]]
        picked = np.zeros(candidates.present.shape, bool)

        lone = np.flatnonzero(~takes_many)
        lone_logits = candidates.pad(logits).index_select(0, indices(lone, logits))
        picked[
            lone,
            chooser.choose("selected", frames[lone], lone_logits, candidates.present[lone], named[lone, 0]),
        ] = True

        wanted = np.zeros_like(picked)
        rows, places = np.nonzero(np.arange(MAX_SELECTED) < actions["count"][frames, None])
        wanted[rows, named[rows, places]] = True
        in_group = candidates.present & takes_many[:, None]
        members = np.flatnonzero(takes_many[candidates.rows])
        yes = logits.index_select(0, indices(members, logits))
        no_or_yes = torch.stack([torch.zeros_like(yes), yes], 1)
        picked[in_group] = chooser.choose(
            "selected", frames[candidates.rows[members]], no_or_yes, None, wanted[in_group]
        )

        if chooser.is_sampling:
            # Units past the limit stay out, as they do when the action is scored again.
            picked &= picked.cumsum(1) <= MAX_SELECTED
            rows, options = np.nonzero(picked)
            actions["selected"][frames[rows], (picked.cumsum(1) - 1)[picked]] = candidates.units[
                rows, options
            ]
            actions["count"][frames] = picked.sum(1)
        return self._summary(keys, np.flatnonzero(picked[candidates.present]), candidates)
