"""The game as Gymnasium and PettingZoo environments. Importing this registers `StarCraft-v0`."""

import gymnasium

from alphastar.envs.parallel import StarCraftParallelEnv
from alphastar.envs.single import StarCraftEnv
from alphastar.envs.vector import StarCraftVectorEnv

__all__ = ["StarCraftEnv", "StarCraftParallelEnv", "StarCraftVectorEnv"]

gymnasium.register(
    "StarCraft-v0", f"{__name__}:StarCraftEnv", vector_entry_point=f"{__name__}:StarCraftVectorEnv"
)
