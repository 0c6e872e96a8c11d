"""A batch of observations as the network reads them: bytes, with the units of all frames end to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Int, UInt8

from alphastar.game.census import CENSUS, take_census
from alphastar.game.jit import Record, entry_kernel, kernel, scratch
from alphastar.game.masks import mark_legal_functions
from alphastar.game.rules import PRODUCTS
from alphastar.game.situation import SITUATION, assess
from alphastar.game.statistic import LOOKAHEAD, ORDER_LENGTH, list_outstanding
from alphastar.game.vocabulary import FUNCTION_COUNT
from alphastar.model.config import ModelConfig
from alphastar.model.map_features import PLANE_COUNT, draw_planes
from alphastar.model.scalar_features import GOAL_SIZE, STATE_SIZE, describe_goal, describe_state
from alphastar.model.unit_features import ENTITY, choose_attended, describe_units

FRAME = np.dtype(
    [
        ("loop", "i4"),
        ("entity_count", "i2"),
        ("last_function", "i2"),
        ("last_delay", "i2"),
        ("order", "i2", (ORDER_LENGTH + LOOKAHEAD,)),  # z's build order, then its next outstanding items.
        ("outstanding_functions", "i2", (LOOKAHEAD,)),
        ("legal", "u1", (FUNCTION_COUNT,)),
        ("goal", "u1", (GOAL_SIZE,)),
        ("state", "u1", (STATE_SIZE,)),
        ("opponent_state", "u1", (STATE_SIZE,)),  # For the critic alone.
    ],
    align=True,
)
_WORK = np.dtype([("census", CENSUS), ("situation", SITUATION)], align=True)


@dataclass(frozen=True, eq=False)
class Features:
    frames: np.ndarray
    """FRAME [B]."""
    planes: UInt8[np.ndarray, "B H W C"]
    cells: UInt8[np.ndarray, "B H W"]
    """The bits of `masks.mark_legal_cells`. Zero off the map, and in padding."""
    entities: np.ndarray
    """ENTITY [N]. A frame's entities are its observation's units, in the same order."""

    def __len__(self) -> int:
        return len(self.frames)

    @cached_property
    def starts(self) -> Int[np.ndarray, " B+1"]:
        """Where each frame's entities begin."""
        return np.concatenate([[0], self.frames["entity_count"].cumsum()])

    def span(self, first: int, end: int) -> "Features":
        entities = self.entities[self.starts[first] : self.starts[end]]
        return Features(self.frames[first:end], self.planes[first:end], self.cells[first:end], entities)

    @classmethod
    def join(cls, parts: Sequence["Features"]) -> "Features":
        """Smaller maps are padded to the largest, which changes no output of the network."""
        height, width = map(max, zip(*{part.cells.shape[1:] for part in parts}, strict=True))
        count, first = sum(map(len, parts)), 0
        planes = np.zeros((count, height, width, PLANE_COUNT), np.uint8)
        cells = np.zeros((count, height, width), np.uint8)
        for part in parts:
            frames, rows, columns = part.cells.shape
            place = np.s_[first : first + frames, :rows, :columns]
            planes[place], cells[place], first = part.planes, part.cells, first + frames
        return cls(
            join_records([part.frames for part in parts]),
            planes,
            cells,
            join_records([part.entities for part in parts]),
        )


def join_records(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """`np.concatenate`, less the field-by-field work that it does on structured arrays."""
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)


@kernel
def _describe_side(observation: Record, work: Record, state: UInt8[np.ndarray, " S"]) -> None:
    take_census(observation, work.census)
    assess(observation, work.situation)
    describe_state(observation, work.census, work.situation, state)


@kernel
def _describe_seat(seat: Record, census: Record, frame: Record) -> None:
    frame.last_function, frame.last_delay = seat.last_function, seat.last_delay
    describe_goal(seat.goal, frame.goal)
    for place in range(ORDER_LENGTH):
        frame.order[place] = seat.goal.order[place]
    list_outstanding(seat.goal.order, census, frame.order[ORDER_LENGTH:])
    for place in range(LOOKAHEAD):
        frame.outstanding_functions[place] = PRODUCTS[frame.order[ORDER_LENGTH + place]].function


@entry_kernel
def _featurise(
    observations: np.ndarray,
    seats: np.ndarray,
    sides: Int[np.ndarray, " B"],
    opponents: Int[np.ndarray, " B"],
    allowed: Bool[np.ndarray, " F"],
    cell_size: int,
    max_attended: int,
    frames: np.ndarray,
    planes: UInt8[np.ndarray, "B H W C"],
    cells: UInt8[np.ndarray, "B H W"],
    entities: np.ndarray,
    work: Record,
) -> None:
    first = 0
    for row, side in enumerate(sides):
        observation, frame = observations[side], frames[row]
        if opponents[row] >= 0:
            _describe_side(observations[opponents[row]], work, frame.opponent_state)
        _describe_side(observation, work, frame.state)
        frame.loop, frame.entity_count = observation.loop, observation.unit_count
        _describe_seat(seats[side], work.census, frame)
        mark_legal_functions(observation, work.census, allowed, frame.legal)
        draw_planes(observation, cell_size, planes[row], cells[row])
        own_entities = entities[first : first + observation.unit_count]
        describe_units(observation, work.census, work.situation, cell_size, own_entities)
        choose_attended(observation, max_attended, own_entities)
        first += observation.unit_count


def featurise(
    observations: np.ndarray,
    seats: np.ndarray,
    sides: Int[np.ndarray, " B"],
    allowed: Bool[np.ndarray, " F"],
    config: ModelConfig,
    opponents: Int[np.ndarray, " B"] | None = None,
) -> Features:
    """`opponents` indexes the other side's latest observation, for the critic; -1 where there is none."""
    stride = 2 ** (len(config.map_channels) - 1)
    height, width = (
        -(-int(observations["map"][extent][sides].max()) // (config.cell_size * stride)) * stride
        for extent in ("height", "width")
    )
    features = Features(
        np.zeros(len(sides), FRAME),
        np.zeros((len(sides), height, width, PLANE_COUNT), np.uint8),
        np.zeros((len(sides), height, width), np.uint8),
        np.zeros(observations["unit_count"][sides].sum(), ENTITY),
    )
    opponents = np.full(len(sides), -1) if opponents is None else opponents
    arrays = features.frames, features.planes, features.cells, features.entities, scratch(_WORK)
    _featurise(observations, seats, sides, opponents, allowed, config.cell_size, config.max_attended, *arrays)
    return features
