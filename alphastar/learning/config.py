"""Settings of imitation and of reinforcement learning."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from alphastar.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]


class ImitationConfig(Settings):
    frames: PositiveInt = 1_500_000
    sequences: PositiveInt = 64
    """Games read side by side in one batch."""
    sequence_length: PositiveInt = 8
    learning_rate: PositiveFloat = 2e-3
    weight_decay: NonNegativeFloat = 1e-2
    held_back_games: PositiveInt = 16
    evaluations: PositiveInt = 6
    """Each one also saves a checkpoint."""
    z_share: Share = 0.6
    """Of the games, those in which the network is shown z. From the rest it learns to choose a strategy."""
    merit_power: float = Field(4, ge=0, le=32)
    """Games with their z hidden are drawn by their opening's win rate to this power."""
    keep_build_order: Share = 0.9
    """Of the games with a z, those that show this part of it."""
    keep_cumulative: Share = 0.8


class ReinforcementConfig(Settings):
    unrolls: PositiveInt = 48
    """In one batch."""
    unroll_length: PositiveInt = 32
    learning_rate: PositiveFloat = 1e-4
    critic_learning_rate: PositiveFloat = 3e-4
    critic_warm_up_frames: NonNegativeInt = 50_000
    """The policy stays frozen for so long at the start of the league."""
    adam_betas: tuple[Share, Share] = (0.0, 0.99)
    final_learning_rate_share: Share = 1.0
    """The policy's rate falls in a straight line to this share of itself, as the league runs out."""
    temperature: PositiveFloat = 1.0
    """Of the policy while it trains. Above 1 it explores more."""
    td_lambda: Share = 0.8
    vtrace_lambda: Share = 1.0
    """Below 1, advantages lean more on the critic and less on luck."""
    arguments_weight: NonNegativeFloat = 1.0
    """Of the policy gradient through every head but function and delay."""
    upgo_weight: NonNegativeFloat = 1.0
    entropy_weight: NonNegativeFloat = 1e-4
    teacher_kl_weight: NonNegativeFloat = 2e-3
    opening_kl_weight: NonNegativeFloat = 0.1
    """On the function, in the first four minutes of games with a cumulative pseudo-reward."""
    build_order_weight: NonNegativeFloat = 4.0
    cumulative_weight: NonNegativeFloat = 6.0
    z_share: Share = 0.2
    """The chance that each side of a main agent's game is dealt a z."""
    pseudo_reward_share: Share = 0.5
    """Of a main agent's games with a z, those in which each of its pseudo-rewards is on."""
    reward: str = ""
    """A user's function from a View to a score, as `py:FILE.py:NAME`. Each step pays the rise in it."""
    own_weight: NonNegativeFloat = 4.0
    """Of a learner's own reward: for making a unit type, or by a user's function."""
    max_lag_batches: PositiveInt = 64
    """An unroll begun on weights older than so many updates is dropped."""
