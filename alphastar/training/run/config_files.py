"""Reading a run's settings: a preset or a TOML file, with overrides."""

import tomllib
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pydantic

from alphastar.errors import UsageError, suggest
from alphastar.text_files import read_toml
from alphastar.training.run.config import RunConfig
from alphastar.validation import explain

PRESETS = Path(__file__).parents[2] / "configs"

LIMITS = {
    "seed": 2**62,
    "workers.count": 10_000,
    "workers.learners": 10_000,
    "teachers.games": 1_000_000,
    "sc2.games": 1_000,
    "imitation.sequences": 10_000,
    "imitation.sequence_length": 10_000,
    "imitation.evaluations": 10_000,
    "rl.unrolls": 10_000,
    "rl.unroll_length": 10_000,
    "league.population.*": 1_000,
    "league.games.*": 10_000,
    "league.learners.*.games": 10_000,
    "league.learners.*.unrolls": 10_000,
    "evaluation.*games*": 1_000_000,
}
"""Counts that memory is set aside for at once, where a few zeros too many would exhaust the machine."""

_BASE = "base"
_DEEPEST_KEY = 16

Tree = dict[str, Any]


def flatten(tree: Tree, prefix: str = "") -> Tree:
    """Nested tables as dotted keys. An empty table stays, as a value."""
    flat: Tree = {}
    for key, value in tree.items():
        is_table = isinstance(value, dict) and value
        flat |= flatten(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat


def _lay_over(tree: Tree, changes: Tree, depth: int = 0) -> Tree:
    """Tables merge, and all else is replaced. A key with dots in it names a place in the tables."""
    if depth > _DEEPEST_KEY:
        raise UsageError(f"No setting lies more than {_DEEPEST_KEY} tables deep.")
    tree = dict(tree)
    for dotted, change in changes.items():
        key, dot, rest = dotted.partition(".")
        value, old = {rest: change} if dot else change, tree.get(key)
        if isinstance(value, dict):
            value = _lay_over(old if isinstance(old, dict) else {}, value, depth + 1)
        tree[key] = value
    return tree


def _read(source: str) -> Tree:
    """A file's settings, over those of the preset that its `base` key names, or else over the defaults."""
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    path = presets.get(source, Path(source))
    if not path.is_file():
        choices = [*presets, *map(str, sorted(path.parent.glob("*.toml")))]
        raise UsageError(f"{source!r} is neither a TOML file nor a preset.{suggest(source, choices)}")
    given = read_toml(path)
    if _BASE not in given:
        return _lay_over(RunConfig().model_dump(mode="json"), given)
    base = str(given.pop(_BASE))
    if base not in presets:
        raise UsageError(f"The base of {path} must be a preset, and {base!r} is not.{suggest(base, presets)}")
    return _lay_over(_read(base), given)


def parse_override(override: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not equals:
        raise UsageError(f"--set takes key=value, such as seed=1, not {override!r}.")
    if key == _BASE:
        raise UsageError("--set cannot change the base. Name that preset in place of the config.")
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return key, text  # A bare word is a string.


def _check_limits(config: RunConfig) -> None:
    for key, value in flatten(config.model_dump()).items():
        for pattern, limit in LIMITS.items():
            if isinstance(value, int) and value > limit and fnmatchcase(key, pattern):
                raise UsageError(f"Bad setting: {key} = {value:,}: the limit is {limit:,}.")


def load_config(source: str, overrides: Sequence[str] | Mapping[str, Any] = ()) -> RunConfig:
    """Overrides go over the file's settings, and those over the defaults."""
    tree = _read(source)
    for key, value in overrides.items() if isinstance(overrides, Mapping) else map(parse_override, overrides):
        tree = _lay_over(tree, {key: value})
    try:
        config = RunConfig.model_validate(tree)
    except pydantic.ValidationError as error:
        raise UsageError(f"Bad setting: {explain(error, RunConfig, [_BASE])}") from error
    _check_limits(config)
    return config
