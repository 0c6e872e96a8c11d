"""Each race's first agent: cloned from the teachers, taken from elsewhere, or of random weights."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from alphastar.errors import UsageError
from alphastar.game.masks import ALL_FUNCTIONS
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.learning import dataset
from alphastar.model.agent import Agent
from alphastar.model.card import AgentCard, read_card
from alphastar.runtime import release_freed_memory
from alphastar.sim.engine import Sim
from alphastar.training.context import Context
from alphastar.training.games.fixtures import Conditions
from alphastar.training.games.goals import (
    Goals,
    are_all_scenarios,
    default_goals,
    goals_from_replays,
    goals_of_race,
    project_all,
)
from alphastar.training.games.players import find_player
from alphastar.training.games.venue import Venue
from alphastar.training.run.config import RunConfig
from alphastar.training.run.progress import Reporter
from alphastar.training.run.roster import IMITATION, of_race
from alphastar.training.run.run_folder import RunFolder
from alphastar.training.run.specialists import specialists_goals
from alphastar.training.stages.imitation_stage import imitate
from alphastar.training.stages.teacher_stage import build_dataset
from replays import sc2replay
from replays.info import find_replays

_NO_Z = (Statistic(),)


def given_agents(config: RunConfig) -> dict[str, Path]:
    """The files that `start_from` names, by race."""
    agents = {}
    for name in () if config.starts_at_random else config.start_from:
        player = find_player(name)
        path, *others = player.members
        if others or not isinstance(path, Path):
            raise UsageError(f"start_from must name one agent, such as RUN:main, and {name} is not one.")
        if player.race not in config.races:
            raise UsageError(
                f"{name} plays {player.race}, and this run does not. Set game.race={player.race}."
            )
        if player.race in agents:
            raise UsageError(f"start_from names two {player.race} agents. Give one for each race.")
        agents[player.race] = path
    return agents


def given_datasets(config: RunConfig) -> list[Path]:
    """The files in the folders that `datasets` names."""
    return dataset.find_datasets(Path(folder).expanduser() for folder in config.datasets)


def true_goals(
    config: RunConfig, folder: RunFolder, replays: Path | None, reporter: Reporter
) -> tuple[Statistic, ...]:
    """The z of all the run's races, before projection."""
    if config.starts_at_random and replays is not None:
        raise UsageError("A run that starts from random weights takes no replays. Leave out --replays.")
    if are_all_scenarios(config.game.maps) and replays is not None:
        raise UsageError("A scenario has its own build orders. Leave out --replays, or choose other maps.")
    if not folder.agent(IMITATION).is_file():
        given_datasets(config)  # Refuses a bad folder before any work is done.
    saved = folder.manifest().goals if folder.manifest_path.is_file() else None
    cards = {race: read_card(path) for race, path in given_agents(config).items()} if saved is None else {}
    statistics: list[Statistic] = []
    for race in config.races:
        if replays is not None:
            goals = goals_from_replays(replays, race)
        elif saved is not None:
            goals = Goals(goals_of_race(saved, race), "the run so far")
        elif race in cards and not cards[race].keeps_goal:
            goals = Goals(cards[race].goals, "the starting agent")
        else:
            goals = default_goals(race, config.game.maps)
        for reason in goals.skipped:
            reporter.say(f"Skipped: {reason}")
        if goals.statistics and not config.starts_at_random:
            count, report = len(goals.statistics), project_all(goals.statistics, Sim.supported)[1]
            reporter.say(
                f"{count} {race} build orders from {goals.origin}; on the built-in engine, {report}."
            )
        statistics += goals_of_race(goals.statistics, race)
    return tuple(statistics)


def make_first_agents(context: Context, goals: tuple[Statistic, ...], replays: Path | None) -> Conditions:
    """Make those that the run lacks. Returns the run's conditions, with the z that they have learnt."""
    config = context.config
    paths = {race: context.folder.agent(of_race(config, race, IMITATION)) for race in config.races}
    missing = [race for race, path in paths.items() if not path.is_file()]
    given = given_agents(config) if missing else {}
    taught = [] if config.starts_at_random else [race for race in missing if race not in given]
    # A user's replays take the place of the teachers' own orders, but a specialist has to know its own.
    goals += tuple(goal for race in taught for goal in specialists_goals(config, race) if goal not in goals)
    maps = (
        config.game.maps if are_all_scenarios(config.game.maps) else config.teachers.maps or config.game.maps
    )
    teaching = replace(
        context.conditions,
        maps=maps,
        goals=project_all(goals, Sim.supported)[0],
        venue=Venue(),
    )
    datasets = build_dataset(context, teaching, taught) if taught else {}
    for race in missing:
        own = goals_of_race(goals, race)
        if race in taught:
            _imitate(context, _card(config, race, teaching), own, datasets[race], replays)
        elif race in given:
            _adopt(Agent.load(given[race]), own).save(paths[race])
        else:
            Agent.untrained(_card(config, race, teaching), config.seed).save(paths[race])
        release_freed_memory()
    cards = [read_card(path) for path in paths.values()]
    dealt = (goals_of_race(teaching.goals, card.race) if card.keeps_goal else card.goals for card in cards)
    return replace(context.conditions, goals=tuple(goal for some in dealt for goal in some))


def _card(config: RunConfig, race: str, teaching: Conditions) -> AgentCard:
    has_z = not config.starts_at_random
    return AgentCard(
        race=race,
        model=config.model,
        functions=tuple(np.array(FUNCTIONS.names)[Sim.supported]),
        goals=(has_z and goals_of_race(teaching.goals, race)) or _NO_Z,
        keeps_goal=not has_z,
        maps=config.game.maps,
        time_limit_loops=teaching.time_limit_loops,
        engine=Sim.name,
        rules_hash=Sim.rules_hash,
    )


def _following(card: AgentCard, goals: tuple[Statistic, ...]) -> AgentCard:
    """With these z, as far as it has learnt to follow them, unless it keeps its own."""
    if card.keeps_goal or not goals:
        return card
    return card.model_copy(update={"goals": project_all(goals, np.isin(FUNCTIONS.names, card.functions))[0]})


def _adopt(agent: Agent, goals: tuple[Statistic, ...]) -> Agent:
    return replace(agent, card=_following(agent.card, goals)).revised(frames=0)


def _imitate(
    context: Context, card: AgentCard, goals: tuple[Statistic, ...], paths: list[Path], replays: Path | None
) -> None:
    if human := [*_human_dataset(context, card.race, replays), *given_datasets(context.config)]:
        functions = tuple(np.array(FUNCTIONS.names)[ALL_FUNCTIONS])
        card = _following(card.model_copy(update={"functions": functions}), goals)
    paths = [*paths, *human]
    imitate(context, card, [paths[index] for index in context.rng("held back").permutation(len(paths))])


def _human_dataset(context: Context, race: str, replays: Path | None) -> list[Path]:
    """What the installed game can play back of the user's replays."""
    if replays is None or context.conditions.venue.install is None:
        return []
    from alphastar.training.datasets.human_replays import SideFilter, decode_real_replays
    from alphastar.training.datasets.remote_decoding import decode_on_crew

    reporter, workers = context.reporter, context.config.workers
    task = (
        find_replays(replays, sc2replay.SUFFIX),
        replays,
        context.folder.dataset / "human",
        SideFilter(race),
    )
    if workers.address:
        report = decode_on_crew(context.crew, *task, reporter)
    else:  # Here the engines last from one replay to the next.
        report = decode_real_replays(*task, workers=workers.count, reporter=reporter)
    reporter.say(f"The game played back {len(report.paths)} sides, whose own actions will be imitated.")
    for reason, count in report.skipped.items():
        reporter.say(f"Not played back, so at most giving a build order: {count}, {reason}.")
    return list(report.paths)
