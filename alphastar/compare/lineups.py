"""Who plays in each measure: the players that a finished run offers, and the fixed opponents."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from alphastar.bots.catalogue import Bot
from alphastar.compare.study import Ships, Study
from alphastar.errors import UsageError
from alphastar.game.scenario import find_scenario
from alphastar.training.games.players import Player, agent_player, load_player, run_player, teacher_of
from alphastar.training.run.roster import CHAMPION, IMITATION, MAIN, NASH, of_race
from alphastar.training.run.run_folder import RunFolder
from league.members import ancestors
from league.standings import Standings

_PLAYERS = {Ships.NASH: NASH, Ships.LATEST: MAIN, Ships.CHAMPION: CHAMPION, Ships.IMITATION: IMITATION}
_LEVELS = ("easy", "medium", "hard")


def shipped(run: Path, ships: Ships, name: str) -> Player:
    return run_player(name, RunFolder(run), _PLAYERS[ships])


def first_agents(run: Path) -> list[Player]:
    config = RunFolder(run).manifest().config
    return [_member(run, of_race(config, race, IMITATION)) for race in config.races]


def population(run: Path, ships: Ships, most: int, side: str) -> list[Player]:
    """Those of its own race that the run trained: its mixture's players, then the highest rated.

    Were the imitation agent among them, a run that got worse could field it and come out level.
    """
    folder, names = RunFolder(run), [IMITATION]
    if ships is not Ships.IMITATION:
        payoff, own = folder.payoff(), folder.players_of(folder.manifest().config.game.race)
        leaders = Standings.of(payoff, IMITATION).leaders(len(payoff.players))
        names = [name for name in leaders if name in own and name != IMITATION]
    return [replace(_member(run, name), name=f"{side}:{name}") for name in names[:most]]


def main_line(run: Path, most: int) -> list[Player]:
    """The first agent, then snapshots evenly spaced along the main agent's descent, up to its last."""
    members = RunFolder(run).members()
    line = ancestors(next(member for member in members if member.name == MAIN), members)
    places = np.linspace(0, len(line) - 1, min(most + 1, len(line))).round().astype(int)
    return [_member(run, line[place].name) for place in places]


def opponents(study: Study) -> list[Player]:
    """The graded benchmark bots. They cannot play in a scenario, where the teacher plays each army."""
    race, maps = study.base.game.race, study.base.game.maps if study.base.engine == "sim" else ()
    scenarios = list(filter(None, map(find_scenario, maps)))
    if names := study.measures.opponents:
        players = [load_player(name) for name in dict.fromkeys(names)]
        for player in players:
            if scenarios and player.kind == "benchmark":
                raise UsageError(f"{player.name} cannot play in a scenario. Leave out measures.opponents.")
            if player.kind == "computer" and study.base.engine != "sc2":
                raise UsageError(f"{player.name} plays only in the real game. Set engine=sc2.")
        return players
    if not scenarios:
        return [load_player(f"bot:{race.lower()}-{level}") for level in _LEVELS]
    teacher = teacher_of(race)
    armies = {goal.order[0]: goal for scenario in scenarios for goal in scenario.goals if goal.order}
    return [
        replace(teacher, name=f"{unit} teacher", members=(Bot(race, goal=goal),))
        for unit, goal in armies.items()
    ] or [teacher]


def _member(run: Path, name: str) -> Player:
    return agent_player(name, RunFolder(run).existing_agent(name))
