"""The z that a run follows: from a user's replays, or from the library."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np
from jaxtyping import Bool

from alphastar.bots.catalogue import teachers_own_goals
from alphastar.errors import UsageError
from alphastar.game.library import human_statistics
from alphastar.game.projection import project
from alphastar.game.scenario import find_scenario
from alphastar.game.statistic import ORDER_LENGTH, Statistic
from alphastar.game.vocabulary import UNITS
from replays import sc2replay
from replays.errors import ReplayError
from replays.info import find_replays, summarise

_SHORTEST_ORDER = 5


@dataclass(frozen=True)
class Goals:
    statistics: tuple[Statistic, ...]
    origin: str
    skipped: tuple[str, ...] = ()
    """A sentence for each reason that files were passed over."""


def goals_of_race(statistics: Iterable[Statistic], race: str) -> tuple[Statistic, ...]:
    """A z is of the race of the first unit that it names."""

    def race_of(statistic: Statistic) -> str:
        known = (name for name in (*statistic.order, *statistic.units) if name in UNITS)
        return UNITS.rows[UNITS[next(known, "Unknown")]]["race"]

    return tuple(statistic for statistic in statistics if race_of(statistic) == race)


def are_all_scenarios(maps: Sequence[str]) -> bool:
    return bool(maps) and all(map(find_scenario, maps))


def default_goals(race: str, maps: Sequence[str] = ()) -> Goals:
    """The library's, unless all the maps are scenarios, which have their own."""
    if are_all_scenarios(maps):
        own = (goal for scenario in filter(None, map(find_scenario, maps)) for goal in scenario.goals)
        return Goals(goals_of_race(dict.fromkeys(own), race), "the scenario")
    return Goals(human_statistics(race) + teachers_own_goals(race), "the built-in library")


def splice(opening: Statistic, sequel: Statistic, length: int) -> Statistic:
    """So much of one order, and then what the other has besides. Each item still follows what it needs."""
    order, rest = opening.order[:length], list(sequel.order)
    for name in order:
        if name in rest:
            rest.remove(name)
    return replace(sequel, order=(*order, *rest)[:ORDER_LENGTH])


def goals_from_replays(folder: Path, race: str) -> Goals:
    """Every side of this race in a two-player game gives one z."""
    statistics, used = [], 0
    reasons: Counter[str] = Counter()
    damaged = []
    paths = find_replays(folder, sc2replay.SUFFIX)
    for path in paths:
        try:
            players = summarise(path).players
        except ReplayError as error:
            damaged.append(str(error))
            continue
        sides = [player for player in players if player.race == race]
        usable = [player for player in sides if len(player.build_order) >= _SHORTEST_ORDER]
        statistics += [
            Statistic(tuple(step.name for step in side.build_order), side.units, side.upgrades)
            for side in usable
        ]
        used += bool(usable)
        if not usable:
            reasons["no build order (see `alphastar replays info`)" if sides else f"no {race} player"] += 1
    skipped = (*(f"{count} with {reason}" for reason, count in reasons.items()), *damaged)
    if not statistics:
        found = f"Skipped: {'; '.join(skipped)}" if paths else f"It holds no {sc2replay.SUFFIX} files."
        raise UsageError(f"{folder} gives no {race} build order. {found}")
    # In an order of their own, so that a run resumes after its replays are renamed or sorted into folders.
    return Goals(tuple(sorted(statistics, key=astuple)), f"{used} of {len(paths)} replays", skipped)


def project_all(
    statistics: Sequence[Statistic], supported: Bool[np.ndarray, " F"]
) -> tuple[tuple[Statistic, ...], str]:
    """The projected z, and a sentence on how much of the build orders survived."""
    projections = [project(statistic, supported) for statistic in statistics]
    counts = np.reshape([(one.kept, one.replaced, one.dropped) for one in projections], (-1, 3)).sum(0)
    kept, replaced, dropped = counts / max(counts.sum(), 1)
    report = f"{kept:.0%} of their items kept, {replaced:.0%} replaced by stand-ins, {dropped:.0%} dropped"
    return tuple(one.statistic for one in projections), report
