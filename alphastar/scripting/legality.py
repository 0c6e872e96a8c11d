"""The masks, for code in plain Python."""

import numpy as np
from jaxtyping import Bool, Int

from alphastar.game.census import CENSUS, take_census
from alphastar.game.jit import entry_kernel
from alphastar.game.masks import mark_legal_functions
from alphastar.game.vocabulary import FUNCTION_COUNT


@entry_kernel
def _assess(
    observations: np.ndarray,
    sides: Int[np.ndarray, " B"],
    allowed: Bool[np.ndarray, " F"],
    censuses: np.ndarray,
    legal: Bool[np.ndarray, "B F"],
) -> None:
    for row in range(len(sides)):
        take_census(observations[sides[row]], censuses[row])
        mark_legal_functions(observations[sides[row]], censuses[row], allowed, legal[row])


def assess(
    observations: np.ndarray, sides: Int[np.ndarray, " B"], allowed: Bool[np.ndarray, " F"]
) -> tuple[np.ndarray, Bool[np.ndarray, "B F"]]:
    """Each side's CENSUS, and which of the allowed functions are legal for it."""
    censuses, legal = np.zeros(len(sides), CENSUS), np.zeros((len(sides), FUNCTION_COUNT), bool)
    _assess(observations, sides, allowed, censuses, legal)
    return censuses, legal
