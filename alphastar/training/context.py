"""What every stage of a run works with."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from alphastar.training.games.fixtures import Conditions
from alphastar.training.run.config import RunConfig
from alphastar.training.run.logbook import Logbook
from alphastar.training.run.progress import Reporter
from alphastar.training.run.run_folder import RunFolder
from alphastar.training.workers.crew import Crew
from league.store import ResultStore


@dataclass(frozen=True)
class Context:
    config: RunConfig
    folder: RunFolder
    conditions: Conditions
    crew: Crew
    reporter: Reporter
    store: ResultStore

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

    def logbook(self, subject: str, frames: int) -> Logbook:
        return Logbook(subject, frames, self.folder.root / "tensorboard", self.store)
