"""What a user's bot is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import deepcopy
from functools import partial

from alphastar.errors import UsageError, suggest
from alphastar.game.action import MAX_DELAY
from alphastar.game.vocabulary import RACES
from alphastar.scripting.importing import describe_failure
from alphastar.scripting.view import Order, View


class PythonBot(ABC):
    """Subclass this. Each game gets a new instance of a class, or a deep copy of an instance."""

    race: str = "Protoss"
    name: str = ""
    """In results and replays. By default, the class's."""
    delay: int = 8
    """Game loops until the next step, from 1 to 128. A step may change it. The rate limit may lengthen it."""

    @abstractmethod
    def step(self, view: View) -> Order | None:
        """One decision: an order that `view` made, or None to wait."""


def check_bot(bot: object) -> tuple[PythonBot, Callable[[], PythonBot]]:
    """Given a PythonBot or its class: an instance, and what makes one for each game."""
    make: Callable[[], PythonBot]
    if isinstance(bot, PythonBot):
        make, name = partial(deepcopy, bot), type(bot).__name__
    elif isinstance(bot, type) and issubclass(bot, PythonBot):
        make, name = bot, bot.__name__
    else:
        shown = getattr(bot, "__name__", None) or f"A value of type {type(bot).__name__}"
        raise UsageError(f"{shown} is not a player. A bot of your own is a subclass of alphastar.PythonBot.")
    try:
        example = make()
    except Exception as error:
        raise UsageError(f"The bot {name} cannot be made:\n{describe_failure(error)}") from error
    if str(example.race).title() not in RACES[1:]:
        raise UsageError(
            f"The bot {name} has the race {example.race!r}.{suggest(str(example.race), RACES[1:])}"
        )
    return example, make


def take_step(bot: PythonBot, view: View) -> Order | None:
    """A failure ends the match, since games with a broken bot would say nothing of it."""
    name = type(bot).__name__
    try:
        order = bot.step(view)
    except Exception as error:
        raise UsageError(f"The bot {name} failed at loop {view.loop}:\n{describe_failure(error)}") from error
    if order is not None and not (isinstance(order, Order) and order.view is view):
        found = "an order of an earlier step" if isinstance(order, Order) else f"a {type(order).__name__}"
        raise UsageError(
            f"{name}.step returned {found}. Return one order that this step's view made, or None."
        )
    if bot.delay not in range(1, MAX_DELAY + 1):
        raise UsageError(
            f"{name}.delay is {bot.delay!r}. Give a whole number of loops from 1 to {MAX_DELAY}."
        )
    return order
