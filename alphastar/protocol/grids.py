"""The real game's raw grids as arrays, indexed [y, x] in world coordinates."""

import numpy as np
from jaxtyping import Bool, UInt8

from alphastar.protocol import Message


def read_image(image: Message) -> UInt8[np.ndarray, "H W"]:
    """An `ImageData`. Rows are not padded, and bits come high first."""
    pixels = np.frombuffer(image.data, np.uint8)
    if image.bits_per_pixel == 1:
        pixels = np.unpackbits(pixels, count=image.size.x * image.size.y)
    return pixels.reshape(image.size.y, image.size.x)


def read_ground(
    start: Message,
) -> tuple[Bool[np.ndarray, "H W"], Bool[np.ndarray, "H W"], UInt8[np.ndarray, "H W"]]:
    """A `StartRaw`'s pathable tiles, buildable tiles and elevation, with nothing standing on them."""
    pathing, placement, elevation = map(
        read_image, (start.pathing_grid, start.placement_grid, start.terrain_height)
    )
    if start.pathing_grid.bits_per_pixel != 1:
        # Builds before 4.9 start at the top row, mark what is blocked, and span heights from -100 to 100.
        elevation = np.rint((elevation * (200 / 255) - 100) * 8 + 127).clip(0, 255).astype(np.uint8)
        pathing, placement, elevation = (pathing == 0)[::-1], placement[::-1], elevation[::-1]
    # The pathing grid has holes for the buildings in view. The placement grid has none, and fills them.
    return (pathing > 0) | (placement > 0), placement > 0, elevation
