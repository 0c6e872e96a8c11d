"""What a human did, in the engine's terms. It says nothing of what they earned. Tags are the replay's."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import UNITS
from alphastar.sim.roster import VERBS, Verb
from replays.opening import Life

Point: TypeAlias = tuple[float, float]

_TYPE_OF_NAME = {row["name"]: UNITS[row["name"]] for row in UNITS.rows if row["simulated"]} | {
    row["name"]: UNITS[row["stand_in"]] for row in UNITS.rows if row["stand_in"] and not row["simulated"]
}


@dataclass(frozen=True, eq=False)
class Step:
    """A command that pays for something, casts a spell, or moves or cancels a building."""

    loop: int
    function: int
    actor: int = 0
    """0 for whichever unit can. Of a unit that is made from a larva, the Hatchery."""
    target: int = 0
    point: Point | None = None
    product: int = 0
    yields: tuple[int, ...] = ()

    @property
    def is_building(self) -> bool:
        return VERBS[self.function] in (Verb.BUILD, Verb.ATTACH)


class Task(Enum):
    GO = auto()
    GATHER = auto()
    RESUME = auto()  # Go back to the last resource.
    BUILD = auto()


@dataclass(frozen=True)
class Errand:
    """Where workers or Queens were sent. One of the units does a BUILD, whose target is the building."""

    loop: int
    task: Task
    units: tuple[int, ...]
    point: Point = (0.0, 0.0)
    target: int = 0
    queued: bool = False


@dataclass(frozen=True)
class Loss:
    loop: int
    unit: int


@dataclass(frozen=True)
class Script:
    race: str
    settlers: tuple[Life, ...]
    resources: tuple[Life, ...]
    starts: tuple[Point, Point]
    """The human's own, and the opponent's."""
    events: tuple[Step | Errand | Loss, ...]
    """In order of time."""


def type_of(name: str) -> int:
    """0 for a unit that the engine lacks."""
    return _TYPE_OF_NAME.get(name, 0)


def kind_of(life: Life) -> Kind:
    return Kind(UNIT_RULES["kind"][type_of(life.name)])


def centre_of(life: Life) -> Point:
    """A replay gives only the tile, and a footprint of even width is centred on its corner."""
    rule = UNIT_RULES[type_of(life.name)]
    width, height = int(rule["footprint_width"]) or 1, int(rule["footprint_height"]) or 1
    return life.tile[0] + width % 2 / 2, life.tile[1] + height % 2 / 2
