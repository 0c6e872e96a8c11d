"""Playing a script in the engine. Nothing starts before the human's did, and all is paid for as usual."""

import math
from collections import deque
from dataclasses import dataclass

from alphastar.fidelity.crew import Crew
from alphastar.fidelity.reading import OPENING_LOOPS, PLAYED_LOOPS
from alphastar.fidelity.script import Errand, Loss, Script, Step, Task
from alphastar.fidelity.stage import Stage
from alphastar.fidelity.steps import CANCEL, CHRONO_BOOST, INJECT, SUPPLY_DROP
from alphastar.game.action import Result
from alphastar.game.rules import PRODUCTS, UNIT_RULES
from alphastar.game.vocabulary import UNIT_COUNT, UNITS
from alphastar.sim.roster import VERBS, Verb
from alphastar.sim.state import NOBODY, TICK_LOOPS

_PATIENCE_LOOPS = 224  # For what may never work: a click that the real game too may have refused.
_LARVA_PATIENCE_LOOPS = 48  # Then another Hatchery's will do.
_QUEEN_SPREAD = 6.0
_LARVA, _DRONE = UNITS["Larva"], UNITS["Drone"]


@dataclass(frozen=True)
class Performance:
    gathered: int
    """Minerals plus gas, by the end of the opening."""
    began: dict[Step, int]
    """The loop of each step that was ever taken."""


def perform(script: Script, mining_rate: float = 1.0) -> Performance:
    follower = Follower(script, mining_rate)
    follower.play_until(OPENING_LOOPS)
    gathered = follower.gathered
    follower.play_until(PLAYED_LOOPS)
    return Performance(gathered, follower.began)


class Follower:
    def __init__(self, script: Script, mining_rate: float = 1.0) -> None:
        self.stage = Stage(script, mining_rate)
        self.began: dict[Step, int] = {}
        self._crew = Crew(self.stage, script)
        self._ahead = deque(script.events)
        self._steps: list[Step] = []
        self._losses: list[Loss] = []

    @property
    def gathered(self) -> int:
        return int(self.stage.player["collected_minerals"] + self.stage.player["collected_vespene"])

    def play_until(self, loop: int) -> None:
        stage = self.stage
        while stage.loop < loop:
            while self._ahead and self._ahead[0].loop <= stage.loop:
                match event := self._ahead.popleft():
                    case Step():
                        self._steps.append(event)
                    case Errand():
                        self._crew.assign(event)
                    case Loss():
                        self._losses.append(event)
            self._losses = [loss for loss in self._losses if not self._suffer(loss)]
            self._crew.work()
            self._take_steps()
            is_waiting = self._steps or self._losses or self._crew.is_waiting
            wake = stage.loop + 1 if is_waiting else self._ahead[0].loop if self._ahead else loop
            stage.run(min(math.ceil(wake / TICK_LOOPS) * TICK_LOOPS, loop) - stage.loop)

    def _suffer(self, loss: Loss) -> bool:
        slot = self.stage.slot(loss.unit)
        if slot == NOBODY or self._crew.is_building(loss.unit):
            return self.stage.is_gone(loss.unit)
        self.stage.kill(slot)
        return True

    def _take_steps(self) -> None:
        """None passes an earlier one that lacks the same money or has the same actor."""
        waiting: list[Step] = []
        lacking: set[Result] = set()
        for step in self._steps:
            price, overdue = PRODUCTS[step.product], self.stage.loop - step.loop
            is_behind = (
                (
                    Result.NOT_ENOUGH_MINERALS in lacking
                    and price["minerals"]
                    and VERBS[step.function] != Verb.CAST
                )
                or (Result.NOT_ENOUGH_VESPENE in lacking and price["gas"])
                or any(self._holds_up(earlier, step) for earlier in waiting)
                # A building may be cancelled only once its supply has been put to use.
                or (step.function == CANCEL and waiting and overdue < _PATIENCE_LOOPS)
            )
            result = Result.ERROR if is_behind else self._try(step)
            if result == Result.SUCCESS:
                self.began[step] = self.stage.loop
            elif overdue < _PATIENCE_LOOPS or step.function not in (CHRONO_BOOST, SUPPLY_DROP):
                waiting.append(step)
                lacking.add(result)
        self._steps = waiting

    def _holds_up(self, earlier: Step, step: Step) -> bool:
        """But not for ever: it may be one that only another version allows."""
        is_rival = step.actor == earlier.actor != 0 and _takes_larva(step) == _takes_larva(earlier)
        return is_rival and self.stage.loop < earlier.loop + 2 * _PATIENCE_LOOPS

    def _try(self, step: Step) -> Result:
        stage = self.stage
        target = stage.slot(step.target)
        if step.target and target == NOBODY:
            return Result.ERROR
        if step.is_building:
            return self._build(step, target)
        actors = self._actors(step, target)
        if step.function == CANCEL and actors and stage.finished[actors[0]]:
            stage.kill(actors[0])  # The human's SCV was driven off and ours was not. There is no refund.
            return Result.SUCCESS
        result = self._order(step, actors, target)
        if result == Result.SUCCESS:
            for tag in step.yields:
                stage.expect(tag, step.product, actors[0] if len(actors) == 1 else NOBODY, step.point)
            builder = self._crew.builders.get(step.actor, 0)
            if step.function == CANCEL and stage.is_gone(builder):
                stage.expect(builder, _DRONE, point=stage.point(actors[0]))
        return result

    def _build(self, step: Step, target: int) -> Result:
        """It has begun once it stands, for the engine may yet turn the builder away."""
        stage, (building,) = self.stage, step.yields
        if building in stage.appeared_at:
            return Result.SUCCESS
        if step.actor or PRODUCTS["maker"][step.product] == UNITS["NydusNetwork"]:
            builders = self._actors(step, target)
        else:
            if step.point and stage.is_gone(self._crew.builders.get(building, 0)):
                self._crew.assign(Errand(step.loop, Task.BUILD, (), step.point, building))
            builders = [slot for slot in (self._crew.free_builder(building),) if slot != NOBODY]
        if not builders or stage.doing(builders[0]) == step.function:
            return Result.ERROR
        result = self._order(step, builders, target)
        if result != Result.SUCCESS:
            return result
        stage.expect(building, step.product, point=step.point)
        return Result.ERROR

    def _order(self, step: Step, actors: list[int], target: int) -> Result:
        """There are no tumours here and no Warp Prism moves, so what needed them takes the nearest site."""
        if not actors:
            return Result.ERROR
        result = self.stage.order(step.function, actors, step.point, target)
        may_move = VERBS[step.function] == Verb.WARP or (
            step.product < UNIT_COUNT and UNIT_RULES["needs_creep"][step.product]
        )
        if result == Result.CANT_BUILD_LOCATION_INVALID and may_move and step.point:
            site = self.stage.legal_site(step.function, step.point)
            return self.stage.order(step.function, actors, site) if site else result
        return result

    def _actors(self, step: Step, target: int) -> list[int]:
        stage, slot = self.stage, self.stage.slot(step.actor)
        if step.actor and not _takes_larva(step):
            return [slot] if slot != NOBODY else []
        able = stage.able(step.function)
        if step.actor:
            own = able[stage.parents[able] == stage.sim_tags[slot]] if slot != NOBODY else able[:0]
            is_patient = stage.loop < step.loop + _LARVA_PATIENCE_LOOPS
            return list((own if len(own) or is_patient else able)[:1])
        if step.function == INJECT and len(able):  # Or a Queen would walk over from another base.
            gaps = [math.dist(stage.point(queen), stage.point(target)) for queen in able]
            return [queen for queen, gap in zip(able, gaps, strict=True) if gap <= min(gaps) + _QUEEN_SPREAD]
        return list(able)


def _takes_larva(step: Step) -> bool:
    return bool(PRODUCTS["maker"][step.product] == _LARVA)
