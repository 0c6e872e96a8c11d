"""From a replay to each human's script and, apart from it, what they really gathered."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from alphastar.fidelity.errands import find_errands
from alphastar.fidelity.script import Errand, Loss, Script, Step, centre_of, kind_of
from alphastar.fidelity.steps import CANCEL, find_steps
from alphastar.game.rules import Kind
from alphastar.sim.roster import STARTING_UNITS, STARTING_WORKERS
from replays.opening import NEUTRAL, Conduct, Life, read_opening
from replays.sc2replay import read_sc2replay
from replays.summary import ReplaySummary
from replays.tracker import LOOPS_PER_MINUTE

OPENING_LOOPS = 4 * LOOPS_PER_MINUTE
PLAYED_LOOPS = OPENING_LOOPS + LOOPS_PER_MINUTE // 2
"""Play goes on a little, so that the last buildings of the opening can be late too."""

_LONGEST_RESEARCH_LOOPS = 2880  # A replay shows only its end.
_SAMPLE_LOOPS, _WINDOW_LOOPS = 160, 240
_LAST_SAMPLE = -(-OPENING_LOOPS // _SAMPLE_LOOPS) * _SAMPLE_LOOPS
_OLDEST_VERSION = 4
_MOST_RESOURCES = 400


class Unfit(Exception):
    """The replay cannot be played, for the reason given. No reason looks at how the engine fares."""


@dataclass(frozen=True)
class Human:
    number: int
    script: Script
    gathered: float
    """Minerals plus gas, by the end of the opening."""


def read_humans(path: Path) -> list[Human]:
    summary = read_sc2replay(path)
    _check(summary)
    opening = read_opening(path, PLAYED_LOOPS, PLAYED_LOOPS + _LONGEST_RESEARCH_LOOPS)
    if not all(opening.conduct[number].clicks for number in (1, 2)):
        raise Unfit("a player gave no commands")
    humans = [
        Human(number, write_script(opening.conduct, number, player.race), gathered(opening.rates[number]))
        for number, player in enumerate(summary.players, 1)
    ]
    if not all(human.gathered for human in humans):
        raise Unfit("a player gathered nothing")
    return humans


def _check(summary: ReplaySummary) -> None:
    if len(summary.players) != 2:
        raise Unfit("not a 1v1")
    if any(player.starting_workers is None for player in summary.players):
        raise Unfit("no tracker events")
    if any(player.starting_workers != STARTING_WORKERS for player in summary.players):
        raise Unfit(f"not {STARTING_WORKERS} starting workers")
    if int(summary.version.split(".")[0]) < _OLDEST_VERSION:
        raise Unfit(f"older than version {_OLDEST_VERSION}.0")
    if summary.game_loops < _LAST_SAMPLE:
        raise Unfit("shorter than four minutes")


def gathered(rates: list[tuple[int, int, int]], loop: int = OPENING_LOOPS) -> float:
    """The sum of the game's own collection rates, each of which is a mean over the last 240 loops."""
    samples = np.array([sample for sample in rates if sample[0] % _SAMPLE_LOOPS == 0]).reshape(-1, 3)
    loops, amounts = samples[:, 0], samples[:, 1:].sum(1) * _SAMPLE_LOOPS / LOOPS_PER_MINUTE
    delay = (_WINDOW_LOOPS - _SAMPLE_LOOPS) / 2
    if len(loops) == 0 or loops[-1] < loop + delay:
        raise Unfit("shorter than four minutes")
    amounts *= np.minimum(loops / _WINDOW_LOOPS, 1)  # The first is a mean over the whole game so far.
    return float(np.interp(loop + delay, loops, amounts.cumsum()))


def write_script(conduct: dict[int, Conduct], player: int, race: str) -> Script:
    own = conduct[player]
    resources = tuple(life for life in _settlers(conduct[NEUTRAL]) if kind_of(life) >= Kind.MINERAL)
    halls = [
        life
        for number in (player, 3 - player)
        for life in _settlers(conduct[number])
        if kind_of(life) == Kind.TOWN_HALL
    ]
    if race not in STARTING_UNITS or len(halls) != 2 or not 0 < len(resources) <= _MOST_RESOURCES:
        raise Unfit("not a ladder game's start")
    steps = find_steps(own, player, resources)
    settlers = tuple(life for life in _settlers(own) if life.name in STARTING_UNITS[race])
    events: list[Step | Errand | Loss] = [
        *find_errands(own, resources),
        *steps,
        *_losses(own, player, settlers, steps),
    ]
    return Script(
        race,
        settlers,
        resources,
        (centre_of(halls[0]), centre_of(halls[1])),
        tuple(sorted((event for event in events if event.loop < PLAYED_LOOPS), key=lambda event: event.loop)),
    )


def _settlers(conduct: Conduct) -> list[Life]:
    return [life for life in conduct.lives.values() if life.loop == 0]


def _losses(conduct: Conduct, player: int, settlers: tuple[Life, ...], steps: list[Step]) -> list[Loss]:
    played = {life.tag for life in settlers} | {tag for step in steps for tag in step.yields}
    played -= {step.actor for step in steps if step.function == CANCEL}
    return [
        Loss(life.died, life.tag)
        for life in conduct.lives.values()
        if life.tag in played and life.died and life.killer is not None
        if (life.name, life.killer) != ("MULE", player)  # How long a MULE lasts is the engine's to say.
    ]
