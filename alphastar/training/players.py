"""Who can play, by the names that users type."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from alphastar.bots import catalogue
from alphastar.bots.catalogue import Bot
from alphastar.errors import UsageError, suggest
from alphastar.game.engine import Computer
from alphastar.game.statistic import Statistic
from alphastar.model.card import AgentCard, read_card
from alphastar.sc2.computer import BUILDS, DIFFICULTIES, check_computer
from alphastar.training.roster import CHAMPION, MAIN, NASH, of_race
from alphastar.training.run_folder import RunFolder
from league.settings import Scheme

_COMPUTER_RACES = ("Protoss", "Terran", "Zerg", "Random")
_MIXTURE = re.compile(rf"(?:(?P<race>protoss|terran|zerg)_)?(?:{NASH}|top(?P<size>[0-9]{{1,6}}))")


Member = Bot | Path | Computer


@dataclass(frozen=True)
class Player:
    name: str
    race: str
    kind: str
    members: tuple[Member, ...]
    """Each game draws one. A Path is an agent file."""
    shares: tuple[float, ...] = (1.0,)
    card: AgentCard | None = None
    own_goals: Mapping[int, Statistic] = field(default_factory=dict, hash=False)
    """By their places among the members, the z of the agents that play one alone."""

    def draw(self, rng: np.random.Generator) -> int:
        """The place of one game's member."""
        return int(rng.choice(len(self.members), p=np.divide(self.shares, sum(self.shares))))


BOTS = {
    f"bot:{name}": Player(f"bot:{name}", bot.race, bot.kind, (bot,)) for name, bot in catalogue.BOTS.items()
}
TEACHER = BOTS["bot:protoss-teacher"]


def teacher_of(race: str) -> Player:
    return BOTS[f"bot:{race.lower()}-teacher"]


def agent_player(name: str, path: Path) -> Player:
    return _agents_player(name, "agent", {path: 1.0})


def _agents_player(name: str, kind: str, shares: Mapping[Path, float]) -> Player:
    cards = [read_card(path) for path in shares]
    own_goals = {place: card.own_goal for place, card in enumerate(cards) if card.own_goal}
    card = min(cards, key=lambda card: card.keeps_goal)
    return Player(name, card.race, kind, tuple(shares), tuple(shares.values()), card, own_goals)


def computer_player(difficulty: str, build: str = "RandomBuild", race: str = "Protoss") -> Player:
    computer = Computer(difficulty, build)
    check_computer(computer)
    options = [option for option in (build, race) if option not in ("RandomBuild", "Protoss")]
    return Player(":".join(["sc2", difficulty, *options]), race, "computer", (computer,))


def _parse_computer(name: str) -> Player:
    """`sc2:DIFFICULTY`, then a build or a race or both, in any case."""
    known = {word.lower(): word for word in (*DIFFICULTIES, *BUILDS, *_COMPUTER_RACES)}
    difficulty, *options = (
        known.get(re.sub("[-_ ]", "", word).lower(), word) for word in name.split(":")[1:]
    )
    build = next((option for option in options if option not in _COMPUTER_RACES), "RandomBuild")
    return computer_player(
        difficulty, build, next((option for option in options if option in _COMPUTER_RACES), "Protoss")
    )


def _run_player(name: str, run: RunFolder, member: str) -> Player:
    own_race = run.manifest().config.game.race
    if not (wanted := _MIXTURE.fullmatch(member)):
        return agent_player(name, run.existing_agent(run.champion() if member == CHAMPION else member))
    size = int(wanted["size"]) if wanted["size"] else None
    mixture = run.mixture((wanted["race"] or own_race).title(), size)
    if mixture.left_out:
        print(
            f"{name} leaves out players whose games are yet to come: {', '.join(mixture.left_out)}.",
            file=sys.stderr,
        )
    shares = {run.existing_agent(one): share for one, share in mixture.weights.items() if share}
    return _agents_player(name, "mixture", shares)


def find_player(name: str) -> Player:
    """An agent file, `RUN:NAME`, `bot:NAME` or `sc2:DIFFICULTY`."""
    source, _, member = name.rpartition(":")
    if Path(name).is_file():
        return agent_player(name, Path(name))
    if name.startswith("sc2:") and not (
        _MIXTURE.fullmatch(member) or member in (CHAMPION, *RunFolder(Path(source)).agent_names())
    ):
        return _parse_computer(name)
    if source == "bot":
        if (bot := BOTS.get(name) or BOTS.get(f"bot:protoss-{member}")) is None:
            raise UsageError(f"There is no bot {member!r}.{suggest(name, BOTS)}")
        return bot
    if source and Path(source).is_dir():
        return _run_player(name, RunFolder(Path(source)), member)
    if Path(name).is_dir():
        raise UsageError(f"{name} is a folder. Name one of its players, such as {name}:main.")
    raise UsageError(
        f"There is no player {name!r}. Give an agent file, RUN:NAME or bot:NAME; "
        "`alphastar players` lists them."
    )


def list_players(run: RunFolder | None) -> list[dict[str, str]]:
    others = *BOTS.values(), *map(computer_player, DIFFICULTIES)
    listed = [{"name": player.name, "race": player.race, "kind": player.kind} for player in others]
    if run is None:
        return listed
    config, names = run.manifest().config, run.agent_names()
    own = [(name, read_card(run.agent(name)).race, "agent") for name in names]
    if MAIN in names:
        own += (
            [(CHAMPION, config.game.race, "agent")] if config.league.rules.scheme is Scheme.CHAMPION else []
        )
        own += [(of_race(config, race, NASH), race, "mixture") for race in config.races]
    return [{"name": f"{run.root}:{name}", "race": race, "kind": kind} for name, race, kind in own] + listed
