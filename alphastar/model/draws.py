"""Every head is a series of categorical draws, made or scored by the same code."""

from dataclasses import dataclass, field

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from alphastar.game.action import HEADS
from alphastar.model.layers import indices, mask

_ILLEGAL_LOGIT = -1e9


@dataclass(frozen=True, eq=False)
class Draws:
    """R draws of one head. A frame may have none of them, or many."""

    head: str
    frames: Int[Tensor, " R"]
    log_probs: Float[Tensor, "R K"]
    choices: Int[Tensor, " R"]
    option_counts: Int[np.ndarray, " R"]

    @property
    def probabilities(self) -> Float[Tensor, "R K"]:
        return self.log_probs.softmax(1)  # `exp` is ten times slower where it underflows.

    @property
    def chosen_log_probs(self) -> Float[Tensor, " R"]:
        return self.log_probs.gather(1, self.choices[:, None])[:, 0]


@dataclass(eq=False)
class Chooser:
    """Samples if it has a generator. If not, it takes the choices given, and they count as legal."""

    generator: torch.Generator | None
    temperature: float = 1.0
    draws: list[Draws] = field(default_factory=list)

    @property
    def is_sampling(self) -> bool:
        return self.generator is not None

    def choose(
        self,
        head: str,
        frames: Int[np.ndarray, " R"],
        logits: Float[Tensor, "R K"],
        legal: Bool[np.ndarray, "R K"] | None,
        given: Int[np.ndarray, " R"],
    ) -> Int[np.ndarray, " R"]:
        if self.temperature != 1 and head != "delay":
            logits = logits / self.temperature
        if legal is not None:
            if not self.is_sampling:
                legal = legal.copy()
                legal[np.arange(len(given)), given] = True
            logits = torch.where(mask(legal, logits), logits, _ILLEGAL_LOGIT)
        log_probs = logits.log_softmax(1)
        choices = self._sample(log_probs) if self.is_sampling else indices(given, logits)
        counts = np.full(len(frames), logits.shape[1]) if legal is None else legal.sum(1)
        self.draws.append(Draws(head, indices(frames, logits), log_probs, choices, counts))
        return choices.cpu().numpy() if self.is_sampling else given.astype(np.int64)

    def _sample(self, log_probs: Float[Tensor, "R K"]) -> Int[Tensor, " R"]:
        cumulative = log_probs.softmax(1).cumsum(1)
        dice = torch.rand(len(log_probs), 1, generator=self.generator).to(log_probs.device)
        # Short of the total, so that rounding can never pick an illegal option off the end.
        return (cumulative <= dice * (1 - 1e-6) * cumulative[:, -1:]).sum(1)


def sum_by_head(
    draws: list[Draws], terms: list[Float[Tensor, " R"]], frame_count: int
) -> Float[Tensor, "N heads"]:
    """Add up one term per draw into each frame's heads. A head that a frame does not use gets zero."""
    places = torch.cat([draw.frames * len(HEADS) + HEADS.index(draw.head) for draw in draws])
    values = torch.cat(terms)
    return values.new_zeros(frame_count * len(HEADS)).index_add_(0, places, values).view(frame_count, -1)


def head_log_probs(draws: list[Draws], frame_count: int) -> Float[Tensor, "N heads"]:
    return sum_by_head(draws, [draw.chosen_log_probs for draw in draws], frame_count)
