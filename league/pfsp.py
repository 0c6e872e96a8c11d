"""Prioritised fictitious self-play: weights over opponents, from the learner's win rate x against each."""

import numpy as np
from jaxtyping import Float


def hard_weights(win_rates: Float[np.ndarray, " P"], exponent: float) -> Float[np.ndarray, " P"]:
    """(1 - x)^p: most games go to the opponents that beat the learner."""
    return (1 - win_rates) ** exponent


def variance_weights(win_rates: Float[np.ndarray, " P"]) -> Float[np.ndarray, " P"]:
    """x (1 - x): a curriculum of opponents at the learner's own level."""
    return win_rates * (1 - win_rates)


def capped_weights(win_rates: Float[np.ndarray, " P"]) -> Float[np.ndarray, " P"]:
    """min(0.5, 1 - x): every opponent not yet beaten counts the same, so no hopeless one takes over."""
    return np.minimum(0.5, 1 - win_rates)


def probabilities(weights: Float[np.ndarray, " P"]) -> Float[np.ndarray, " P"]:
    """Weights scaled to a sum of 1. Uniform if they all vanish, as when the learner wins every game."""
    total = weights.sum()
    return weights / total if total > 0 else np.full(len(weights), 1 / len(weights))
