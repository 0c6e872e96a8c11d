"""The tasks that a study comes to. Work that several variants have in common is one task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any

from alphastar.compare import lineups, measures, stages
from alphastar.compare.study import RESULT, Ships, Study, settings_of
from alphastar.compare.tasks import Task, Work, digest, digest_of_files, files_of, python_files
from alphastar.training.games.fixtures import Conditions
from alphastar.training.games.players import Player
from alphastar.training.games.venue import Venue
from alphastar.training.learners.opponents import find_guests
from alphastar.training.run.config import LeagueConfig, RunConfig
from alphastar.training.run.run_folder import RunFolder
from alphastar.training.stages.beginnings import given_agents, given_datasets

_AFTER_IMITATION = ("rl", "league", "evaluation", "computer")


@dataclass(frozen=True)
class Trial:
    """The tasks of one variant on one seed."""

    imitation: Task
    run: Task | None
    opponents: Task
    forgetting: Task | None
    best_response: Task | None


@dataclass(frozen=True)
class Plan:
    context: dict[str, str]
    opponents: list[str]
    trials: dict[str, list[Trial]]
    """By variant, one for each seed."""
    contests: dict[tuple[str, str], list[Task]]
    """Relative population performance, once for each pair of variants."""

    @property
    def tasks(self) -> list[Task]:
        """Every one, the longest kinds first, so that the cores finish together."""
        found: dict[Task, None] = {}

        def add(task: Task) -> None:
            for need in task.needs:
                add(need)
            found[task] = None

        trials = [trial for trials in self.trials.values() for trial in trials]
        for task in (
            *(trial.run for trial in trials),
            *(trial.best_response for trial in trials),
            *(task for tasks in self.contests.values() for task in tasks),
            *(task for trial in trials for task in (trial.opponents, trial.forgetting)),
        ):
            if task:
                add(task)
        return list(found)


def plan_study(study: Study) -> Plan:
    """Refuses maps, players and files that do not exist, and writes nothing."""
    opponents = lineups.opponents(study)
    planner = _Planner(study, opponents)
    return Plan(
        planner.context,
        [player.name for player in opponents],
        {name: [planner.trial(name, seed) for seed in study.seeds] for name in study.variants},
        {
            pair: [planner.contest(*pair, seed) for seed in study.seeds]
            for pair in combinations(sorted(study.variants), 2)
        },
    )


def _context(config: RunConfig, players: Sequence[Player]) -> dict[str, str]:
    """The engine, rules, maps and time limit, once it is known that the players can play under them."""
    venue, game = Venue.named(config.engine, config.sc2), config.game
    conditions = Conditions(venue.maps(game.maps), game.time_limit_loops, (), venue)
    for race in (*config.races, *(player.race for player in players)):
        conditions.check_races((game.race, race))
    return conditions.context


def _identity(players: Sequence[Player]) -> str:
    files = [*files_of(players), *python_files(one.name for one in players)]
    return digest([[(one.name, one.shares) for one in players], digest_of_files(files)])


def _seeded(config: RunConfig, seed: int) -> RunConfig:
    return config.model_copy(update={"seed": seed})


def _deciding(config: RunConfig) -> dict[str, Any]:
    return {key: value for key, value in settings_of(config).items() if key != "checkpoint_s"}


def _training(config: RunConfig, guests: Sequence[Player], has_table: bool, imitation: Path) -> Work:
    function = partial(stages.train, config, RunFolder(imitation).manifest(), has_table)
    return Work(function, {"starts": lineups.first_agents(imitation), "guests": guests})


class _Planner:
    def __init__(self, study: Study, opponents: list[Player]) -> None:
        self._study, self._opponents, self._opponents_identity = study, opponents, _identity(opponents)
        self.context = _context(study.base, opponents)
        self._tasks: dict[str, Task] = {}
        self._result = cache(self._plan_result)
        self._population, self._digest_of_files = cache(lineups.population), cache(digest_of_files)

    def trial(self, name: str, seed: int) -> Trial:
        variant, response = self._study.variants[name], self._study.response
        result = self._result(name, seed)
        return Trial(
            self._imitation(variant.config, seed),
            result if variant.is_trained else None,
            self._measure(
                measures.against_each,
                f"{name} against the fixed opponents",
                Path("opponents", name),
                seed,
                {"ships": variant.ships, "opponents": self._opponents_identity},
                (result,),
                lambda run: ([lineups.shipped(run, variant.ships, RESULT)], self._opponents),
            ),
            self._forgetting(name, seed) if variant.is_trained else None,
            self._best_response(name, _seeded(response, seed)) if response else None,
        )

    def contest(self, first: str, second: str, seed: int) -> Task:
        budgets, variants = self._study.measures, self._study.variants
        return self._measure(
            measures.relative_performance,
            f"{first} against {second}",
            Path("relative_performance", first, second),
            seed,
            budgets.model_dump(include={"players", "choosing_games"}),
            (self._result(first, seed), self._result(second, seed)),
            lambda one, other: (
                self._population(one, variants[first].ships, budgets.players, "first"),
                self._population(other, variants[second].ships, budgets.players, "second"),
            ),
        )

    def _inputs(self, config: RunConfig) -> dict[str, str]:
        """What a first agent depends on that its settings only point to."""
        return _context(config, []) | {
            "the files of start_from": self._digest_of_files(tuple(given_agents(config).values())),
            "the files of datasets": self._digest_of_files(tuple(given_datasets(config))),
        }

    def _imitation(self, whole: RunConfig, seed: int) -> Task:
        early = {key: value for key, value in whole if key not in _AFTER_IMITATION}
        config = RunConfig(**early | {"seed": seed, "league": LeagueConfig(races=whole.races[1:])})
        basis = {key: value for key, value in _deciding(config).items() if key.split(".")[0] in early}
        basis |= {"the races": config.races} | self._inputs(config)
        work = Work(partial(stages.imitate, config), {})
        title = f"{'random weights' if config.starts_at_random else 'imitation'}, seed {seed}"
        task = Task(title, Path("imitation", f"seed-{seed}"), basis, (), lambda: work)
        return self._tasks.setdefault(digest(basis), task)

    def _plan_result(self, name: str, seed: int) -> Task:
        """The task whose folder has the variant's players."""
        variant = self._study.variants[name]
        config, imitation = _seeded(variant.config, seed), self._imitation(variant.config, seed)
        if not variant.is_trained:
            return imitation
        if (key := f"run {digest(_deciding(config))}") not in self._tasks:
            guests = [replace(guest, name=called) for called, guest in find_guests(config).items()]
            _context(config, guests)
            own_code = digest_of_files(python_files(settings_of(config).values()))
            self._tasks[key] = Task(
                f"training {name}, seed {seed}",
                Path("runs", name, f"seed-{seed}"),
                self._inputs(config) | {"the rivals": _identity(guests), "your Python files": own_code},
                (imitation,),
                partial(_training, config, guests, True),
                config,
            )
        return self._tasks[key]

    def _forgetting(self, name: str, seed: int) -> Task:
        budgets = self._study.measures
        return self._measure(
            measures.forgetting,
            f"{name} against its past",
            Path("forgetting", name),
            seed,
            budgets.model_dump(include={"snapshots", "choosing_games"}),
            (self._result(name, seed),),
            lambda run: (lineups.main_line(run, budgets.snapshots), []),
        )

    def _best_response(self, name: str, config: RunConfig) -> Task:
        seed, ships = config.seed, self._study.variants[name].ships
        result = self._result(name, seed)
        training = Task(
            f"training a best response to {name}, seed {seed}",
            Path("responses", name, f"seed-{seed}"),
            _deciding(config) | {"ships": ships},
            (self._imitation(self._study.base, seed), result),
            lambda start, run: _training(config, [lineups.shipped(run, ships, RESULT)], False, start),
        )
        return self._measure(
            measures.against_each,
            f"{name} against its best response",
            Path("best_response", name),
            seed,
            {},
            (training, result),
            lambda response, run: (
                [lineups.shipped(response, Ships.LATEST, "response")],
                [lineups.shipped(run, ships, RESULT)],
            ),
        )

    def _measure(
        self,
        function: measures.Measure,
        title: str,
        place: Path,
        seed: int,
        basis: dict[str, Any],
        needs: tuple[Task, ...],
        line_up: Callable[..., tuple[Sequence[Player], Sequence[Player]]],
    ) -> Task:
        budgets = self._study.measures

        def prepare(*folders: Path) -> Work:
            first, second = line_up(*folders)
            call = partial(measures.measure, function, _seeded(self._study.base, seed), budgets)
            return Work(call, {"first": first, "second": second})

        basis = basis | self.context | {"games": budgets.games}
        return Task(f"{title}, seed {seed}", "measures" / place / f"seed-{seed}", basis, needs, prepare)
