"""The teacher: it plays out whatever z its seat is given, in the style that the z implies."""

import numpy as np
from jaxtyping import Bool, Float, Int

from alphastar.bots.army import direct_army
from alphastar.bots.economy import assign_workers
from alphastar.bots.spending import MAX_WISHES, spend
from alphastar.bots.straying import DICE, act_at_random
from alphastar.bots.styles import STYLE, style_of, style_record
from alphastar.game.action import ACTION
from alphastar.game.census import CENSUS, take_census
from alphastar.game.controller import Decisions
from alphastar.game.jit import Record, entry_kernel, kernel, scratch
from alphastar.game.placement import SURVEY
from alphastar.game.situation import SITUATION, assess
from alphastar.game.statistic import LOOKAHEAD, Statistic

BUSY_DELAY, IDLE_DELAY = 16, 40

_VIEW = np.dtype(
    [
        ("census", CENSUS),
        ("situation", SITUATION),
        ("survey", SURVEY),
        ("outstanding", "i2", (LOOKAHEAD,)),
        ("wishes", "i2", (MAX_WISHES,)),
        ("wish_count", "i4"),
    ],
    align=True,
)


@kernel
def _teach(observation: Record, view: Record, style: Record, goal: Record, action: Record) -> bool:
    assess(observation, view.situation)
    return (
        spend(observation, view, style, goal, action)
        or direct_army(observation, view.situation, style, action)
        or assign_workers(observation, view.situation, action)
    )


@entry_kernel
def _decide(
    observations: np.ndarray,
    seats: np.ndarray,
    styles: np.ndarray,
    sides: Int[np.ndarray, " B"],
    allowed: Bool[np.ndarray, " F"],
    strays: Bool[np.ndarray, " B"],
    dice: Float[np.ndarray, "B 5"],
    view: Record,
) -> np.ndarray:
    actions = np.zeros(len(sides), ACTION)
    for row, side in enumerate(sides):
        observation, action = observations[side], actions[row]
        take_census(observation, view.census)
        action.repeat, action.delay = 1, BUSY_DELAY
        if strays[row]:
            act_at_random(observation, view.census, allowed, dice[row], action)
        elif not _teach(observation, view, styles[side], seats[side].goal, action):
            action.delay = IDLE_DELAY
    return actions


class Teacher:
    """A Controller. It strays from its script in `stray_rate` of its decisions; at 1 it plays at random."""

    def __init__(
        self, sides: int, allowed: Bool[np.ndarray, " F"], rng: np.random.Generator, stray_rate: float = 0.0
    ) -> None:
        self._styles = np.zeros(sides, STYLE)
        self._allowed, self._rng, self._stray_rate = allowed, rng, stray_rate

    def begin(self, side: int, seat: np.void) -> None:
        self._styles[side] = style_record(style_of(Statistic.from_record(seat["goal"])))

    def decide(self, observations: np.ndarray, seats: np.ndarray, sides: Int[np.ndarray, " B"]) -> Decisions:
        strays = self._rng.random(len(sides)) < self._stray_rate
        dice = self._rng.random((len(sides), DICE))
        actions = _decide(
            observations, seats, self._styles, sides, self._allowed, strays, dice, scratch(_VIEW)
        )
        return Decisions(actions, strays)
