"""Reading a run's settings: a preset or a TOML file, with overrides."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pydantic

from alphastar.errors import UsageError, suggest
from alphastar.training.config import LearnerConfig, RunConfig

PRESETS = Path(__file__).parents[1] / "configs"

_LEARNERS = "league.learners."


def flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys. A learner's table counts even if it is empty."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        is_table = isinstance(value, dict) and (value or not (prefix + key).startswith(_LEARNERS))
        flat |= flatten(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error


def _read(source: str) -> dict[str, Any]:
    """A file's settings, over those of the preset that its `base` key names."""
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    path = presets.get(source, Path(source))
    if not path.is_file():
        raise UsageError(f"{source!r} is neither a TOML file nor a preset.{suggest(source, presets)}")
    given = flatten(read_toml(path))
    if "base" not in given:
        return given
    base = str(given.pop("base"))
    if base not in presets:
        raise UsageError(f"The base of {path} must be a preset, and {base!r} is not.{suggest(base, presets)}")
    return _read(base) | given


def parse_override(override: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not equals:
        raise UsageError(f"--set takes key=value, such as seed=1, not {override!r}.")
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return key, text  # A bare word is a string.


def load_config(source: str, overrides: Sequence[str] = ()) -> RunConfig:
    """Overrides go over the file's settings, and those over the defaults."""
    given = _read(source) | flatten(dict(map(parse_override, overrides)))
    flat = flatten(RunConfig().model_dump(mode="json"))
    for key in given.keys() - flat.keys():
        if not key.startswith(_LEARNERS):
            raise UsageError(f"There is no setting {key!r}.{suggest(key, flat)}")
    tree: dict[str, Any] = {}
    for key, value in (flat | given).items():
        *tables, name = key.split(".")
        branch = tree
        for table in tables:
            if not isinstance(branch.get(table), dict):
                branch[table] = {}
            branch = branch[table]
        branch[name] = value
    try:
        return RunConfig.model_validate(tree)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        shown = "" if isinstance(first["input"], dict) else f" = {first['input']!r}"
        reason = first["msg"].removeprefix("Value error, ").rstrip(".")
        if first["type"] == "extra_forbidden":
            hint = suggest(str(first["loc"][-1]), LearnerConfig.model_fields)
            raise UsageError(f"There is no setting {key!r}.{hint}") from error
        ending = "" if reason.endswith("?") else "."
        raise UsageError(f"Bad setting{f' {key}' if key else ''}{shown}: {reason}{ending}") from error
