"""A run's settings."""

from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from alphastar.bots.styles import STYLES
from alphastar.errors import suggest
from alphastar.game.engine import Computer
from alphastar.game.rules import LOOPS_PER_SECOND
from alphastar.learning.config import ImitationConfig, ReinforcementConfig, Share
from alphastar.model.config import ModelConfig
from alphastar.sc2.computer import check_computer
from alphastar.settings import Settings
from alphastar.training.run.motivation import Motivation, MutationConfig
from league.evaluation import EvaluationSettings
from league.members import Role
from league.settings import LeagueSettings

RANDOM = "random"


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Race = Annotated[Literal["Protoss", "Terran", "Zerg"], BeforeValidator(lambda name: str(name).title())]
Names = Annotated[tuple[str, ...], BeforeValidator(_one_or_more)]


class GameConfig(Settings):
    race: Race = "Protoss"
    """Of `main` and `imitation`."""
    maps: Names = Field(("small",), min_length=1)
    """Of the built-in engine."""
    minutes: float = Field(12, ge=0.1, le=120)
    """A game that lasts this long is a draw."""

    @property
    def time_limit_loops(self) -> int:
        return round(self.minutes * 60 * LOOPS_PER_SECOND)


class WorkersConfig(Settings):
    count: NonNegativeInt = 0
    """Workers that play games. 0 for one on each core that the learners' workers leave."""
    ray: bool = True
    """Ray actors, or else threads of one process."""
    address: str = ""
    """Of a Ray cluster's head node, as `--ray` gives it."""
    learners: NonNegativeInt = 0
    """Further workers, set aside for learning. With none, those that play also learn."""
    learner_cores: PositiveInt = 1
    learner_gpus: Share = 0
    """For each worker that is set aside."""
    gpus: Share = 0
    """For each worker that plays. If neither kind is given any, all use the GPU of their machine."""
    span: PositiveInt = 1
    """The workers that share each batch of one learner."""
    learners_each: NonNegativeInt = 0
    """How many learners' games one worker plays. 0 for all. Fewer make larger batches."""
    refresh_s: NonNegativeFloat = 0
    """A worker that plays gets the learners' new weights no more often than this."""

    def players_on(self, cores: int) -> int:
        return self.count or max(cores - self.learners * self.learner_cores, 1)


class TeachersConfig(Settings):
    games: int = Field(600, ge=2)
    maps: Names = ()
    """If not the run's own."""
    straying_share: Share = 0.5
    """The share of sides that make mistakes, so that the data shows recovery."""
    stray_rate: Share = 0.04
    """The share of such a side's decisions that are random."""
    spliced_share: Share = 0
    """Of the sides with a human's z, those that play a new one, spliced from two."""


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
    specialist: PositiveInt = 48


class LearnerCounts(Settings):
    """For each race."""

    main: PositiveInt = 1
    main_exploiter: NonNegativeInt = 1
    league_exploiter: NonNegativeInt = 1


class LearnerConfig(Motivation):
    """One learner by name: a further one, or one of the population with something changed."""

    role: Role | None = None
    race: Race | None = None
    games: PositiveInt | None = None
    fork_from: str = ""
    """A snapshot, which it waits for if need be; or a learner, for that one's latest."""
    rl: dict[str, Any] = Field(default_factory=dict)
    """Settings of its own."""

    @pydantic.field_validator("rl")
    @classmethod
    def _are_its_own(cls, given: dict[str, Any]) -> dict[str, Any]:
        allowed = [
            key for key in ReinforcementConfig.model_fields if key not in ("temperature", "unroll_length")
        ]
        for key in given.keys() - allowed:
            raise ValueError(f"a learner cannot have its own {key!r}.{suggest(key, allowed)}")
        return ReinforcementConfig(**given).model_dump(exclude_unset=True)

    @pydantic.model_serializer(mode="wrap")
    def _only_what_was_given(self, dump: pydantic.SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A specialist has defaults of its own, which ours must not replace in a stored config."""
        return {key: value for key, value in dump(self).items() if key in self.model_fields_set}


class LeagueConfig(Settings):
    frames: PositiveInt = 1_000_000
    """The league ends when so many have been learnt from."""
    frames_of: Literal["main", "all"] = "main"
    """By the run's main agent, or by all the learners together, as equal compute calls for."""
    races: Annotated[tuple[Race, ...], BeforeValidator(_one_or_more)] = ()
    """Besides the run's own."""
    population: LearnerCounts = LearnerCounts()
    specialists: Names = ()
    """Teachers' styles. For each, every race has a further main agent that always opens in that way."""
    games: LearnerGames = LearnerGames()
    games_per_draw: PositiveInt = 24
    """Games played against each opponent drawn. Fewer opponents at a time make larger batches."""
    sparring_share: Share = 0
    """Of a main agent's games, those against the teachers, whose z is drawn by how well it does."""
    exploiters_try_z: bool = True
    """Exploiters, and learners with a rival, try every z and come to play the one that wins most."""
    rules: LeagueSettings = LeagueSettings(snapshot_steps=150_000, forced_snapshot_steps=300_000)
    mutation: MutationConfig = MutationConfig()
    learners: dict[str, LearnerConfig] = Field(default_factory=dict)

    @pydantic.field_validator("specialists")
    @classmethod
    def _are_styles(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in set(names) - STYLES.keys():
            raise ValueError(f"there is no style {name!r}.{suggest(name, STYLES)}")
        return names


class EvaluationConfig(EvaluationSettings):
    share: float = Field(0.1, ge=0, le=0.9)
    """Of the workers' time during the league, at most. The games that are left are played after it."""
    series_games: PositiveInt = 200
    """Of the imitation agent against its teachers, and of the main agent against the imitation agent."""
    saved_replays: NonNegativeInt = 6


class RunConfig(Settings):
    seed: NonNegativeInt = 0
    engine: Literal["sim", "sc2"] = "sim"
    start_from: Names = ()
    """In place of the first two stages: a player for each race that is to skip them, or `random`."""
    datasets: Names = ()
    """Folders that `replays decode` wrote, to imitate beside the teachers' games."""
    checkpoint_s: PositiveFloat = 60
    """A crash loses at most about this much of each learner's training."""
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

    @property
    def races(self) -> tuple[str, ...]:
        """The run's own comes first."""
        named = (learner.race for learner in self.league.learners.values() if learner.race)
        return self.game.race, *sorted({*self.league.races, *named} - {self.game.race})

    @property
    def starts_at_random(self) -> bool:
        return self.start_from == (RANDOM,)

    @pydantic.model_validator(mode="after")
    def _computer_can_play(self) -> Self:
        for difficulty in self.computer.difficulties:
            check_computer(Computer(difficulty, self.computer.build))
        if self.computer.difficulties and self.engine != "sc2":
            raise ValueError("computer.difficulties needs engine sc2, where Blizzard's AI plays")
        return self
