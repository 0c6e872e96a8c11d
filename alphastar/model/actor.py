"""A network as a Controller."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Bool, Float, Int

from alphastar.game.controller import Decisions, Thoughts
from alphastar.game.vocabulary import FUNCTIONS, NO_OP
from alphastar.model.agent import Agent
from alphastar.model.draws import Draws, head_log_probs
from alphastar.model.features import Features, featurise
from alphastar.model.layers import indices


@dataclass(frozen=True, eq=False)
class Step:
    """One batch of decisions, as a learner needs it."""

    sides: Int[np.ndarray, " B"]
    features: Features
    actions: np.ndarray
    log_probs: Float[np.ndarray, "B heads"]
    state_before: Float[np.ndarray, "B layers 2 D"]


def _function_probabilities(draws: list[Draws], features: Features) -> Float[np.ndarray, "B F"]:
    """The head scores the functions that are legal for any frame, in the vocabulary's order."""
    scored = np.union1d(np.flatnonzero(features.frames["legal"].any(0)), [NO_OP])
    probabilities = np.zeros((len(features), len(FUNCTIONS)), np.float32)
    probabilities[:, scored] = next(draw for draw in draws if draw.head == "function").probabilities.cpu()
    return probabilities


class Actor:
    def __init__(
        self,
        agent: Agent,
        sides: int,
        supported: Bool[np.ndarray, " F"],
        seed: int,
        temperature: float = 1.0,
        thinks_aloud: bool = False,
        on_step: Callable[[Step], None] | None = None,
    ) -> None:
        """With `thinks_aloud`, decisions carry the critic's win probability and the functions' chances."""
        self.network = agent.network()
        self._allowed = supported & np.isin(FUNCTIONS.names, agent.card.functions)
        self._runs_critic = thinks_aloud or on_step is not None
        self._states = self.network.core.initial_state(sides)
        self._generator = torch.Generator().manual_seed(seed)
        self._temperature, self._thinks_aloud, self._on_step = temperature, thinks_aloud, on_step

    def begin(self, side: int, seat: np.void) -> None:
        self._states[side] = 0

    @torch.inference_mode()
    def decide(self, observations: np.ndarray, seats: np.ndarray, sides: Int[np.ndarray, " B"]) -> Decisions:
        opponents = sides ^ 1 if self._runs_critic else None
        features = featurise(observations, seats, sides, self._allowed, self.network.config, opponents)
        rows = indices(sides, self._states)
        state = self._states[rows]
        output = self.network(
            features, np.ones(len(sides), np.int64), state, self._generator, self._temperature
        )
        self._states[rows] = output.state
        if self._on_step is not None:
            log_probs = head_log_probs(output.draws, len(sides)).cpu().numpy()
            self._on_step(Step(sides, features, output.actions, log_probs, state.cpu().numpy()))
        if not self._thinks_aloud:
            return Decisions(output.actions)
        win_value = self.network.critic(output.core, features.frames)[:, 0]
        thoughts = Thoughts(
            ((win_value + 1) / 2).cpu().numpy(), _function_probabilities(output.draws, features)
        )
        return Decisions(output.actions, thoughts=thoughts)
