"""A study's units of work: what each depends on, and where its product is kept."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alphastar.training.games.players import Player
from alphastar.training.run.config import RunConfig


@dataclass(frozen=True)
class Work:
    """All that a worker needs. Any file that it reads is a member of one of the players."""

    function: Callable[..., dict[str, Any]]
    """Takes the task's folder, and `players` by keyword. Returns its figures."""
    players: Mapping[str, Sequence[Player]]


@dataclass(frozen=True, eq=False)
class Task:
    title: str
    place: Path
    """Within the study's folder."""
    basis: Mapping[str, Any]
    """With the products of `needs`, all that decides its own."""
    needs: tuple["Task", ...]
    prepare: Callable[..., Work]
    """Takes the folder of each of `needs`."""
    run: RunConfig | None = None
    """Given for a variant's run, which keeps a plain name and may never change. Any other task's folder is
    named after all that it depends on, so a change makes it anew."""


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def digest_of_files(paths: Iterable[Path]) -> str:
    return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in paths])


def files_of(players: Iterable[Player]) -> list[Path]:
    return [member for player in players for member in player.members if isinstance(member, Path)]


def python_files(values: Iterable[Any]) -> list[Path]:
    """The users' own code that names such as `py:FILE.py:CLASS` point to."""
    found = (re.fullmatch(r"(?:py:)?(.+\.py):[\w.]+", value) for value in values if isinstance(value, str))
    return [path for one in found if one and (path := Path(one[1]).expanduser()).is_file()]
