"""Features are bytes, so that unrolls are cheap to keep and to send."""

from alphastar.game.jit import leaf

ONE = 32
"""The byte that stands for 1.0. Features lie between 0 and 8."""


@leaf
def level(value: float) -> int:
    return int(min(max(value * ONE + 0.5, 0.0), 255.0))
