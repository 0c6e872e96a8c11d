"""A benchmark bot: one plan, played with a memory for each side."""

from typing import Any

import numpy as np
from jaxtyping import Int

from alphastar.bots.benchmark.command import command_army
from alphastar.bots.benchmark.force import FORCE, muster
from alphastar.bots.benchmark.memory import MEMORY, remember
from alphastar.bots.benchmark.plans import plan_record
from alphastar.bots.benchmark.strategy import AGENDA, buy, draw_up
from alphastar.bots.benchmark.tactics import SPELLS, focus_fire, rouse_workers, scout
from alphastar.bots.chores import resume_building, spend_energy
from alphastar.bots.economy import assign_workers
from alphastar.bots.reflexes import react
from alphastar.bots.view import VIEW, look
from alphastar.game.action import ACTION
from alphastar.game.controller import Decisions
from alphastar.game.jit import Record, entry_kernel, inlined, scratch

_WORKERS_ON_MINERALS_FIRST = 11
_MOST_GAS_LEAD, _GAS_PER_WORKER = 260, 20


@inlined
def _mine(observation: Record, view: Record, action: Record) -> bool:
    """The further gas is ahead of minerals, the fewer mine it."""
    player = observation.player
    workers, lead = int(player.supply_workers), player.vespene - player.minerals
    least = min(workers - _WORKERS_ON_MINERALS_FIRST, (_MOST_GAS_LEAD - lead) // _GAS_PER_WORKER)
    return assign_workers(observation, view, least, max(least, 0) + 4, action)


@entry_kernel
def _decide(
    observations: np.ndarray,
    sides: Int[np.ndarray, " B"],
    plan: Record,
    memories: np.ndarray,
    view: Record,
    force: Record,
    agenda: Record,
) -> np.ndarray:
    actions = np.zeros(len(sides), ACTION)
    for row, side in enumerate(sides):
        observation, memory, action = observations[side], memories[side], actions[row]
        look(observation, view)
        remember(observation, view, memory)
        muster(observation, view, plan, memory, force)
        draw_up(observation, view, plan, memory, force, agenda)
        has_acted = (
            (plan.scouts and scout(observation, view, memory, action))
            or (plan.casts and react(observation, view, SPELLS, action))
            or rouse_workers(observation, view, force, action)
            or command_army(observation, view, plan, memory, force, action)
            or buy(observation, view, plan, agenda, action)
            or spend_energy(observation, view, action)
            or (plan.focuses and focus_fire(observation, view, memory, force, action))
            or resume_building(observation, view, action)
            or _mine(observation, view, action)
        )
        action.repeat, action.delay = 1, plan.delay if has_acted else 2 * plan.delay
    return actions


class Opponent:
    """A Controller. It takes no notice of its seat's z."""

    def __init__(self, sides: int, plan: dict[str, Any]) -> None:
        self._plans, self.memories = plan_record(plan), np.zeros(sides, MEMORY)
        self._workspace = scratch(VIEW), scratch(FORCE), scratch(AGENDA)

    def begin(self, side: int, seat: np.void) -> None:
        self.memories[side] = np.zeros((), MEMORY)

    def decide(self, observations: np.ndarray, seats: np.ndarray, sides: Int[np.ndarray, " B"]) -> Decisions:
        return Decisions(_decide(observations, sides, self._plans[0], self.memories, *self._workspace))
