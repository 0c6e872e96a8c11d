"""A game in the engine on a replay's bases, and which of its units stands for which of the replay's."""

import math
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Int

from alphastar.fidelity.script import Point, Script, centre_of, type_of
from alphastar.game.action import ACTION, COMMAND, MAX_SELECTED, Result
from alphastar.game.bitmap import MAX_MAP_SIDE
from alphastar.game.commands import to_commands
from alphastar.game.engine import GameSetup
from alphastar.game.rules import CASTS, UNIT_RULES, Kind
from alphastar.game.situation import GATHER
from alphastar.sim.engine import Sim
from alphastar.sim.maps import BORDER, Layout, open_ground
from alphastar.sim.state import NOBODY

_OWN, _OPPONENT = 0, 1
_OWN_SIDE = np.array([_OWN])
_MARGIN = 16
_FOR_EVER = 1 << 30


@dataclass(frozen=True)
class _Awaited:
    tag: int
    type: int
    parent: int
    point: Point | None


class Stage:
    """A `tag` is the replay's, and a `slot` the engine's. Only `kill` changes the game without a command."""

    def __init__(self, script: Script, mining_rate: float) -> None:
        self._sim = Sim(1)
        layout = _lay_out(script)
        self._sim.start(0, GameSetup(0, "small", _FOR_EVER, (script.race, "Terran")), layout=layout)
        self._sim.run()
        self._sim.sleep(np.array([_OPPONENT]), np.array([_FOR_EVER]))
        self._game = self._sim.games[0]
        self._game["mining_surplus"] = mining_rate - 1
        self.player = self._game["sides"]["player"][_OWN]
        bodies = self._game["bodies"]
        self.types, self.alive, self.finished = bodies["type"], bodies["alive"], bodies["finished"]
        self.carrying, self.parents, self.sim_tags = bodies["carrying"], bodies["parent_tag"], bodies["tag"]
        self._owners, self._x, self._y, self._health = (
            bodies["owner"],
            bodies["x"],
            bodies["y"],
            bodies["health"],
        )
        self._order_counts, self._orders = bodies["order_count"], bodies["orders"][:, 0]
        self._far_corner = np.array(layout.playable[2:]) - 1.0

        self.loop = 0
        self.appeared_at: dict[int, int] = {}
        self._stand_ins = {
            life.tag: (slot, self.sim_tags[slot]) for slot, life in enumerate(script.resources)
        }
        self._known: set[int] = set()
        self._awaited = [_Awaited(life.tag, type_of(life.name), 0, None) for life in script.settlers]
        self._births = 0
        self._name_newcomers()
        self._health[(self._owners == _OPPONENT) & (UNIT_RULES["kind"][self.types] == Kind.WORKER)] = 0

    def run(self, loops: int) -> None:
        self._sim.sleep(_OWN_SIDE, np.array([loops]))
        self._sim.run()
        self.loop += loops
        self._name_newcomers()

    def slot(self, tag: int) -> int:
        """NOBODY before the unit's stand-in has appeared, and after its death."""
        slot, sim_tag = self._stand_ins.get(tag, (NOBODY, 0))
        return slot if slot != NOBODY and self.alive[slot] and self.sim_tags[slot] == sim_tag else NOBODY

    def is_gone(self, tag: int) -> bool:
        return tag in self._stand_ins and self.slot(tag) == NOBODY

    def able(self, function: int) -> Int[np.ndarray, " N"]:
        """The slots of the side's units that have this function."""
        return np.flatnonzero(self.alive & (self._owners == _OWN) & CASTS[function][self.types])

    def point(self, slot: int) -> Point:
        return float(self._x[slot]), float(self._y[slot])

    def doing(self, slot: int) -> int:
        """The function of a unit's first order, or 0."""
        return int(self._orders["function"][slot]) if self._order_counts[slot] else 0

    def resource(self, slot: int) -> int:
        """The slot of what a worker is gathering from."""
        target = self._orders["target_tag"][slot]
        return int((self.sim_tags == target).argmax()) if self.doing(slot) == GATHER else NOBODY

    def order(
        self, function: int, slots: list[int], point: Point | None = None, target: int = NOBODY
    ) -> Result:
        command, slots = np.zeros(1, COMMAND), slots[:MAX_SELECTED]
        command["function"], command["count"] = function, len(slots)
        command["tags"][0, : len(slots)] = self.sim_tags[slots]
        if target != NOBODY:
            command["target_tag"] = self.sim_tags[target]
        if point:
            command["x"], command["y"] = np.minimum(np.maximum(point, BORDER + 1), self._far_corner)
        return Result(self._sim.issue(_OWN_SIDE, command)[0])

    def legal_site(self, function: int, point: Point) -> Point | None:
        """The one that an agent would get by aiming here."""
        action = np.zeros(1, ACTION)
        action["function"], action["count"], (action["x"], action["y"]) = function, 1, point
        command = to_commands(self._sim.observations, _OWN_SIDE, action)[0]
        return (float(command["x"]), float(command["y"])) if command["function"] else None

    def kill(self, slot: int) -> None:
        self._health[slot] = -math.inf

    def expect(self, tag: int, unit_type: int, maker: int = NOBODY, point: Point | None = None) -> None:
        """A unit of this type is to come, from this maker or near this point, and will stand for the tag."""
        self._stand_ins.pop(tag, None)
        parent = 0 if maker == NOBODY else int(self.sim_tags[maker])
        self._awaited = [awaited for awaited in self._awaited if awaited.tag != tag]
        self._awaited.append(_Awaited(tag, unit_type, parent, point))

    def _name_newcomers(self) -> None:
        if self._births == self._game["births"]:
            return
        self._births = self._game["births"]
        slots = np.flatnonzero(self.alive & (self._owners == _OWN))
        for slot, sim_tag in zip(slots.tolist(), self.sim_tags[slots].tolist(), strict=True):
            if sim_tag not in self._known:
                self._known.add(sim_tag)
                self._name(slot, sim_tag)

    def _name(self, slot: int, sim_tag: int) -> None:
        def unlikeness(awaited: _Awaited) -> tuple[bool, float]:
            gap = math.dist(awaited.point, self.point(slot)) if awaited.point else 0
            return awaited.parent != self.parents[slot], gap

        if fitting := [awaited for awaited in self._awaited if awaited.type == self.types[slot]]:
            awaited = min(fitting, key=unlikeness)
            self._awaited.remove(awaited)
            self._stand_ins[awaited.tag] = slot, sim_tag
            self.appeared_at[awaited.tag] = self.loop


def _lay_out(script: Script) -> Layout:
    """A replay holds where the resources were, but no terrain."""
    positions = np.array([centre_of(life) for life in script.resources])
    width, height = np.minimum(np.vstack([positions, script.starts]).max(0) + _MARGIN, MAX_MAP_SIDE).astype(
        int
    )
    return replace(
        open_ground((width, height), np.array(script.starts)),
        resource_types=np.array([type_of(life.name) for life in script.resources]),
        resource_positions=positions,
    )
