"""A user's pseudo-reward: a function that scores what a side sees. Each step pays the rise in its score."""

import math

import numpy as np
from jaxtyping import Float, Int

from alphastar.errors import UsageError
from alphastar.game.masks import ALL_FUNCTIONS
from alphastar.scripting.importing import describe_failure, import_object
from alphastar.scripting.shipping import Shipment
from alphastar.scripting.view import View


class UserPotential:
    def __init__(self, reference: str) -> None:
        """`reference` is `py:FILE.py:FUNCTION` or `py:package.module:FUNCTION`."""
        function = import_object(reference.removeprefix("py:"))
        if not callable(function):
            raise UsageError(f"The reward {reference} is not a function.")
        self._name, self._code = reference, Shipment(function, function.__module__)

    def __call__(self, observations: np.ndarray, sides: Int[np.ndarray, " B"]) -> Float[np.ndarray, " B"]:
        return np.array([self._score(View(observations, side, ALL_FUNCTIONS)) for side in sides.tolist()])

    def _score(self, view: View) -> float:
        function = self._code.open()
        try:
            score = function(view)
        except Exception as error:
            raise UsageError(
                f"The reward {self._name} failed at loop {view.loop}:\n{describe_failure(error)}"
            ) from error
        if not isinstance(score, int | float | np.number | np.bool_) or not math.isfinite(score):
            raise UsageError(f"The reward {self._name} gave {score!r:.40}. It must give a finite number.")
        return float(score)
