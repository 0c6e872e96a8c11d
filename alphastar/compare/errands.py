"""Doing one task on a worker: in the study's folder, or on a node that shares no disk with it."""

import shutil
import tempfile
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

import alphastar
import league
from alphastar.compare.folder import Record
from alphastar.compare.meter import metered, seconds_in
from alphastar.compare.tasks import Work, digest_of_files, files_of
from alphastar.errors import UsageError
from alphastar.training.games.players import Player
from alphastar.training.workers.courier import Parcel, parcelled
from league.errors import LeagueError


@dataclass(frozen=True)
class Errand:
    work: Work
    place: Path
    agents: Mapping[Path, bytes] | None = None
    """For a node: the files of the players."""
    so_far: Parcel[None] | None = None
    """For a node: what the task's folder already holds."""

    def packed(self) -> "Errand":
        agents = {path: path.read_bytes() for path in files_of(chain(*self.work.players.values()))}
        files = {
            one.relative_to(self.place): one.read_bytes() for one in self.place.rglob("*") if one.is_file()
        }
        return replace(self, agents=agents, so_far=Parcel(None, files))


@dataclass(frozen=True)
class Outcome:
    place: Path
    failure: str = ""
    parcel: Parcel[None] | None = None

    def deliver(self) -> None:
        """A node's folder takes the place of ours whole, since a store must not meet an older one's log."""
        if self.parcel is not None:
            arrived, old = (self.place.with_name(f".{self.place.name}.{end}") for end in ("new", "old"))
            for litter in (arrived, old):
                shutil.rmtree(litter, ignore_errors=True)
            self.parcel.unpack(arrived)
            self.place.rename(old)
            arrived.rename(self.place)
            shutil.rmtree(old)


def run_errand(errand: Errand) -> Outcome:
    """A failure that the user can put right, such as divergence, leaves the other tasks to go on."""
    try:
        if errand.so_far is None:
            _work(errand.work, errand.place)
            return Outcome(errand.place)
        return Outcome(errand.place, parcel=parcelled(_work_afar, errand))
    except (UsageError, LeagueError) as error:
        return Outcome(errand.place, str(error))


def _work(work: Work, folder: Path) -> None:
    code, ledger = _code(), folder / ".cpu"
    with metered(ledger):
        figures = work.function(folder, **work.players)
    Record(identity=uuid.uuid4().hex, code=code, cpu_s=seconds_in(ledger), figures=figures).save(folder)


def _work_afar(errand: Errand, folder: Path) -> None:
    assert errand.so_far is not None and errand.agents is not None
    errand.so_far.unpack(folder)
    with tempfile.TemporaryDirectory(prefix="alphastar-") as name:
        here = {path: Path(name, f"{number}-{path.name}") for number, path in enumerate(errand.agents)}
        for path, content in errand.agents.items():
            here[path].write_bytes(content)

        def moved(player: Player) -> Player:
            members = (here[one] if isinstance(one, Path) else one for one in player.members)
            return replace(player, members=tuple(members))

        players = {role: list(map(moved, some)) for role, some in errand.work.players.items()}
        _work(Work(errand.work.function, players), folder)


@cache
def _code() -> str:
    """Of all that decides how agents learn and play, besides the engine's rules, which have their own."""
    own = Path(alphastar.__file__).parent
    folders = Path(league.__file__).parent, *(own / one for one in ("bots", "model", "learning", "training"))
    return digest_of_files(
        sorted(path for folder in folders for kind in ("*.py", "*.toml") for path in folder.rglob(kind))
    )
