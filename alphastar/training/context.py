"""What every stage of a run works with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch.utils.tensorboard import SummaryWriter

from alphastar.training.config import RunConfig
from alphastar.training.crew import Crew
from alphastar.training.fixtures import Conditions
from alphastar.training.progress import Reporter
from alphastar.training.run_folder import RunFolder


@dataclass(frozen=True)
class Context:
    config: RunConfig
    folder: RunFolder
    conditions: Conditions
    crew: Crew
    reporter: Reporter
    board: SummaryWriter

    @property
    def setting(self) -> dict[str, Any]:
        """The fields of an agent's card that say where it was trained."""
        conditions = self.conditions
        return conditions.venue.context | {
            "maps": conditions.maps,
            "time_limit_loops": conditions.time_limit_loops,
        }

    def rng(self, purpose: str, *position: int) -> np.random.Generator:
        """A stream of its own for each purpose, and for each point from which the run may resume."""
        return np.random.default_rng([self.config.seed, *purpose.encode(), *position])

    def log(self, group: str, metrics: Mapping[str, float], frames: int) -> None:
        for name, value in metrics.items():
            self.board.add_scalar(f"{group}/{name}", value, frames)
