"""The whole network. Acting is a sequence of length one, so sampling and scoring share one forward pass."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from alphastar.game.action import ACTION, HEADS, MAX_DELAY, MAX_REPEAT, USES_HEAD
from alphastar.model.candidates import Candidates
from alphastar.model.config import ModelConfig
from alphastar.model.core import Core, CoreState
from alphastar.model.critic import Critic
from alphastar.model.draws import Chooser, Draws
from alphastar.model.features import Features
from alphastar.model.heads import FunctionHead, ListHead
from alphastar.model.layers import gather, indices
from alphastar.model.location_head import LocationHead
from alphastar.model.map_encoder import EncodedMaps, MapEncoder
from alphastar.model.pointers import OnePassPointer, RecurrentPointer, TargetPointer
from alphastar.model.scalar_encoder import ScalarEncoder
from alphastar.model.unit_encoder import EncodedUnits, UnitEncoder


@dataclass(frozen=True, eq=False)
class Output:
    actions: np.ndarray
    draws: list[Draws]
    core: Float[Tensor, "N D"]
    state: CoreState


class Network(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.units = UnitEncoder(config)
        self.map = MapEncoder(config)
        self.scalars = ScalarEncoder(config)
        joined = config.unit_width + 2 * config.map_channels[-1] + 2 * config.scalar_width
        self.join = nn.Sequential(nn.Linear(joined, config.core_width), nn.LayerNorm(config.core_width))
        self.core = Core(config.core_width, config.core_layers)
        self.function = FunctionHead(config)
        self.delay = ListHead("delay", config.head_width, np.arange(1, MAX_DELAY + 1) >= config.min_delay)
        self.queued = ListHead("queued", config.head_width, np.ones(2, bool))
        self.repeat = ListHead("repeat", config.head_width, np.ones(MAX_REPEAT, bool))
        self.selected = {"recurrent": RecurrentPointer, "one_pass": OnePassPointer}[config.pointer](config)
        self.target = TargetPointer(config)
        self.location = LocationHead(config)
        self.critic = Critic(config)

    def forward(
        self,
        features: Features,
        lengths: Int[np.ndarray, " B"],
        state: CoreState,
        given: np.ndarray | torch.Generator,
        temperature: float = 1.0,
        carry_after: int = -1,
    ) -> Output:
        """Run B sequences laid end to end. `given` is ACTION records to score, or a generator to sample with.

        The state returned is that after step `carry_after`, and means nothing for a sequence that is shorter.
        """
        assert lengths.sum() == len(features) and len(state) == len(lengths)
        units = self.units(features)
        maps, pooled_map = self.map(features, units)
        scalars, context = self.scalars(features.frames)
        joined = self.join(torch.cat([units.pooled, pooled_map, scalars, context], 1))
        core, state = self.core(joined, lengths, state, carry_after)
        if isinstance(given, torch.Generator):
            actions, chooser = np.zeros(len(features), ACTION), Chooser(given, temperature)
        else:
            actions, chooser = given.view(np.uint8).copy().view(ACTION), Chooser(None, temperature)
        actions["function"], running = self.function(
            core, context, features.frames, chooser, actions["function"]
        )
        self._choose_arguments(running, features, units, maps, chooser, actions)
        return Output(actions, chooser.draws, core, state)

    def _choose_arguments(
        self,
        running: Float[Tensor, "N E"],
        features: Features,
        units: EncodedUnits,
        maps: list[EncodedMaps],
        chooser: Chooser,
        actions: np.ndarray,
    ) -> None:
        """Each head runs only on the frames whose function takes its argument."""
        users = dict(zip(HEADS, map(np.flatnonzero, USES_HEAD[actions["function"]].T), strict=True))
        actions["repeat"] = np.clip(actions["repeat"], 1, MAX_REPEAT)
        actions["delay"] = np.clip(actions["delay"], self.config.min_delay, MAX_DELAY)
        for head, least in ((self.delay, 1), (self.queued, 0), (self.repeat, 1)):
            frames = users[head.name]
            choices, running = head(
                running, frames, chooser, actions[head.name][frames].astype(np.int64) - least
            )
            actions[head.name][frames] = choices + least
        for pointer, frames in ((self.selected, users["selected"]), (self.target, users["target"])):
            if len(frames):
                candidates = Candidates.find(
                    features, frames, actions, pointer is self.target, not chooser.is_sampling
                )
                vectors, rows = (
                    self.units.look_up(features, units, candidates.entities),
                    indices(frames, running),
                )
                summary = pointer(running.index_select(0, rows), vectors, candidates, chooser, actions)
                running = running if summary is None else torch.index_add(running, 0, rows, summary)
        for group in maps:
            if len(frames := np.intersect1d(users["location"], group.frames, assume_unique=True)):
                self.location(
                    gather(running, indices(frames, running)), group, features, frames, chooser, actions
                )
