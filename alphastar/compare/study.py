"""What a study is, and reading one from a file and the command line."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from alphastar.errors import UsageError, suggest
from alphastar.learning.config import ReinforcementConfig
from alphastar.settings import Settings
from alphastar.text_files import read_toml
from alphastar.training.run.config import Names, RunConfig, WorkersConfig
from alphastar.training.run.config_files import flatten, load_config, parse_override
from alphastar.training.run.roster import roster
from alphastar.validation import explain
from league.settings import Scheme

STUDIES = {path.stem: path for path in sorted((Path(__file__).parent / "studies").glob("*.toml"))}
RESULT = "study:result"
"""What a best response calls the player that it is to beat."""

_MOST_SEEDS, _MOST_VARIANTS = 100, 30
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_MEASURES = "measures."
# Each run has one core, and all of it goes to learning until the frames are spent.
_FAIR = {
    "league.frames_of": "all",
    "evaluation.share": 0,
    **{f"workers.{key}": field.default for key, field in WorkersConfig.model_fields.items()},
    "workers.count": 1,
    "workers.ray": False,
}
_SAME_FOR_ALL = ("league.frames", "engine", "game.race")
# What `scale` multiplies. With less imitation or fewer games to choose by, the variants would all be noise.
_LEAST_BUDGETS = {
    "rl.critic_warm_up_frames": 0,
    "league.frames": 1,
    "league.rules.snapshot_steps": 1,
    "league.rules.forced_snapshot_steps": 1,
}
_LEAST_MEASURES = {"games": 2, "response_frames": 1}


class Ships(StrEnum):
    """Which player is a variant's result."""

    NASH = "nash"
    LATEST = "latest"
    CHAMPION = "champion"
    IMITATION = "imitation"


_USUALLY_SHIPS = {Scheme.SELF_PLAY: Ships.LATEST, Scheme.CHAMPION: Ships.CHAMPION}


class Measures(Settings):
    games: int = Field(200, ge=2, le=100_000)
    """Fresh ones, behind each figure of each seed."""
    choosing_games: int = Field(10, ge=2, le=10_000)
    """For each pair, in the games that choose mixtures and hardest past selves, and are not scored."""
    players: int = Field(6, ge=1, le=100)
    """From each run, for relative population performance."""
    snapshots: PositiveInt = 4
    """Of each main agent, for forgetting."""
    opponents: Names = ()
    """In place of the benchmark bots."""
    response_frames: NonNegativeInt | None = None
    """After its critic's warm-up. By default a quarter of `league.frames`; with 0, none is trained."""
    response_rl: dict[str, Any] = Field(default_factory=dict)
    """The best response's own values for settings of `rl`."""


def _count_or_list(seeds: Any) -> Any:
    return range(min(seeds, _MOST_SEEDS + 1)) if isinstance(seeds, int) else seeds


class _StudyFile(Settings):
    base: str
    seeds: Annotated[tuple[NonNegativeInt, ...], BeforeValidator(_count_or_list)] = (0, 1, 2)
    reference: str = ""
    ships: Ships | None = None
    set: dict[str, Any] = Field(default_factory=dict)
    measures: Measures = Measures()
    variants: dict[str, dict[str, Any]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Variant:
    config: RunConfig
    ships: Ships

    @property
    def is_trained(self) -> bool:
        return self.ships is not Ships.IMITATION


@dataclass(frozen=True)
class Study:
    base: RunConfig
    variants: dict[str, Variant]
    seeds: tuple[int, ...]
    reference: str
    measures: Measures
    response: RunConfig | None
    """Of every best response, whatever variant it is to beat."""

    def changes(self, name: str) -> dict[str, Any]:
        """The settings in which a variant differs from the base."""
        base = settings_of(self.base)
        own = settings_of(self.variants[name].config)
        return {key: value for key, value in own.items() if base.get(key) != value}


def settings_of(config: RunConfig) -> dict[str, Any]:
    return flatten(config.model_dump(mode="json"))


def load_study(
    source: str | None = None,
    *,
    base: str | None = None,
    variants: Sequence[str] = (),
    overrides: Sequence[str] = (),
    seeds: int | None = None,
    reference: str | None = None,
    only: Sequence[str] = (),
    scale: float = 1.0,
) -> Study:
    """`source` is a shipped study's name or a TOML file. The rest go over it, as the command's options do."""
    if not 0 < scale <= 1000:
        raise UsageError(f"--scale must be over 0 and at most 1000, not {scale}.")
    flags = {"base": base, "seeds": seeds, "reference": reference}
    file = _validated(_read(source) | {key: value for key, value in flags.items() if value is not None})
    file = _with_options(file, variants, overrides)
    for name in (*only, *filter(None, [file.reference])):
        if name not in file.variants:
            raise UsageError(f"The study has no variant {name!r}.{suggest(name, file.variants)}")
    names = [name for name in file.variants if name in only or not only]
    _check_sizes(names, file.seeds)
    if reference and reference not in names:
        raise UsageError(f"--only leaves out the reference. Add --only {reference}.")
    config = _config(file.base, file.set, scale)
    measures = file.measures.model_copy(update=_scaled(vars(file.measures), _LEAST_MEASURES, scale))
    study = Study(
        config,
        {name: _variant(name, file, scale) for name in names},
        file.seeds,
        file.reference if file.reference in names else names[0],
        measures,
        _response_config(config, measures),
    )
    _check_fairness(study)
    return study


def _read(source: str | None) -> dict[str, Any]:
    if source is None:
        return {}
    path = STUDIES.get(source, Path(source))
    if not path.is_file():
        raise UsageError(
            f"{source!r} is neither a TOML file nor a study.{suggest(source, STUDIES)} "
            "To vary a preset, give it as --base."
        )
    fields = read_toml(path)
    if str(fields.get("base")).lower().endswith(".toml"):
        fields["base"] = str(path.parent / fields["base"])
    return fields


def _validated(fields: dict[str, Any]) -> _StudyFile:
    if "base" not in fields:
        raise UsageError(
            f"Name a study ({', '.join(STUDIES)}, or a TOML file with a `base`), or give --base and "
            "two or more of --variant."
        )
    try:
        return _StudyFile.model_validate(fields)
    except pydantic.ValidationError as error:
        raise UsageError(f"Bad study: {explain(error, _StudyFile)}") from error


def _with_options(file: _StudyFile, variants: Sequence[str], overrides: Sequence[str]) -> _StudyFile:
    fields = dict(vars(file)) | {"set": flatten(file.set), "measures": file.measures.model_dump()}
    fields["variants"] = {name: flatten(changes) for name, changes in file.variants.items()}
    for key, value in flatten(dict(map(parse_override, overrides))).items():
        name, _, inner = key.removeprefix(_MEASURES).partition(".")
        if not key.startswith(_MEASURES):
            fields["set"][key] = value
        elif name == "response_rl" and inner:
            fields["measures"][name][inner] = value
        else:
            fields["measures"][key.removeprefix(_MEASURES)] = value
    for option in variants:
        name, colon, change = option.partition(":")
        if colon and "=" not in change:
            raise UsageError(f"--variant takes NAME or NAME:KEY=VALUE, not {option!r}.")
        changes = fields["variants"].setdefault(name.strip(), {})
        changes |= flatten(dict([parse_override(change)])) if colon else {}
    return _validated(fields)


def _scaled(values: dict[str, Any], least: dict[str, int], scale: float) -> dict[str, int]:
    return {key: max(round(values[key] * scale), least[key]) for key in least if values[key] and scale != 1}


def _config(base: str, changes: dict[str, Any], scale: float) -> RunConfig:
    for key, value in changes.items():
        if key == "seed":
            raise UsageError("A study gives each run its seed. Use `seeds`, or --seeds.")
        if value != _FAIR.get(key, value):
            raise UsageError(f"Every run of a study has {key} = {json.dumps(_FAIR[key])}. Leave it out.")
    changes = changes | _FAIR | {"seed": 0}
    budgets = _scaled(settings_of(load_config(base, changes)), _LEAST_BUDGETS, scale)
    config = load_config(base, changes | budgets)
    roster(config)
    return config


def _variant(name: str, file: _StudyFile, scale: float) -> Variant:
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} cannot name a variant. Use up to 40 small letters, digits, - and _. On the command "
            "line, a change follows a colon, as in --variant no_upgo:rl.upgo_weight=0."
        )
    changes = dict(file.variants[name])
    ships = changes.pop("ships", file.ships)
    try:
        config = _config(file.base, file.set | changes, scale)
        scheme = config.league.rules.scheme
        if ships is not None and ships not in tuple(Ships):
            raise UsageError(f"It cannot ship {ships!r}.{suggest(str(ships), [one.value for one in Ships])}")
        if ships == Ships.CHAMPION and scheme is not Scheme.CHAMPION:
            raise UsageError("It has no champion to ship. Set league.rules.scheme=champion.")
    except UsageError as error:
        raise UsageError(f"In the variant {name}: {error}") from error
    return Variant(config, Ships(ships or _USUALLY_SHIPS.get(scheme, Ships.NASH)))


def _response_config(base: RunConfig, measures: Measures) -> RunConfig | None:
    """One learner that plays nobody but the result. Having a rival, it is paid for winning alone."""
    if measures.response_frames == 0:
        return None
    rl = base.rl.model_dump() | measures.response_rl
    try:
        warm_up = ReinforcementConfig.model_validate(rl).critic_warm_up_frames
    except pydantic.ValidationError as error:
        raise UsageError(f"In measures.response_rl: {explain(error, ReinforcementConfig)}") from error
    frames = warm_up + (measures.response_frames or -(-base.league.frames // 4))
    league = dict(base.league) | {
        "frames": frames,
        "races": (),
        "population": {"main": 1},
        # A mixture draws one member for each booking. Long ones would hide the others from each batch.
        "games_per_draw": 4,
        "rules": {
            "scheme": Scheme.SELF_PLAY,
            "rival_share": 1,
            "snapshot_steps": frames,
            "forced_snapshot_steps": frames,
        },
        "learners": {"main": {"rival": RESULT}},
    }
    return RunConfig.model_validate(dict(base) | {"rl": rl, "league": league, "computer": {}})


def _check_sizes(names: Sequence[str], seeds: Sequence[int]) -> None:
    if not 2 <= len(names) <= _MOST_VARIANTS:
        raise UsageError(
            f"A study compares 2 to {_MOST_VARIANTS} variants, and this has {len(names)}. "
            "One with no changes, such as --variant plain, is the base itself."
        )
    if not 1 <= len(set(seeds)) == len(seeds) <= _MOST_SEEDS:
        raise UsageError(f"A study needs 1 to {_MOST_SEEDS} seeds, all different.")


def _check_fairness(study: Study) -> None:
    for name, variant in study.variants.items():
        for key in study.changes(name).keys() & _SAME_FOR_ALL:
            raise UsageError(f"All variants must have the same {key}, and {name} changes it. Use [set].")
        warm_up, frames = variant.config.rl.critic_warm_up_frames, variant.config.league.frames
        if variant.is_trained and warm_up >= frames:
            raise UsageError(
                f"{name} would spend all its {frames:,} frames on warming up its critic. Raise "
                "league.frames, or lower rl.critic_warm_up_frames."
            )
    for first, second in combinations(study.variants, 2):
        if study.variants[first] == study.variants[second]:
            raise UsageError(f"The variants {first} and {second} are the same. Change one, or leave it out.")
