"""Sending workers and Queens where the human sent theirs."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from alphastar.fidelity.script import Errand, Script, Task, centre_of, kind_of
from alphastar.fidelity.stage import Stage
from alphastar.fidelity.steps import INJECT
from alphastar.game.rules import Kind
from alphastar.game.situation import GATHER
from alphastar.game.vocabulary import FUNCTIONS, UNITS
from alphastar.sim.state import NOBODY

_MOVE = FUNCTIONS["Move_pt"]
_PATCH_GAP = 6.0  # Patches no farther apart are of one mineral line.


class Crew:
    """The engine may lag behind the human, so a builder puts off later errands until it has done."""

    def __init__(self, stage: Stage, script: Script) -> None:
        self._stage = stage
        self._backlogs: dict[int, list[Errand]] = defaultdict(list)
        self._under_way: dict[int, Errand] = {}
        self._last_resource: dict[int, int] = {}
        self.builders: dict[int, int] = {}
        """By the building's tag."""
        slots = [slot for slot, life in enumerate(script.resources) if kind_of(life) == Kind.MINERAL]
        points = np.array([centre_of(script.resources[slot]) for slot in slots]).reshape(-1, 2)
        self._lines = dict(
            zip(slots, connected_components(cdist(points, points) <= _PATCH_GAP)[1], strict=True)
        )

    @property
    def is_waiting(self) -> bool:
        return bool(self._backlogs)

    def is_building(self, tag: int) -> bool:
        return any(errand.task == Task.BUILD for errand in self._backlogs.get(tag, ()))

    def assign(self, errand: Errand) -> None:
        if errand.task != Task.BUILD:
            for tag in errand.units:
                self._append(tag, errand)
        elif builder := self._choose_builder(errand):
            self.builders[errand.target] = builder
            self._append(builder, errand)
            if len(errand.units) != 1:  # It may not be the one that the human will come back for.
                self._append(builder, replace(errand, task=Task.RESUME, queued=True))

    def free_builder(self, building: int) -> int:
        """The slot of this building's builder, once it has no other to see to first."""
        tag = self.builders.get(building, 0)
        backlog = self._backlogs.get(tag, [])
        place = next((place for place, errand in enumerate(backlog) if errand.task == Task.BUILD), None)
        if place is None or backlog[place].target != building:
            return NOBODY
        del backlog[:place]
        self._under_way[tag] = backlog[0]
        return self._stage.slot(tag)

    def work(self) -> None:
        for tag, backlog in list(self._backlogs.items()):
            slot = self._stage.slot(tag)
            if self._stage.is_gone(tag):
                backlog.clear()
            while backlog and slot != NOBODY and self._carry_out(tag, slot, backlog):
                del backlog[0]
            if not backlog:
                del self._backlogs[tag]

    def _append(self, tag: int, errand: Errand) -> None:
        backlog = self._backlogs[tag]
        if not errand.queued:
            backlog[:] = [earlier for earlier in backlog if earlier.task == Task.BUILD]
        backlog.append(errand)

    def _choose_builder(self, errand: Errand) -> int:
        """Of those selected, as the game does. With none, of those on minerals."""
        stage = self._stage

        def unreadiness(tag: int) -> tuple[bool, float]:
            slot = stage.slot(tag)
            return self.is_building(tag), math.inf if slot == NOBODY else math.dist(
                stage.point(slot), errand.point
            )

        selected = [tag for tag in errand.units if not stage.is_gone(tag)]
        others = (
            tag
            for tag in stage.appeared_at
            if (slot := stage.slot(tag)) != NOBODY
            and stage.resource(slot) in self._lines
            and stage.types[slot] != UNITS["MULE"]
        )
        return min(selected or others, key=unreadiness, default=0)

    def _carry_out(self, tag: int, slot: int, backlog: list[Errand]) -> bool:
        """Whether the first errand needs no more watching."""
        stage, errand = self._stage, backlog[0]
        if self._under_way.get(tag) is not errand:
            doing, resource = stage.doing(slot), stage.resource(slot)
            is_busy = doing == _MOVE or (doing == GATHER and stage.carrying[slot])
            if doing == INJECT or (errand.queued and is_busy):
                return False
            if resource != NOBODY:
                self._last_resource[tag] = resource
            if errand.task in (Task.GO, Task.BUILD):
                stage.order(_MOVE, [slot], errand.point)
            elif errand.task == Task.RESUME:
                self._gather(slot, self._last_resource.get(tag, NOBODY))
            elif errand.target in stage.appeared_at or stage.slot(errand.target) != NOBODY:
                self._gather(slot, stage.slot(errand.target))
            else:
                return stage.is_gone(errand.target)
            self._under_way[tag] = errand
        return errand.task != Task.BUILD or self._has_built(slot, errand.target)

    def _has_built(self, slot: int, building: int) -> bool:
        site = self._stage.slot(building)
        if site == NOBODY:
            return self._stage.is_gone(building)
        return self._stage.types[slot] != UNITS["SCV"] or bool(self._stage.finished[site])

    def _gather(self, slot: int, resource: int) -> None:
        """A click within a worker's own mineral line is left out: it was timed for another game's trips."""
        current = self._stage.resource(slot)
        is_same_line = current in self._lines and self._lines[current] == self._lines.get(resource)
        if resource not in (NOBODY, current) and not is_same_line:
            self._stage.order(GATHER, [slot], target=resource)
