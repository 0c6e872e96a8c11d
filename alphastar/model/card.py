"""All that an agent file says besides its weights. It is read without torch."""

import re
from itertools import chain
from pathlib import Path

import pydantic
import safetensors

from alphastar.errors import OtherRelease, UsageError, check_version
from alphastar.game.statistic import ORDER_LENGTH, Statistic
from alphastar.game.vocabulary import FUNCTIONS, NO_OP, RACES, UNITS, UPGRADES, VOCABULARY_HASH
from alphastar.model.config import ModelConfig
from alphastar.settings import Settings
from alphastar.validation import explain

SUFFIX = ".agent"
VERSION = 2

_LIMIT_GIB = 16


class AgentCard(Settings):
    race: str
    model: ModelConfig
    functions: tuple[str, ...]
    """Those that it has learnt. It never chooses another, even on an engine that has more."""
    goals: tuple[Statistic, ...] = pydantic.Field(min_length=1)
    """The z that it was trained to follow, which a match can deal to it."""
    keeps_goal: bool = False
    """It has one z, and plays that whatever it is dealt."""
    engine: str
    rules_hash: str
    maps: tuple[str, ...]
    time_limit_loops: int
    frames: int = 0
    """Of reinforcement learning."""

    @property
    def own_goal(self) -> Statistic | None:
        return self.goals[0] if self.keeps_goal else None

    def to_metadata(self) -> dict[str, str]:
        return {
            "alphastar_agent": str(VERSION),
            "vocabulary": VOCABULARY_HASH,
            "card": self.model_dump_json(),
        }


def read_card(path: Path) -> AgentCard:
    return read_header(path)[0]


def read_header(path: Path) -> tuple[AgentCard, dict[str, str]]:
    """The card, and all the file's metadata."""
    if not path.is_file():
        raise UsageError(f"The agent file {path} is missing.")
    if (size := path.stat().st_size) > _LIMIT_GIB * 2**30:
        raise UsageError(f"{path} is too large for an agent file: the limit is {_LIMIT_GIB} GiB.")
    metadata = _read_metadata(path)
    try:
        card = AgentCard.model_validate_json(metadata.get("card", ""))
    except pydantic.ValidationError as error:
        raise UsageError(f"{path} has a damaged header: {explain(error, AgentCard)}") from error
    if fault := _find_fault(card, size):
        raise UsageError(f"{path} has a damaged header: {fault}.")
    return card, metadata


def _read_metadata(path: Path) -> dict[str, str]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
    except (safetensors.SafetensorError, OSError) as error:
        raise UsageError(f"{path} is not an agent file, or is damaged: {error}.") from error
    if not re.fullmatch("[0-9]{1,9}", version := metadata.get("alphastar_agent", "")):
        raise UsageError(f"{path} holds weights, but not those of an alphastar agent.")
    check_version(path, "an agent file", int(version), VERSION)
    if metadata.get("vocabulary") != VOCABULARY_HASH:
        raise OtherRelease(f"{path} is from an alphastar with other units or functions. Use that one.")
    return metadata


def _find_fault(card: AgentCard, file_bytes: int) -> str:
    """What would otherwise go wrong only once the network is built or a game begins."""
    if card.model.least_weights > file_bytes:
        return "it asks for a network far larger than the file"
    if card.race not in RACES[1:]:
        return f"there is no race {card.race!r:.40}"
    if not card.maps or not 0 < card.time_limit_loops < 2**31:
        return "it has no maps, or no time limit that a game can have"
    if max(len(goal.order) for goal in card.goals) > ORDER_LENGTH:
        return f"a build order has over {ORDER_LENGTH} items"
    for names, table in (
        (card.functions, FUNCTIONS),
        (chain.from_iterable(goal.order + goal.units for goal in card.goals), UNITS),
        (chain.from_iterable(goal.upgrades for goal in card.goals), UPGRADES),
    ):
        if unknown := set(names).difference(table.names):
            return f"the game has no {min(unknown)!r:.40}"
    return "" if FUNCTIONS.names[NO_OP] in card.functions else "its functions lack no_op"
