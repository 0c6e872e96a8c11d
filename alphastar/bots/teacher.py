"""The teacher: it plays out whatever z its seat is given, in the style that the z implies."""

import numpy as np
from jaxtyping import Bool, Float, Int

from alphastar.bots.army import call_militia, direct_army
from alphastar.bots.chores import resume_building, spend_energy
from alphastar.bots.economy import assign_workers, send_workers
from alphastar.bots.habits import FIGHTING, RESTORING
from alphastar.bots.reflexes import react
from alphastar.bots.spending import WISHES, list_wishes, spend
from alphastar.bots.straying import DICE, MISTAKES, RAID, act_at_random, draw_raid, slip
from alphastar.bots.styles import STYLE, style_records
from alphastar.bots.view import VIEW, look
from alphastar.game.action import ACTION
from alphastar.game.controller import Decisions
from alphastar.game.jit import Record, entry_kernel, float64, inlined, scratch
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import FUNCTIONS, NO_OP, RACES

BUSY_DELAY, IDLE_DELAY = 16, 40

_WORKERS_BEFORE_GAS = 8
_ENOUGH_GAS, _TOO_MUCH_GAS = 300, 700


@inlined
def _teach(observation: Record, view: Record, wishes: Record, style: Record, action: Record) -> bool:
    workers, gas = int(observation.player.supply_workers), observation.player.vespene
    share = max(workers - _WORKERS_BEFORE_GAS, 0) // 2
    least_on_gas, most_on_gas = share * (gas < _ENOUGH_GAS), (share + 2) * (gas < _TOO_MUCH_GAS)
    return (
        react(observation, view, FIGHTING, action)
        or call_militia(observation, view, action)
        or spend(observation, view, wishes, action)
        or spend_energy(observation, view, action)
        or resume_building(observation, view, action)
        or assign_workers(observation, view, least_on_gas, most_on_gas, action)
        or direct_army(observation, view, style, action)
        or react(observation, view, RESTORING, action)
    )


@entry_kernel
def _decide(
    observations: np.ndarray,
    seats: np.ndarray,
    styles: np.ndarray,
    raids: np.ndarray,
    sides: Int[np.ndarray, " B"],
    allowed: Bool[np.ndarray, " F"],
    intended: Bool[np.ndarray, " F"],
    mistakes: Float[np.ndarray, " F"],
    slip_rate: float,
    strays: Bool[np.ndarray, " B"],
    dice: Float[np.ndarray, "B 6"],
    view: Record,
    wishes: Record,
) -> np.ndarray:
    actions = np.zeros(len(sides), ACTION)
    for row, side in enumerate(sides):
        observation, action = observations[side], actions[row]
        look(observation, view)
        action.repeat, action.delay = 1, BUSY_DELAY
        if strays[row]:
            act_at_random(observation, view.census, allowed, mistakes, dice[row], action)
            continue
        if raids[side].first_loop <= observation.loop < raids[side].last_loop:
            strays[row], (x, y) = True, observation.map.enemy_start
            if send_workers(observation, view, float64(x), float64(y), np.inf, raids[side].workers, action):
                continue
        style = styles[side, observation.player.race]
        list_wishes(observation, view, style, seats[side].goal, intended, wishes)
        has_acted = _teach(observation, view, wishes, style, action)
        strays[row] |= has_acted and slip(observation, slip_rate, dice[row], action)
        if not has_acted or action.function == NO_OP:
            action.delay = IDLE_DELAY
    return actions


class Teacher:
    """A Controller for any race.

    It makes a likely mistake in `stray_rate` of its decisions. At 1, every legal function is as likely.
    One that plays for a dataset also slips as a clone would, and may raid with its workers.
    """

    def __init__(
        self,
        sides: int,
        allowed: Bool[np.ndarray, " F"],
        rng: np.random.Generator,
        stray_rate: float = 0.0,
        for_dataset: bool = False,
    ) -> None:
        self._slip_rate = float(stray_rate * for_dataset)
        self._styles = np.zeros((sides, len(RACES)), STYLE)
        self._raids = np.zeros(sides, RAID)
        self._allowed, self._rng, self._stray_rate = allowed, rng, stray_rate
        self._intended = allowed & np.not_equal(FUNCTIONS.names, "Research_WarpGate_quick")
        self._mistakes = MISTAKES if stray_rate < 1 else np.ones_like(MISTAKES)
        self._workspace = scratch(VIEW), scratch(WISHES)

    def begin(self, side: int, seat: np.void) -> None:
        self._styles[side] = style_records(Statistic.from_record(seat["goal"]))
        if self._slip_rate:
            self._raids[side] = draw_raid(self._rng)

    def decide(self, observations: np.ndarray, seats: np.ndarray, sides: Int[np.ndarray, " B"]) -> Decisions:
        strays = self._rng.random(len(sides)) < self._stray_rate
        dice = self._rng.random((len(sides), DICE))
        masks = self._allowed, self._intended, self._mistakes, self._slip_rate
        actions = _decide(
            observations, seats, self._styles, self._raids, sides, *masks, strays, dice, *self._workspace
        )
        return Decisions(actions, strays)
