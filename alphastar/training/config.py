"""A run's settings: a preset or a TOML file, with overrides."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

import pydantic
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from alphastar.errors import UsageError, suggest
from alphastar.game.engine import Computer
from alphastar.game.rules import LOOPS_PER_SECOND
from alphastar.learning.config import ImitationConfig, ReinforcementConfig, Share
from alphastar.model.config import ModelConfig
from alphastar.sc2.computer import check_computer
from alphastar.settings import Settings
from league.settings import LeagueSettings

PRESETS = Path(__file__).parents[1] / "configs"


class GameConfig(Settings):
    race: Literal["Protoss"] = "Protoss"
    maps: tuple[str, ...] = Field(("small",), min_length=1)
    """Of the built-in engine."""
    minutes: float = Field(12, ge=0.1, le=120)
    """A game that lasts this long is a draw."""

    @property
    def time_limit_loops(self) -> int:
        return round(self.minutes * 60 * LOOPS_PER_SECOND)


class WorkersConfig(Settings):
    count: NonNegativeInt = 0
    """0 for one on each core."""
    ray: bool = True
    """Ray actors, or else threads of one process."""


class TeachersConfig(Settings):
    games: int = Field(600, ge=2)
    straying_share: Share = 0.5
    """The share of sides that make mistakes, so that the data shows recovery."""
    stray_rate: Share = 0.04
    """The share of such a side's decisions that are random."""


class Sc2Config(Settings):
    maps: tuple[str, ...] = ()
    """Empty for Simple64, or else AcropolisLE or SimSmall, whichever the install has."""
    games: PositiveInt = 2
    """In play at once on each worker. A game between two agents takes two processes."""
    deadline_s: PositiveFloat = 120
    """An engine that takes longer over one call is killed."""
    games_per_launch: PositiveInt = 10


class ComputerConfig(Settings):
    difficulties: tuple[str, ...] = ()
    """If given, the main agent trains against Blizzard's AI at each in turn, in place of the league."""
    build: str = "RandomBuild"
    race: Literal["Protoss", "Terran", "Zerg", "Random"] = "Protoss"
    promotion_win_rate: Share = 0.7
    promotion_games: PositiveInt = 20


class LearnerGames(Settings):
    """Games that each learner has in play on each worker. An exploiter with none is left out."""

    main: PositiveInt = 96
    main_exploiter: NonNegativeInt = 24
    league_exploiter: NonNegativeInt = 24


class LeagueConfig(Settings):
    frames: PositiveInt = 1_000_000
    """The league ends when the main agent has learnt from so many."""
    games: LearnerGames = LearnerGames()
    games_per_draw: PositiveInt = 24
    """Games played against each opponent drawn. Fewer opponents at a time make larger batches."""
    rules: LeagueSettings = LeagueSettings(snapshot_steps=150_000, forced_snapshot_steps=300_000)


class EvaluationConfig(Settings):
    games_per_pair: PositiveInt = 30
    """For the payoff table."""
    series_games: PositiveInt = 200
    """Of the imitation agent against its teachers, and of the main agent against the imitation agent."""
    saved_replays: NonNegativeInt = 6


class RunConfig(Settings):
    seed: NonNegativeInt = 0
    engine: Literal["sim", "sc2"] = "sim"
    start_from: str = ""
    """A player to take as the imitation agent, in place of the first two stages."""
    game: GameConfig = GameConfig()
    sc2: Sc2Config = Sc2Config()
    computer: ComputerConfig = ComputerConfig()
    workers: WorkersConfig = WorkersConfig()
    teachers: TeachersConfig = TeachersConfig()
    model: ModelConfig = ModelConfig()
    imitation: ImitationConfig = ImitationConfig()
    rl: ReinforcementConfig = ReinforcementConfig()
    league: LeagueConfig = LeagueConfig()
    evaluation: EvaluationConfig = EvaluationConfig()

    @pydantic.model_validator(mode="after")
    def _computer_can_play(self) -> Self:
        for difficulty in self.computer.difficulties:
            check_computer(Computer(difficulty, self.computer.build))
        if self.computer.difficulties and self.engine != "sc2":
            raise ValueError("computer.difficulties needs engine sc2, where Blizzard's AI plays")
        return self


def flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _read(source: str) -> dict[str, Any]:
    """A file's settings, over those of the preset that its `base` key names."""
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    path = presets.get(source, Path(source))
    if not path.is_file():
        raise UsageError(f"{source!r} is neither a TOML file nor a preset.{suggest(source, presets)}")
    try:
        given = flatten(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error
    if "base" not in given:
        return given
    base = str(given.pop("base"))
    if base not in presets:
        raise UsageError(f"The base of {path} must be a preset, and {base!r} is not.{suggest(base, presets)}")
    return _read(base) | given


def _parse_override(override: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not equals:
        raise UsageError(f"--set takes key=value, such as seed=1, not {override!r}.")
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return key, text  # A bare word is a string.


def load_config(source: str, overrides: Sequence[str] = ()) -> RunConfig:
    """Overrides go over the file's settings, and those over the defaults."""
    given = _read(source) | flatten(dict(map(_parse_override, overrides)))
    flat = flatten(RunConfig().model_dump(mode="json"))
    for key in given.keys() - flat.keys():
        raise UsageError(f"There is no setting {key!r}.{suggest(key, flat)}")
    tree: dict[str, Any] = {}
    for key, value in (flat | given).items():
        *tables, name = key.split(".")
        branch = tree
        for table in tables:
            branch = branch.setdefault(table, {})
        branch[name] = value
    try:
        return RunConfig.model_validate(tree)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        shown = "" if isinstance(first["input"], dict) else f" = {first['input']!r}"
        reason = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise UsageError(f"Bad setting{f' {key}' if key else ''}{shown}: {reason}.") from error
