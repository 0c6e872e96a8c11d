"""The learners that a run's settings call for, and what they are named."""

import re
from dataclasses import dataclass
from itertools import product

from alphastar.bots.styles import RACE_STYLES
from alphastar.errors import UsageError, suggest
from alphastar.game.masks import ALL_FUNCTIONS
from alphastar.learning.config import ReinforcementConfig
from alphastar.sim.roster import SUPPORTED
from alphastar.training.run.config import LearnerConfig, RunConfig
from alphastar.training.run.motivation import Motivation, Traits
from alphastar.training.run.specialists import specialist
from league.members import Role
from league.settings import Scheme

IMITATION, MAIN, NASH, CHAMPION = "imitation", "main", "nash", "champion"
LEAGUE, STANDINGS = "league", "standings"  # Subjects of measurements, beside the learners.

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_RESERVED = re.compile(
    rf"((protoss|terran|zerg)_)?({IMITATION}|{NASH}|top\d+)|{CHAMPION}|{LEAGUE}|{STANDINGS}"
)


@dataclass(frozen=True)
class Enrolment:
    name: str
    role: Role
    race: str
    games: int
    """In play on each worker that serves it."""
    origin: str
    rl: ReinforcementConfig
    traits: Traits
    pinned: bool = False


def of_race(config: RunConfig, race: str, name: str) -> str:
    """`main` for the run's own race, and `zerg_main` for another."""
    return name if race == config.game.race else f"{race.lower()}_{name}"


def is_outsider(rival: str) -> bool:
    """Whether a rival is a player as `match` names one, and not a member of this league."""
    return bool(re.search(r"[:./\\]", rival))


def roster(config: RunConfig) -> list[Enrolment]:
    """The run's own main agent comes first."""
    learners = {one.name: one for one in _population(config)}
    for name, wish in (config.league.learners | _specialists(config)).items():
        learners[name] = _named_learner(config, name, wish, learners.get(name))
    for one in learners.values():
        _check_references(config, one, learners)
    return [learners[MAIN]] if config.computer.difficulties else list(learners.values())


def _populated_races(config: RunConfig) -> list[str]:
    """Unlike `config.races`, without one that only a named learner plays."""
    return list(dict.fromkeys((config.game.race, *config.league.races)))


def _population(config: RunConfig) -> list[Enrolment]:
    league = config.league
    return [
        Enrolment(
            of_race(config, race, role.value if number == 1 else f"{role}_{number}"),
            role,
            race,
            getattr(league.games, role),
            of_race(config, race, IMITATION),
            config.rl,
            Traits(),
        )
        for role in (Role if league.rules.scheme is Scheme.LEAGUE else [Role.MAIN])
        if getattr(league.games, role)
        for race in _populated_races(config)
        for number in range(1, getattr(league.population, role) + 1)
    ]


def _specialists(config: RunConfig) -> dict[str, LearnerConfig]:
    """Only the league's own scheme has them, and random weights could not follow their z."""
    league, specialists = config.league, {}
    if league.rules.scheme is Scheme.LEAGUE and not config.starts_at_random:
        for race, style in product(_populated_races(config), league.specialists):
            name = of_race(config, race, style.replace("-", "_"))
            changes = league.learners.get(name, LearnerConfig())
            specialists[name] = specialist(config, race, RACE_STYLES[race][style], changes)
    return specialists


def _named_learner(config: RunConfig, name: str, wish: LearnerConfig, usual: Enrolment | None) -> Enrolment:
    if not _NAME.fullmatch(name) or _RESERVED.fullmatch(name):
        raise _bad(name, "a name is up to 40 small letters, digits and underscores, and not a reserved one")
    role = wish.role or (usual.role if usual else Role.MAIN)
    race = wish.race or (usual.race if usual else config.game.race)
    if usual and (role, race) != (usual.role, usual.race):
        raise _bad(name, f"this name belongs to a {usual.race} {usual.role}. Choose another")
    if name == MAIN and wish.fork_from:
        raise _bad(name, "the run's own main agent cannot be a fork. Use start_from")
    try:
        wish.check(race, SUPPORTED if config.engine == "sim" else ALL_FUNCTIONS)
    except ValueError as error:
        raise _bad(name, str(error)) from None
    return Enrolment(
        name,
        role,
        race,
        wish.games or getattr(config.league.games, role) or config.league.games.main,
        wish.fork_from or of_race(config, race, IMITATION),
        config.rl.model_copy(update=wish.rl),
        Traits(**{field: getattr(wish, field) for field in Motivation.model_fields}),
        pinned=True,
    )


def _check_references(config: RunConfig, learner: Enrolment, learners: dict[str, Enrolment]) -> None:
    races = {of_race(config, race, IMITATION): race for race in config.races}
    races |= {one.name: one.race for one in learners.values()}

    def race_of(name: str) -> str:
        stem = re.sub(r"-\d{3,}$", "", name)
        if stem not in (races if stem == name else learners):
            raise _bad(learner.name, f"{name!r} is no learner or snapshot of this run.{suggest(name, races)}")
        return races[stem]

    if race_of(learner.origin) != learner.race:
        raise _bad(learner.name, f"a {learner.race} learner cannot be a fork of {learner.origin}")
    if learner.name in (learner.origin.split("-")[0], learner.traits.rival):
        raise _bad(learner.name, "a learner cannot be its own rival, or a fork of itself")
    if learner.traits.rival and not is_outsider(learner.traits.rival):
        race_of(learner.traits.rival)


def _bad(name: str, reason: str) -> UsageError:
    return UsageError(f"Bad setting league.learners.{name}: {reason}{'' if reason[-1] in '.?' else '.'}")
