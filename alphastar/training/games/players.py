"""Who can play, by the names that users type."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path
from typing import TypeAlias

import numpy as np

from alphastar.bots import catalogue
from alphastar.bots.catalogue import Bot, Script
from alphastar.errors import UsageError, suggest
from alphastar.game.engine import Computer
from alphastar.game.statistic import Statistic
from alphastar.model.card import SUFFIX, AgentCard, read_card
from alphastar.sc2.computer import BUILDS, DIFFICULTIES, check_computer
from alphastar.scripting.bot import PythonBot, check_bot
from alphastar.scripting.importing import import_object
from alphastar.scripting.shipping import Shipment
from alphastar.training.run.roster import CHAMPION, MAIN, NASH, of_race
from alphastar.training.run.run_folder import RunFolder
from league.settings import Scheme

PRETRAINED = Path(__file__).parents[2] / "pretrained"

_RACES = ("protoss", "terran", "zerg")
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


PlayerLike: TypeAlias = Player | str | PathLike[str] | PythonBot | type[PythonBot]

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


def _python_player(bot: object, name: str = "") -> Player:
    """Of a PythonBot or its class."""
    example, make = check_bot(bot)
    member = Bot(example.race.title(), "python", Script(code=Shipment(make, type(example).__module__)))
    return Player(name or f"py:{example.name or type(example).__name__}", member.race, member.kind, (member,))


def _pretrained_files() -> dict[str, Path]:
    paths = {f"pretrained:{race}": PRETRAINED / f"{race}{SUFFIX}" for race in _RACES}
    return {name: path for name, path in paths.items() if path.is_file()}


def _pretrained_player(name: str) -> Player:
    files = _pretrained_files()
    if name not in files:
        hint = (
            f"It has {', '.join(files)}." if files else "It has none; `alphastar train demo` makes an agent."
        )
        raise UsageError(f"This version of alphastar has no agent {name}. {hint}")
    return _agents_player(name, "pretrained", {files[name]: 1.0})


def run_player(name: str, run: RunFolder, member: str) -> Player:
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


def load_player(player: PlayerLike) -> Player:
    """From a name as the commands take it, the path of an agent file, or a PythonBot or its class."""
    if isinstance(player, Player):
        return player
    if isinstance(player, str):
        return replace(find_player(player), name=player)
    if isinstance(player, PathLike):
        return agent_player(fspath(player), Path(player))
    return _python_player(player)


def find_player(name: str) -> Player:
    """An agent file, `RUN:NAME`, `pretrained:RACE`, `bot:NAME`, `py:FILE:CLASS` or `sc2:DIFFICULTY`.

    A `py:` name runs code, so give this only names that the user wrote, and none out of a stored run.
    """
    source, _, member = name.rpartition(":")
    is_in_folder = bool(source) and Path(source).is_dir()
    if Path(name).is_file():
        return agent_player(name, Path(name))
    if name.startswith("py:") and not is_in_folder:
        return _python_player(import_object(name.removeprefix("py:")), name)
    if source == "pretrained" and (member.lower() in _RACES or not is_in_folder):
        return _pretrained_player(name.lower())
    if name.startswith("sc2:") and not (
        _MIXTURE.fullmatch(member) or member in (CHAMPION, *RunFolder(Path(source)).agent_names())
    ):
        return _parse_computer(name)
    if source == "bot":
        if (bot := BOTS.get(name) or BOTS.get(f"bot:protoss-{member}")) is None:
            raise UsageError(f"There is no bot {member!r}.{suggest(name, BOTS)}")
        return bot
    if is_in_folder:
        return run_player(name, RunFolder(Path(source)), member)
    if Path(name).is_dir():
        raise UsageError(f"{name} is a folder. Name one of its players, such as {name}:main.")
    runs = (f"{path.parent}:{member}" for path in Path(source).parent.glob("*/run.json"))
    nearby = [*BOTS, *runs, *map(str, Path(name).parent.glob("*.agent"))]
    raise UsageError(
        f"There is no player {name!r}. Give an agent file, RUN:NAME, pretrained:RACE, bot:NAME or "
        f"py:FILE.py:CLASS; `alphastar players` lists them.{suggest(name, nearby)}"
    )


def list_players(run: RunFolder | None) -> list[dict[str, str]]:
    others = (
        *map(_pretrained_player, _pretrained_files()),
        *BOTS.values(),
        *map(computer_player, DIFFICULTIES),
    )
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
