"""Steps a second of the environments under random actions, over whole games and the resets between them."""

from typing import Any

import numpy as np

from alphastar.bench.timing import rate
from alphastar.envs import StarCraftEnv, StarCraftParallelEnv, StarCraftVectorEnv

_STEPS, _VECTOR_GAMES, _VECTOR_STEPS = 3000, 64, 500
_PLACES: dict[str, dict[str, Any]] = {
    "small": {"map": "small"},
    "fight": {"map": "stalkers-and-zealots", "max_units": 16},
}


def _random_actions(sizes: np.ndarray, count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(sizes, size=(count, *sizes.shape))


def _single(options: dict[str, Any]) -> float:
    env = StarCraftEnv(**options)
    actions = _random_actions(env.action_space.nvec, _STEPS)
    env.reset(seed=0)
    env.step(actions[0])

    def work() -> int:
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        return _STEPS

    return rate(work)


def _parallel(options: dict[str, Any]) -> float:
    env = StarCraftParallelEnv(**options)
    actions = _random_actions(np.stack([space.nvec for space in env.action_spaces.values()]), _STEPS)
    env.reset(seed=0)

    def work() -> int:
        for pair in actions:
            env.step(dict(zip(env.agents, pair, strict=True)))
            if not env.agents:
                env.reset()
        return _STEPS

    return rate(work)


def _vector(options: dict[str, Any]) -> float:
    envs = StarCraftVectorEnv(_VECTOR_GAMES, **options)
    actions = _random_actions(np.tile(envs.single_action_space.nvec, (_VECTOR_GAMES, 1)), _VECTOR_STEPS)
    envs.reset(seed=0)
    return rate(lambda: sum(len(envs.step(rows)[1]) for rows in actions))


def measure() -> dict[str, float]:
    return {
        f"env_{form}_{place}_steps_per_s": timed(options)
        for form, timed in (("single", _single), ("parallel", _parallel), ("vector", _vector))
        for place, options in _PLACES.items()
    }
