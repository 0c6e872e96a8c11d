"""Who can play, by the names that users type."""

import re
from dataclasses import dataclass
from pathlib import Path

from alphastar.bots import catalogue
from alphastar.bots.catalogue import Bot
from alphastar.errors import UsageError, suggest
from alphastar.game.engine import Computer
from alphastar.model.card import AgentCard, read_card
from alphastar.sc2.computer import BUILDS, DIFFICULTIES, check_computer
from alphastar.training.run_folder import MAIN, NASH, RunFolder

_COMPUTER_RACES = ("Protoss", "Terran", "Zerg", "Random")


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


BOTS = {
    f"bot:{name}": Player(f"bot:{name}", bot.race, bot.kind, (bot,)) for name, bot in catalogue.BOTS.items()
}
TEACHER = BOTS["bot:protoss-teacher"]


def agent_player(name: str, path: Path) -> Player:
    card = read_card(path)
    return Player(name, card.race, "agent", (path,), card=card)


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


def _nash_player(name: str, run: RunFolder) -> Player:
    weights = {member: share for member, share in run.mixture().weights.items() if share}
    paths = tuple(map(run.existing_agent, weights))
    card = read_card(paths[0])
    return Player(name, card.race, "mixture", paths, tuple(weights.values()), card)


def find_player(name: str) -> Player:
    """An agent file, `RUN:NAME`, `bot:NAME` or `sc2:DIFFICULTY`."""
    source, _, member = name.rpartition(":")
    if Path(name).is_file():
        return agent_player(name, Path(name))
    if name.startswith("sc2:") and member not in (NASH, *RunFolder(Path(source)).agent_names()):
        return _parse_computer(name)
    if source == "bot":
        if (bot := BOTS.get(name) or BOTS.get(f"bot:protoss-{member}")) is None:
            raise UsageError(f"There is no bot {member!r}.{suggest(name, BOTS)}")
        return bot
    if source and Path(source).is_dir():
        run = RunFolder(Path(source))
        run.manifest()
        return _nash_player(name, run) if member == NASH else agent_player(name, run.existing_agent(member))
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
    race, names = run.manifest().config.game.race, run.agent_names()
    kinds = dict.fromkeys(names, "agent") | ({NASH: "mixture"} if MAIN in names else {})
    return [
        {"name": f"{run.root}:{name}", "race": race, "kind": kind} for name, kind in kinds.items()
    ] + listed
