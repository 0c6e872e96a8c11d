"""Reading a run."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from alphastar.errors import UsageError, suggest
from alphastar.training.games.players import Player, run_player
from alphastar.training.run.config import RunConfig
from alphastar.training.run.roster import IMITATION, LEAGUE
from alphastar.training.run.run_folder import RunFolder
from league.members import Member
from league.payoff import Payoff
from league.results import GameResult
from league.store import ResultStore

if TYPE_CHECKING:
    from league.nash import Mixture
    from league.standings import Standings


class Run:
    """A run's folder, as it is at each call, so also while it trains. Reading one runs no code of its."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._folder = RunFolder(self.path)
        self._folder.manifest()  # Refuses what is not a run.

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @property
    def config(self) -> RunConfig:
        return self._folder.manifest().config

    @property
    def context(self) -> dict[str, str]:
        """The engine, rules, maps and time limit that its tables are of."""
        return self._folder.manifest().context

    def player(self, name: str) -> Player:
        """Such as `main`, `main-002`, `imitation` or `nash`."""
        return run_player(f"{self.path}:{name}", self._folder, name)

    def members(self) -> list[Member]:
        """Its learners and snapshots, each with its role and lineage."""
        return self._folder.members()

    def payoff(self) -> Payoff:
        return self._folder.payoff()

    def nash(self, race: str | None = None, top: int | None = None) -> "Mixture":
        """Of all its players, or of one race's against all; cut to `top` of them if that is given."""
        return self._folder.mixture(race and race.title(), top)

    def standings(self) -> "Standings":
        """Elo ratings, Nash averages, cycles and forgetting."""
        from league.standings import Standings  # SciPy's solvers are slow to import.

        return Standings.of(self.payoff(), IMITATION, self.members())

    def results(self) -> list[GameResult]:
        """Every game, of training and of evaluation."""
        with self._store() as store:
            return store.results()

    def curve(self, subject: str, figure: str) -> list[tuple[int, float]]:
        """(frames, value), for a learner, an imitation agent or `league`."""
        subjects = [*self._folder.agent_names(), LEAGUE]
        with self._store() as store:
            entries = store.measurements(subject)
        if not entries and subject not in subjects:
            raise UsageError(f"{self.path} has no curves of {subject!r}.{suggest(subject, subjects)}")
        figures = sorted({name for entry in entries for name in entry.values})
        if entries and figure not in figures:
            raise UsageError(f"{subject} has no figure {figure!r}.{suggest(figure, figures)}")
        return [(entry.steps, entry.values[figure]) for entry in entries if figure in entry.values]

    def _store(self) -> ResultStore:
        return ResultStore.open(self._folder.store_path, self.context)
