"""Stage four: games between the frozen players fill the payoff table, which gives the Nash mixture."""

from collections.abc import Sequence
from itertools import combinations

from alphastar.training.context import Context
from alphastar.training.fixtures import Fixture, saving_replays, series
from alphastar.training.matches import play
from alphastar.training.players import Player, agent_player
from league.payoff import Series
from league.store import ResultStore


def member(context: Context, name: str) -> Player:
    return agent_player(name, context.folder.agent(name))


def _record(store: ResultStore, first: Player, second: Player) -> Series:
    payoff = store.payoff([first.name, second.name])
    return Series(int(payoff.wins[0, 1]), int(payoff.draws[0, 1]), int(payoff.wins[1, 0]))


def _missing_games(
    context: Context, store: ResultStore, first: Player, second: Player, games: int
) -> list[Fixture]:
    played = _record(store, first, second).games
    rng = context.rng(f"evaluation {first.name} {second.name}", played)
    return series(first, second, games - played, context.conditions, rng)


def _play_and_record(context: Context, store: ResultStore, title: str, fixtures: Sequence[Fixture]) -> None:
    for results in play(context.crew, fixtures, context.conditions.venue, context.reporter, title):
        store.record(results)


def headline_series(context: Context, store: ResultStore, first: Player, second: Player) -> Series:
    """A longer series, of which the first few games are saved as replays."""
    config = context.config.evaluation
    fixtures = _missing_games(context, store, first, second, config.series_games)
    fixtures[: config.saved_replays] = saving_replays(
        fixtures[: config.saved_replays], context.folder.replays("matches")
    )
    _play_and_record(context, store, f"{first.name} against {second.name}", fixtures)
    return _record(store, first, second)


def fill_table(context: Context, store: ResultStore) -> None:
    players = [member(context, one.name) for one in store.members() if one.frozen]
    games = context.config.evaluation.games_per_pair
    fixtures = [
        game for pair in combinations(players, 2) for game in _missing_games(context, store, *pair, games)
    ]
    _play_and_record(context, store, "Payoff table", fixtures)
