"""The heads that point at units."""

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from alphastar.game.action import MAX_SELECTED
from alphastar.game.rules import FUNCTION_RULES
from alphastar.model.candidates import Candidates
from alphastar.model.config import ModelConfig
from alphastar.model.draws import Chooser
from alphastar.model.layers import floats, gather, indices

_CellState = tuple[Tensor, Tensor]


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
        shares = floats(1 / np.bincount(rows, minlength=count)[rows, None], keys)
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
        packed, query = self.keys(vectors), self.query(running)
        keys = torch.cat([candidates.pad(packed), self.stop.expand(len(running), 1, -1)], 1)
        picked = (self._sample if chooser.is_sampling else self._score)(
            query, keys, candidates, chooser, actions
        )
        return self._summary(packed, np.flatnonzero(picked[candidates.present]), candidates)

    def _look(
        self, query: Float[Tensor, "R D"], last_key: Float[Tensor, "R D"], state: _CellState | None
    ) -> tuple[Float[Tensor, "R D"], _CellState]:
        """What to match the keys against for the next pick."""
        hidden, cell = self.cell(torch.cat([query, last_key], 1), state)
        return query + hidden, (hidden, cell)

    def _sample(
        self,
        query: Float[Tensor, "R D"],
        keys: Float[Tensor, "R K+1 D"],
        candidates: Candidates,
        chooser: Chooser,
        actions: np.ndarray,
    ) -> Bool[np.ndarray, "R K"]:
        frames, (count, stop) = candidates.frames, candidates.present.shape
        legal = np.pad(candidates.present, ((0, 0), (0, 1)))
        rows, last_key, state = np.arange(count), torch.zeros_like(query), None
        for step in range(MAX_SELECTED):
            sought, state = self._look(query, last_key, state)
            picks = chooser.choose(
                "selected", frames[rows], (keys * sought[:, None]).sum(2), legal[rows], rows
            )
            if (picks == stop).any():
                going = np.flatnonzero(picks != stop)
                rows, picks, kept = rows[going], picks[going], indices(going, keys)
                keys, query, state = keys[kept], query[kept], (state[0][kept], state[1][kept])
            if len(rows) == 0:
                break
            actions["selected"][frames[rows], step] = candidates.units[rows, picks]
            actions["count"][frames[rows]] = step + 1
            legal[rows, picks], legal[rows, stop] = False, True
            last_key = keys.flatten(0, 1)[indices(np.arange(len(rows)) * (stop + 1) + picks, keys)]
        return candidates.present & ~legal[:, :stop]

    def _score(
        self,
        query: Float[Tensor, "R D"],
        keys: Float[Tensor, "R K+1 D"],
        candidates: Candidates,
        chooser: Chooser,
        actions: np.ndarray,
    ) -> Bool[np.ndarray, "R K"]:
        """The picks are known, so only the LSTM goes step by step, and all the draws are scored at once."""
        frames, (count, stop) = candidates.frames, candidates.present.shape
        wanted, every_row = actions["count"][frames, None], np.arange(count)[:, None]
        steps = np.arange(min(wanted.max() + 1, MAX_SELECTED))
        picks = np.where(
            steps < wanted, candidates.options[every_row, actions["selected"][frames][:, steps]], stop
        )
        picked_at = np.full((count, stop + 1), MAX_SELECTED)
        np.minimum.at(picked_at, (every_row, picks), steps)

        picked_keys = keys.flatten(0, 1)[indices(every_row * (stop + 1) + picks[:, :-1], keys)]
        sought, state = [], None
        for last_key in (torch.zeros_like(query), *picked_keys.unbind(1)):
            one, state = self._look(query, last_key, state)
            sought.append(one)
        is_drawn = steps <= wanted
        rows, at = np.nonzero(is_drawn)
        logits = (torch.stack(sought, 1) @ keys.mT).flatten(0, 1)
        legal = np.column_stack([candidates.present[rows] & (picked_at[rows, :stop] >= at[:, None]), at > 0])
        logits = gather(logits, indices(np.flatnonzero(is_drawn), logits))
        chooser.choose("selected", frames[rows], logits, legal, picks[is_drawn])
        return picked_at[:, :stop] < MAX_SELECTED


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
