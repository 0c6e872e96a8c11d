"""Our network at the sizes of two other open AlphaStars. docs/speed.md lists where the layers differ."""

from dataclasses import dataclass

from alphastar.model.config import ModelConfig

UNITS_IN_VIEW = 150


@dataclass(frozen=True)
class Peer:
    model: ModelConfig
    map: str
    selectable: int
    """Units that an acting network may choose from. With random weights it takes half, or 64 if fewer."""


DI_STAR = Peer(
    ModelConfig(
        unit_width=256,
        unit_layers=3,
        unit_heads=2,
        unit_feed_forward=1024,
        max_attended=UNITS_IN_VIEW,
        cell_size=1,
        scatter_width=32,
        map_channels=(32, 64, 128, 128),
        map_blocks=4,
        scalar_width=512,  # Twice over, which makes its 1,024.
        order_width=64,
        core_width=384,
        core_layers=3,
        head_width=1024,
        function_blocks=2,
        key_width=32,
        pointer="recurrent",
        location_blocks=4,
    ),
    map="160x152",
    selectable=UNITS_IN_VIEW,
)

MINI_ALPHASTAR = Peer(
    ModelConfig(
        unit_width=64,
        unit_layers=3,
        unit_heads=2,
        unit_feed_forward=256,
        max_attended=UNITS_IN_VIEW,
        cell_size=1,
        scatter_width=16,
        map_channels=(16, 48, 32, 32),
        map_blocks=4,
        scalar_width=128,
        order_width=16,
        core_width=128,
        core_layers=1,
        head_width=256,
        function_blocks=4,
        key_width=16,
        pointer="recurrent",
        location_blocks=4,
    ),
    map="64x64",
    selectable=24,  # It selects 12 at most.
)
