"""Matches and tournaments."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, combinations
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np

from alphastar.api.hosting import working
from alphastar.errors import UsageError
from alphastar.training.games import players as known
from alphastar.training.games.players import Player, PlayerLike, load_player
from alphastar.training.run.config import Sc2Config, WorkersConfig
from alphastar.training.run.run_folder import RunFolder
from league.payoff import Payoff, Series
from league.report import describe_series
from league.results import GameResult, mean_counts

_MOST_GAMES = 1_000_000
_TEMPERATURES = 0.01, 10


class PlayOptions(TypedDict, total=False):
    """Those of `alphastar match`. `play_pairs` has their defaults."""

    seed: int
    map: str | None
    engine: str
    temperature: float
    deal_z: bool
    save_replays: str | PathLike[str] | None
    ray: str | None
    quiet: bool


@dataclass(frozen=True)
class Match(Series):
    """The first player's wins, draws and losses, with its `win_rate` and `interval`."""

    first: str
    second: str
    context: dict[str, str]
    """The engine and the rules."""
    results: list[GameResult] = field(repr=False)

    @property
    def made(self) -> list[dict[str, float]]:
        """For each player, the mean count in a game of every unit type that it made."""
        return [mean_counts(result.counts[side] for result in self.results) for side in range(2)]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"made": self.made} | self.context

    def __str__(self) -> str:
        return describe_series(self.first, self.second, self)


@dataclass(frozen=True)
class Tournament:
    payoff: Payoff
    context: dict[str, str]
    """The engine and the rules."""
    results: list[GameResult] = field(repr=False)


def list_players(run: str | PathLike[str] | None = None) -> list[dict[str, str]]:
    """The `name`, `race` and `kind` of each player that comes with the package, and of a run's."""
    return known.list_players(None if run is None else RunFolder(Path(run)))


def match(first: PlayerLike, second: PlayerLike, games: int = 100, **options: Unpack[PlayOptions]) -> Match:
    """Play a series. Each map is played twice, and the players swap starts."""
    pair = load_player(first), load_player(second)
    results, context = play_pairs([pair], games, **options)
    series = Series.from_scores(result.score for result in results)
    return Match(series.wins, series.draws, series.losses, pair[0].name, pair[1].name, context, results)


def tournament(
    players: Iterable[PlayerLike] | Mapping[str, PlayerLike], games: int = 20, **options: Unpack[PlayOptions]
) -> Tournament:
    """Play a round robin, with `games` for each pair. A mapping gives the players its keys as names."""
    if isinstance(players, Mapping):
        entered = [replace(load_player(player), name=name) for name, player in players.items()]
    else:
        entered = [load_player(player) for player in ([players] if isinstance(players, str) else players)]
    names = [player.name for player in entered]
    if len(names) < 2 or len(set(names)) < len(names):
        raise UsageError("A tournament needs two or more players, each named once.")
    results, context = play_pairs(combinations(entered, 2), games, **options)
    return Tournament(Payoff.from_results(names, results), context, results)


def play_pairs(
    pairs: Iterable[tuple[Player, Player]],
    games: int,
    *,
    seed: int = 0,
    map: str | None = None,
    engine: str = "sim",
    temperature: float = 1.0,
    deal_z: bool = False,
    save_replays: str | PathLike[str] | None = None,
    ray: str | None = None,
    quiet: bool = False,
) -> tuple[list[GameResult], dict[str, str]]:
    """Each pair's results, its first player first, and the engine and rules that they were played under."""
    from alphastar.training.games.fixtures import Conditions, saving_replays, series
    from alphastar.training.games.venue import Venue

    _check_range("games", games, 1, _MOST_GAMES)
    _check_range("seed", seed, 0, np.inf)
    _check_range("temperature", temperature, *_TEMPERATURES)
    pairs, venue, rng = list(pairs), Venue.named(engine, Sc2Config()), np.random.default_rng(seed)
    conditions = replace(Conditions.for_players(list(chain(*pairs)), venue, map), deals_z=deal_z)
    fixtures = [game for one, other in pairs for game in series(one, other, games, conditions, rng)]
    if save_replays is not None:
        Path(save_replays).mkdir(parents=True, exist_ok=True)
        fixtures = saving_replays(fixtures, Path(save_replays))

    from alphastar.training.games.matches import play
    from alphastar.training.games.warm_up import compile_once
    from alphastar.training.workers.crew import hire  # Bad input is refused before torch loads.

    with working(quiet) as reporter:
        compile_once(reporter)
        with hire(WorkersConfig(ray=False, address=ray or ""), reporter.say) as crew:
            results = list(chain(*play(crew, fixtures, venue, reporter, "Playing", temperature)))
    # They come in the order in which the workers finish.
    results.sort(key=lambda game: (game.first, game.second, game.seed, game.score, game.length))
    return results, venue.context


def _check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise UsageError(f"{name} must be from {least:,} to {most:,}, not {value}.")
