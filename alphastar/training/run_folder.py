"""Where a run keeps things, and what it says of itself."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import filelock
import numpy as np
import pydantic

from alphastar.errors import UsageError, suggest
from alphastar.game.statistic import Statistic
from alphastar.model import card
from alphastar.settings import Settings
from alphastar.training.config import RunConfig, flatten
from league.files import atomic_path
from league.payoff import Payoff
from league.store import ResultStore

if TYPE_CHECKING:
    from league.nash import Mixture

VERSION = 1
IMITATION, MAIN, NASH = "imitation", "main", "nash"

_FREE_TO_CHANGE = (
    "engine",
    "game.maps",
    "game.minutes",
    "sc2.",
    "computer.",
    "workers.",
    "evaluation.",
    "league.",
    "rl.",
)


class Manifest(Settings):
    version: int = VERSION
    config: RunConfig
    context: dict[str, str]
    """The engine and the rules that it last played under. Its tables are of these alone."""
    goals: tuple[Statistic, ...]
    """The true z that the run follows, before projection."""


@dataclass(frozen=True)
class RunFolder:
    root: Path

    @property
    def manifest_path(self) -> Path:
        return self.root / "run.json"

    @property
    def store_path(self) -> Path:
        return self.root / "league.sqlite"

    @property
    def dataset(self) -> Path:
        return self.root / "dataset"

    def replays(self, stage: str) -> Path:
        return self.root / "replays" / stage

    def agent(self, name: str) -> Path:
        return self.root / "agents" / f"{name}{card.SUFFIX}"

    def checkpoint(self, name: str) -> Path:
        return self.root / "checkpoints" / f"{name}.safetensors"

    def agent_names(self) -> list[str]:
        return sorted(path.stem for path in self.agent("").parent.glob(f"[!.]*{card.SUFFIX}"))

    def existing_agent(self, name: str) -> Path:
        names = self.agent_names()
        if name not in names:
            hint = suggest(name, [*names, NASH]) if names else " It has no agents yet: train it first."
            raise UsageError(f"The run {self.root} has no player {name!r}.{hint}")
        return self.agent(name)

    def manifest(self) -> Manifest:
        if not self.manifest_path.is_file():
            raise UsageError(
                f"{self.root} is not a run: it has no run.json. Give the --out folder of a training."
            )
        try:
            fields = json.loads(self.manifest_path.read_bytes())
            if fields["version"] > VERSION:
                raise UsageError(f"{self.root} was written by a newer alphastar. Upgrade to read it.")
            return Manifest.model_validate(fields)
        except (
            json.JSONDecodeError,
            UnicodeDecodeError,
            KeyError,
            TypeError,
            pydantic.ValidationError,
        ) as error:
            raise UsageError(f"{self.manifest_path} is damaged, or is not one of ours.") from error

    def payoff(self) -> Payoff:
        """Of the frozen players. A learner's record pools all its past selves, so it has no row."""
        manifest = self.manifest()
        if MAIN not in self.agent_names():
            raise UsageError(f"The run {self.root} has no league yet. Run `alphastar train` on it.")
        with ResultStore.open(self.store_path, manifest.context) as store:
            return store.payoff(sorted(member.name for member in store.members() if member.frozen))

    def mixture(self) -> "Mixture":
        from league.nash import nash_mixture  # SciPy's solvers are slow to import.

        payoff = self.payoff()
        if len(payoff.players) < 2 or np.isnan(payoff.win_rate).any():
            raise UsageError(
                f"The payoff table of {self.root} is not complete. Run `alphastar train` on it to the end."
            )
        return nash_mixture(payoff.players, payoff.win_rate)

    @contextmanager
    def claim(self, manifest: Manifest) -> Iterator[None]:
        """Start or resume a run here, and keep any other process from doing so meanwhile."""
        is_used = self.root.exists() and (not self.root.is_dir() or any(self.root.glob("[!.]*")))
        if is_used and not self.manifest_path.is_file():
            raise UsageError(f"{self.root} holds something that is not a run. Choose a new or empty folder.")
        self.root.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.root / ".lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout as error:
            raise UsageError(
                f"Another process is training in {self.root}. Wait for it, or stop it."
            ) from error
        try:
            if self.manifest_path.is_file():
                self._check_resumable(manifest)
            with atomic_path(self.manifest_path) as temporary:
                temporary.write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
            yield
        finally:
            lock.release()

    def _check_resumable(self, wanted: Manifest) -> None:
        saved, way_out = self.manifest(), "or choose another --out folder."
        before, now = (flatten(manifest.config.model_dump(mode="json")) for manifest in (saved, wanted))
        for key, value in before.items():
            if value != now[key] and not key.startswith(_FREE_TO_CHANGE):
                raise UsageError(
                    f"{self.root} was started with {key} = {value}, not {now[key]}. Set it back, {way_out}"
                )
        if saved.goals != wanted.goals:
            raise UsageError(
                f"{self.root} was started on other build orders. Give the same --replays, {way_out}"
            )
