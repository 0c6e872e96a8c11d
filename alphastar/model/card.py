"""All that an agent file says besides its weights. It is read without torch."""

from pathlib import Path

import pydantic
import safetensors

from alphastar.errors import UsageError
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import VOCABULARY_HASH
from alphastar.model.config import ModelConfig
from alphastar.settings import Settings

SUFFIX = ".agent"
VERSION = 1


class AgentCard(Settings):
    race: str
    model: ModelConfig
    functions: tuple[str, ...]
    """Those that it has learnt. It never chooses another, even on an engine that has more."""
    goals: tuple[Statistic, ...] = pydantic.Field(min_length=1)
    """The z that it was trained to follow, which matches draw from."""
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
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
    except (safetensors.SafetensorError, OSError) as error:
        raise UsageError(f"{path} is not an agent file, or is damaged: {error}.") from error
    if "alphastar_agent" not in metadata:
        raise UsageError(f"{path} holds weights, but not those of an alphastar agent.")
    if (metadata["alphastar_agent"], metadata.get("vocabulary")) != (str(VERSION), VOCABULARY_HASH):
        raise UsageError(
            f"{path} was written by a newer alphastar, or with other tables. Upgrade to read it."
        )
    try:
        return AgentCard.model_validate_json(metadata.get("card", "")), metadata
    except pydantic.ValidationError as error:
        raise UsageError(f"{path} has a damaged header: {error.errors()[0]['msg']}.") from error
