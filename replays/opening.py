"""The first minutes of a real replay in full: each unit's life, research, commands and income."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from replays.clicks import Click, read_clicks
from replays.lives import Life, follow
from replays.sc2replay import open_sc2replay
from replays.tracker import Stat

NEUTRAL = 0


@dataclass
class Conduct:
    """What one player did and had."""

    lives: dict[int, Life] = field(default_factory=dict)
    upgrades: list[tuple[int, str]] = field(default_factory=list)
    clicks: list[Click] = field(default_factory=list)


@dataclass
class Opening:
    """Both are by player number, from 1. What belongs to the map is NEUTRAL's."""

    conduct: dict[int, Conduct] = field(default_factory=lambda: defaultdict(Conduct))
    rates: dict[int, list[tuple[int, int, int]]] = field(default_factory=lambda: defaultdict(list))
    """The loop, and the minerals and gas a minute that the game showed then."""


def read_opening(path: Path, last_click: int, last_event: int) -> Opening:
    """Up to these loops, of a replay with tracker events from version 4.0 on."""
    with open_sc2replay(path) as (archive, header):
        clicks = read_clicks(archive.read_file("replay.game.events"), header[1][5], last_click)
        history, opening = follow(archive.read_file("replay.tracker.events"), last_event), Opening()
        for player, user in history.users.items():
            opening.conduct[player].clicks = clicks.get(user, [])
        for loop, player, stats in history.stats:
            opening.rates[player].append((loop, stats[Stat.MINERAL_RATE], stats[Stat.VESPENE_RATE]))
    for loop, player, name in history.upgrades:
        opening.conduct[player].upgrades.append((loop, name))
    for life in history.lives:
        if not life.is_hallucination:
            opening.conduct[life.owner].lives[life.tag] = life
    return opening
