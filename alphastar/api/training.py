"""Training. Calling again with the same folder resumes."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alphastar.api.hosting import working
from alphastar.errors import UsageError
from alphastar.training.run.config import RunConfig
from alphastar.training.run.config_files import load_config
from league.payoff import Series

if TYPE_CHECKING:
    from alphastar.training.pipeline import Summary


def train(
    config: str | PathLike[str] | RunConfig,
    out: str | PathLike[str],
    settings: Mapping[str, Any] | None = None,
    *,
    replays: str | PathLike[str] | None = None,
    quiet: bool = False,
) -> "Summary":
    """Run every stage. `config` is a preset or a TOML file, and `settings` go over it as `--set` does."""
    loaded = _load(config, settings)

    from alphastar.training.pipeline import run_training

    with working(quiet) as reporter:
        return run_training(loaded, Path(out), None if replays is None else Path(replays), reporter)


def imitate(
    config: str | PathLike[str] | RunConfig,
    out: str | PathLike[str],
    settings: Mapping[str, Any] | None = None,
    *,
    replays: str | PathLike[str] | None = None,
    quiet: bool = False,
) -> dict[str, Series]:
    """As `train`, up to the imitation agents. Returns each race's record against its teachers."""
    loaded = _load(config, settings)

    from alphastar.training.pipeline import run_imitation

    with working(quiet) as reporter:
        return run_imitation(loaded, Path(out), None if replays is None else Path(replays), reporter)


def _load(config: str | PathLike[str] | RunConfig, settings: Mapping[str, Any] | None) -> RunConfig:
    if not isinstance(config, RunConfig):
        return load_config(fspath(config), settings or {})
    if settings:
        raise UsageError("Settings go over a preset or a file, and not over a config that is already loaded.")
    return config
