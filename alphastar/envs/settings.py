"""What all the environments take as keywords."""

from pathlib import Path
from typing import Any, Literal, Self

import pydantic
from pydantic import Field, field_validator

from alphastar.errors import UsageError
from alphastar.game.action import MAX_DELAY
from alphastar.game.bitmap import MAX_MAP_SIDE
from alphastar.game.observation import MAX_UNITS
from alphastar.game.rate_limit import MAX_ACTIONS, WINDOW_LOOPS
from alphastar.settings import Settings
from alphastar.validation import explain

_ARGUMENTS = ("opponent", "race", "races", "side")
_FEWEST_STEP_LOOPS = -(-WINDOW_LOOPS // MAX_ACTIONS)


class EnvSettings(Settings):
    map: str | None = None
    """A map or a scenario. By default those that an opposing agent was trained on, or else `small`."""
    minutes: float | None = Field(None, ge=0.1, le=120)
    """The time limit. A scenario has its own."""
    engine: Literal["sim", "sc2"] = "sim"
    step_loops: int = Field(16, le=MAX_DELAY)
    max_units: int = Field(256, ge=1, le=MAX_UNITS)
    resolution: int = Field(64, ge=1, le=MAX_MAP_SIDE)
    """Cells along each side of the minimap, and of the grid that actions aim at."""
    functions: tuple[str, ...] | None = None
    """By default, all that the race has."""
    save_replays: Path | None = None
    render_mode: None = None
    """Libraries pass this. To watch games, save their replays."""

    @field_validator("step_loops")
    @classmethod
    def _keeps_to_the_rate_limit(cls, loops: int) -> int:
        if loops < _FEWEST_STEP_LOOPS:
            raise ValueError(
                f"it must be {_FEWEST_STEP_LOOPS} or more, since the rate limit is {MAX_ACTIONS} actions in "
                f"{WINDOW_LOOPS} loops"
            )
        return loops

    @classmethod
    def read(cls, options: dict[str, Any]) -> Self:
        try:
            return cls(**options)
        except pydantic.ValidationError as error:
            raise UsageError(f"Bad option: {explain(error, cls, _ARGUMENTS)}") from error
