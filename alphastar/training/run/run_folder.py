"""Where a run keeps things, and what it says of itself."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pydantic

from alphastar.errors import UsageError, check_version, suggest
from alphastar.folder_lock import locked
from alphastar.game.statistic import Statistic
from alphastar.model import card
from alphastar.settings import Settings
from alphastar.text_files import read_text
from alphastar.training.run.config import RunConfig
from alphastar.training.run.config_files import flatten
from alphastar.training.run.roster import IMITATION, MAIN, NASH, roster
from alphastar.validation import explain
from league.files import atomic_path
from league.members import Member, champion_of
from league.payoff import Payoff
from league.settings import Scheme
from league.store import ResultStore

if TYPE_CHECKING:
    from league.nash import Mixture

VERSION = 2

_MANIFEST_LIMIT_MIB = 256
_AGENT_NAME = re.compile(r"[\w-]+")

_FREE_TO_CHANGE = (
    "engine",
    "checkpoint_s",
    "game.maps",
    "game.minutes",
    "sc2.",
    "computer.",
    "workers.",
    "evaluation.",
    "league.",
    "rl.",
)
_FREE_UNTIL_IMITATED = ("imitation.", "teachers.games", "datasets")
_FIXED = ("league.rules.scheme",)


class _Versioned(pydantic.BaseModel):
    version: int


class Manifest(Settings):
    version: int = VERSION
    config: RunConfig
    context: dict[str, str]
    """The engine, rules, maps and time limit that it last played under. Its tables are of these alone."""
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
        """Copies that a file manager leaves, such as `main (1).agent`, are no players."""
        stems = (path.stem for path in self.agent("").parent.glob(f"*{card.SUFFIX}"))
        return sorted(filter(_AGENT_NAME.fullmatch, stems))

    def existing_agent(self, name: str) -> Path:
        names = self.agent_names()
        if name not in names:
            hint = suggest(name, [*names, NASH]) if names else " It has no agents yet: train it first."
            raise UsageError(f"The run {self.root} has no player {name!r}.{hint}")
        return self.agent(name)

    def manifest(self) -> Manifest:
        if not self.manifest_path.is_file():
            nearby = (*self.root.parent.glob("*/run.json"), *self.root.glob("*/run.json"))
            raise UsageError(
                f"{self.root} is not a run: it has no run.json. Give the --out folder of a training."
                + suggest(str(self.root), sorted({str(path.parent) for path in nearby}))
            )
        text = read_text(self.manifest_path, _MANIFEST_LIMIT_MIB)
        try:
            check_version(self.root, "a run", _Versioned.model_validate_json(text).version, VERSION)
            return Manifest.model_validate_json(text)
        except pydantic.ValidationError as error:
            raise UsageError(
                f"{self.manifest_path} is damaged, or other code wrote it: {explain(error, Manifest)}"
            ) from error

    @contextmanager
    def reading(self) -> Iterator[ResultStore]:
        """Its store, which may be read while the run trains."""
        manifest = self.manifest()
        if MAIN not in self.agent_names():
            raise UsageError(f"The run {self.root} has no league yet. Run `alphastar train` on it.")
        with ResultStore.open(self.store_path, manifest.context) as store:
            yield store

    def members(self) -> list[Member]:
        with self.reading() as store:
            return store.members()

    def payoff(self) -> Payoff:
        """Of the frozen players. A learner's record pools all its past selves, so it has no row."""
        with self.reading() as store:
            return store.payoff(sorted(member.name for member in store.members() if member.frozen))

    def players_of(self, race: str) -> set[str]:
        names = {member.name for member in self.members() if member.frozen and member.race == race}
        if not names:
            raise UsageError(
                f"The run {self.root} has no {race} player.{suggest(race, self.manifest().config.races)}"
            )
        return names

    def mixture(self, race: str | None = None, size: int | None = None) -> "Mixture":
        """Of one race's players against all, or else of all; cut to a team of `size` if that is given."""
        from league.nash import known_mixture  # SciPy's solvers are slow to import.
        from league.team import pick_team

        payoff = self.payoff()
        mixture = known_mixture(payoff.players, payoff.win_rate, self.players_of(race) if race else None)
        return mixture if size is None else pick_team(payoff.players, payoff.win_rate, mixture, size)

    def champion(self) -> str:
        if self.manifest().config.league.rules.scheme is not Scheme.CHAMPION:
            raise UsageError(
                f"Only a run under league.rules.scheme=champion has one, and {self.root} is not."
            )
        members = self.members()
        return champion_of(next(member for member in members if member.name == MAIN), members) or IMITATION

    def check_claim(self, manifest: Manifest) -> None:
        """Refuse now what `claim` would, and write nothing."""
        is_used = self.root.exists() and (not self.root.is_dir() or any(self.root.glob("[!.]*")))
        if self.manifest_path.is_file():
            with locked(self.root, "training"):
                self._check_resumable(manifest)
        elif is_used:
            raise UsageError(f"{self.root} holds something that is not a run. Choose a new or empty folder.")

    @contextmanager
    def claim(self, manifest: Manifest) -> Iterator[None]:
        """Start or resume a run here, and keep any other process from doing so meanwhile."""
        self.root.mkdir(parents=True, exist_ok=True)
        with locked(self.root, "training"):
            if self.manifest_path.is_file():
                self._check_resumable(manifest)
            for litter in [*self.root.rglob(".partial-*"), *self.root.rglob(".*.partial")]:
                litter.unlink()
            with atomic_path(self.manifest_path) as temporary:
                temporary.write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
            yield

    def _check_resumable(self, wanted: Manifest) -> None:
        saved, way_out = self.manifest(), "or choose another --out folder."
        free = _FREE_TO_CHANGE + (() if self.agent(IMITATION).is_file() else _FREE_UNTIL_IMITATED)
        before, now = (_lasting_settings(manifest.config, free) for manifest in (saved, wanted))
        for key, value in before.items():
            if value != now.get(key, value):
                raise UsageError(
                    f"{self.root} was started with {key} = {value}, not {now[key]}. Set it back, {way_out}"
                )
        if saved.goals != wanted.goals:
            raise UsageError(
                f"{self.root} was started on other build orders. Give the same --replays, {way_out}"
            )


def _lasting_settings(config: RunConfig, free: tuple[str, ...]) -> dict[str, object]:
    """Learners may come and go, but one that stays cannot become another."""
    flat = flatten(config.model_dump(mode="json"))
    lasting = {key: value for key, value in flat.items() if key in _FIXED or not key.startswith(free)}
    lasting["the races"] = list(config.races)
    for one in roster(config):
        for key, value in (("role", one.role), ("race", one.race), ("fork_from", one.origin)):
            lasting[f"league.learners.{one.name}.{key}"] = value
    return lasting
