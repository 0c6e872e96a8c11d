"""The network's sizes."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from alphastar.game.action import MAX_DELAY
from alphastar.game.observation import MAX_UNITS
from alphastar.settings import Settings

_MOST_WEIGHTS, _WIDEST, _DEEPEST, _MOST_CHANNELS, _MOST_SCALES = 500_000_000, 4096, 64, 512, 6


class ModelConfig(Settings):
    unit_width: PositiveInt = 32
    unit_layers: NonNegativeInt = 1
    unit_heads: PositiveInt = 2
    unit_feed_forward: PositiveInt = 64
    max_attended: int = Field(32, ge=2, le=MAX_UNITS)
    """Units that go through the transformer. The rest can still be selected and targeted."""

    cell_size: Literal[1, 2, 4, 8] = 4
    """Tiles along one side of a map cell."""
    scatter_width: PositiveInt = 8
    map_channels: tuple[PositiveInt, ...] = Field((16, 16, 32), min_length=1)
    """At full size, then after each halving."""
    map_blocks: NonNegativeInt = 1

    scalar_width: PositiveInt = 128
    order_width: PositiveInt = 8
    core_width: PositiveInt = 128
    core_layers: PositiveInt = 3

    head_width: PositiveInt = 128
    function_blocks: NonNegativeInt = 1
    key_width: PositiveInt = 32
    pointer: Literal["recurrent", "one_pass"] = "recurrent"
    location_blocks: NonNegativeInt = 1
    min_delay: int = Field(16, ge=1, le=MAX_DELAY)
    """The fewest loops between two of the agent's decisions."""

    critic_width: PositiveInt = 128
    critic_blocks: NonNegativeInt = 1

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.unit_width % self.unit_heads:
            raise ValueError("unit_width must be a multiple of unit_heads")
        return self

    @property
    def least_weights(self) -> int:
        """A lower bound from the stacks of layers, so that a giant is refused before it is built."""
        return (
            8 * self.core_layers * self.core_width**2
            + 2 * self.unit_layers * self.unit_width * (self.unit_width + self.unit_feed_forward)
            + 2 * self.function_blocks * self.head_width**2
            + 2 * self.critic_blocks * self.critic_width**2
            + 9 * (self.map_blocks + self.location_blocks) * self.map_channels[-1] ** 2
        )

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        for name, size in self:
            limit = _DEEPEST if name.endswith(("_layers", "_blocks")) else _WIDEST
            if isinstance(size, int) and size > limit:
                raise ValueError(f"{name} may be {limit:,} at most")
        if len(self.map_channels) > _MOST_SCALES or max(self.map_channels) > _MOST_CHANNELS:
            raise ValueError(f"map_channels may have {_MOST_SCALES} entries of up to {_MOST_CHANNELS}")
        if self.least_weights > _MOST_WEIGHTS:
            raise ValueError(f"these sizes give a network of over {_MOST_WEIGHTS:,} weights, the limit")
        return self
