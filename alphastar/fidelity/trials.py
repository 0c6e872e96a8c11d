"""Playing every human of a folder of replays, on all cores."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from alphastar.fidelity.follower import perform
from alphastar.fidelity.reading import OPENING_LOOPS, Human, Unfit, read_humans
from alphastar.fidelity.script import Step
from alphastar.game.rules import LOOPS_PER_SECOND
from alphastar.runtime import usable_cores
from replays.clicks import UnknownEvent
from replays.errors import ReplayError

NEVER_S = OPENING_LOOPS / LOOPS_PER_SECOND
"""The lag of something that the engine never began."""


@dataclass(frozen=True)
class Trial:
    """One human's opening, real and in the engine. Income is minerals plus gas."""

    file: str
    player: int
    race: str
    real_income: float
    sim_income: int
    building_lags_s: tuple[float, ...]
    other_lags_s: tuple[float, ...]
    """Of units, morphs, research and spells."""

    @property
    def error(self) -> float:
        return self.sim_income / self.real_income - 1


def try_human(file: str, human: Human, mining_rate: float = 1.0) -> Trial:
    performance = perform(human.script, mining_rate)
    buildings: list[float] = []
    others: list[float] = []
    for step in human.script.events:
        if isinstance(step, Step) and step.loop < OPENING_LOOPS:
            began = performance.began.get(step)
            lags = buildings if step.is_building else others
            lags.append(NEVER_S if began is None else (began - step.loop) / LOOPS_PER_SECOND)
    race, income = human.script.race, performance.gathered
    return Trial(file, human.number, race, human.gathered, income, tuple(buildings), tuple(others))


def try_replay(path: Path, mining_rate: float) -> list[Trial] | str:
    """Both humans' trials, or the reason why there are none."""
    try:
        humans = read_humans(path)
    except Unfit as reason:
        return str(reason)
    except UnknownEvent:
        return "commands of an agent or of an unknown build"
    except ReplayError:
        return "damaged or not a replay"
    return [try_human(str(path), human, mining_rate) for human in humans]


def try_replays(paths: list[Path], mining_rate: float = 1.0) -> tuple[list[Trial], dict[str, list[str]]]:
    """The trials, and the skipped files by reason."""
    attempt = partial(try_replay, mining_rate=mining_rate)
    # The first goes alone, so that the engine is compiled once and not by every process.
    outcomes = [attempt(path) for path in paths[:1]]
    with ProcessPoolExecutor(max(min(usable_cores(), len(paths) - 1), 1)) as pool:
        outcomes += pool.map(attempt, paths[1:])
    trials: list[Trial] = []
    skipped: dict[str, list[str]] = defaultdict(list)
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, str):
            skipped[outcome].append(str(path))
        else:
            trials += outcome
    return trials, dict(skipped)
