"""Main agents that each keep to one teacher's style, so that the counters to a rush stay in the league."""

from alphastar.bots.styles import RACE_STYLES, Style
from alphastar.game.statistic import Statistic
from alphastar.training.run.config import LearnerConfig, RunConfig

# A z alone does not hold a learner: it swaps its army for the cheapest one, and then its opening.
_PAID_UNITS = 24
_SCALES = {
    "own_weight": 0.25,  # Its whole army is worth half of what a win is over a loss.
    "learning_rate": 0.5,
    "build_order_weight": 2.0,
    "teacher_kl_weight": 3.0,
}
_LONG_TRACES = {"td_lambda": 0.97, "vtrace_lambda": 0.98}  # Short ones lean on a critic that favours a rush.


def specialist(config: RunConfig, race: str, style: Style, changes: LearnerConfig) -> LearnerConfig:
    """`changes` is the user's table for it, which goes over these settings."""
    rl = {name: getattr(config.rl, name) * scale for name, scale in _SCALES.items()} | _LONG_TRACES
    settings = {
        "race": race,
        "games": config.league.games.specialist,
        "follow": style.statistic,
        "make": style.army.split()[0],
        "count": _PAID_UNITS,
    }
    return LearnerConfig.model_validate(settings | changes.model_dump() | {"rl": rl | changes.rl})


def specialists_goals(config: RunConfig, race: str) -> list[Statistic]:
    return [RACE_STYLES[race][style].statistic for style in config.league.specialists]
