"""What one learner wants besides winning, and how that and its hyperparameters vary in a fork."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from jaxtyping import Bool
from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, field_validator

from alphastar.errors import suggest
from alphastar.game.projection import project
from alphastar.game.rules import PRODUCTS, UNIT_RULES, Kind, product_index
from alphastar.game.statistic import ORDER_LENGTH, Statistic
from alphastar.game.vocabulary import UNITS, UPGRADES
from alphastar.learning.config import ReinforcementConfig, Share
from alphastar.learning.pseudo_rewards import Incentive
from alphastar.settings import Settings

SCALABLE = tuple(
    name for name in ReinforcementConfig.model_fields if name.endswith(("learning_rate", "_weight"))
)
_MUTATED_COUNTS = (5, 10, 20)


def _order_alone(value: Any) -> Any:
    return {"order": value} if isinstance(value, list | tuple) else value


class Motivation(Settings):
    follow: Annotated[Statistic | None, BeforeValidator(_order_alone)] = None
    """The one z that it plays, and is always rewarded for. A list is a build order."""
    make: str = ""
    """A unit type that it is rewarded for making, up to `count` of them in a game."""
    count: PositiveInt = 10
    rival: str = ""
    """The player that it spends most of its games on."""

    @field_validator("follow")
    @classmethod
    def _fits_z(cls, goal: Statistic | None) -> Statistic | None:
        if goal and len(goal.order) > ORDER_LENGTH:
            raise ValueError(f"a build order has at most {ORDER_LENGTH} items")
        for name in goal.upgrades if goal else ():
            if name not in UPGRADES:
                raise ValueError(f"there is no upgrade {name!r}.{suggest(name, UPGRADES.names)}")
        return goal

    def check(self, race: str, supported: Bool[np.ndarray, " F"]) -> None:
        """Raises ValueError if a player of this race could never do as it asks."""
        own = [row["name"] for row in UNITS.rows if row["race"] == race]
        followed = (*self.follow.order, *self.follow.units) if self.follow else ()
        for name in (*followed, *([self.make] if self.make else [])):
            if name not in own:
                raise ValueError(f"{race} has no unit {name!r}.{suggest(name, own)}")
            function = PRODUCTS["function"][product_index(name)]
            if not (function and supported[function]):
                raise ValueError(f"the engine cannot make a {name}")
        for name in followed:
            if not UNIT_RULES["is_ordered"][UNITS[name]]:
                raise ValueError(f"a z holds no workers or supply buildings, so leave out {name}")


class Traits(Motivation):
    """All that the league keeps for one learner."""

    scales: dict[str, PositiveFloat] = Field(default_factory=dict)
    """Factors on settings of `rl`, so that a change to the run's settings still reaches every learner."""

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def tune(self, config: ReinforcementConfig) -> ReinforcementConfig:
        config = config.model_copy(
            update={name: getattr(config, name) * scale for name, scale in self.scales.items()}
        )
        # The opening KL would hold it to the teacher's army.
        return config.model_copy(update={"opening_kl_weight": 0.0}) if self.make else config

    def incentive(self, config: ReinforcementConfig, is_dealt_z: bool) -> Incentive:
        """A learner with a z or a unit of its own has those rewards always, and no others."""
        if not self.follow and not self.make:
            return Incentive((config.pseudo_reward_share * is_dealt_z,) * 3, config.z_share * is_dealt_z)
        goal = self.follow or Statistic()
        chances = bool(goal.order), bool(goal.units), bool(goal.upgrades)
        return Incentive(chances, unit=UNITS[self.make] if self.make else 0, count=self.count)

    def goal(self, allowed: Bool[np.ndarray, " F"]) -> Statistic | None:
        return self.follow and project(self.follow, allowed).statistic


class MutationConfig(Settings):
    scaled: tuple[str, ...] = ("learning_rate", "entropy_weight", "teacher_kl_weight")
    """Settings of `rl`. In a fork, each is multiplied or divided by `factor`."""
    factor: float = Field(1.25, ge=1, le=10)
    motivation_probability: Share = 0.5
    """The chance that a fork draws a new motivation."""

    @field_validator("scaled")
    @classmethod
    def _can_be_scaled(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in set(names) - set(SCALABLE):
            raise ValueError(f"{name!r} is not a rate or a weight of [rl].{suggest(name, SCALABLE)}")
        return names


def mutate(
    inherited: Mapping[str, Any],
    config: MutationConfig,
    goals: Sequence[Statistic],
    nemesis: str,
    rng: np.random.Generator,
) -> dict[str, Any]:
    """A new motivation is one of `goals`, an army unit that they name, `nemesis` as a rival, or none."""
    traits = Traits.model_validate(inherited)
    scales = traits.scales | {
        name: round(traits.scales.get(name, 1) * config.factor ** rng.choice((-1, 1)).item(), 6)
        for name in config.scaled
    }
    if rng.random() < config.motivation_probability:
        named = sorted({name for goal in goals for name in (*goal.order, *goal.units)})
        army = [name for name in named if UNIT_RULES["kind"][UNITS[name]] == Kind.ARMY]
        kinds = [
            [Traits()],
            [Traits(follow=goal) for goal in goals if goal.order],
            [Traits(make=name, count=count) for name in army for count in _MUTATED_COUNTS],
            [Traits(rival=nemesis)] if nemesis else [],
        ]
        kinds = [options for options in kinds if options]
        options = kinds[rng.integers(len(kinds))]
        traits = options[rng.integers(len(options))]
    return traits.model_copy(update={"scales": scales}).to_json()
