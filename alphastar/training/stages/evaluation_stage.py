"""Stage four: games between the frozen players fill the payoff table, which gives the Nash mixture."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cache, partial

from alphastar.training.context import Context
from alphastar.training.games.fixtures import Fixture, saving_replays, series
from alphastar.training.games.matches import Played, pack_job, play, play_afar, split_into_jobs
from alphastar.training.games.players import Player, agent_player
from alphastar.training.run.roster import IMITATION, STANDINGS
from alphastar.training.workers.courier import Parcel
from alphastar.training.workers.worker import Worker
from league.evaluation import EvaluationSettings, plan_games
from league.league import League
from league.members import Role
from league.payoff import Payoff, Series
from league.standings import Standings


def member(context: Context, name: str) -> Player:
    return agent_player(name, context.folder.agent(name))


def _further_games(context: Context, first: Player, second: Player, games: int) -> list[Fixture]:
    """Their seeds follow from the number recorded so far, so that no recorded game is played twice."""
    played = context.store.series(first.name, second.name).games
    rng = context.rng(f"evaluation {first.name} {second.name}", played)
    return series(first, second, games, context.conditions, rng)


def headline_series(context: Context, first: Player, second: Player) -> Series:
    """A longer series, of which the first few games are saved as replays."""
    config, store = context.config.evaluation, context.store
    played = store.series(first.name, second.name).games
    fixtures = _further_games(context, first, second, config.series_games - played)
    fixtures[: config.saved_replays] = saving_replays(
        fixtures[: config.saved_replays], context.folder.replays("matches")
    )
    title = f"{first.name} against {second.name}"
    for results in play(context.crew, fixtures, context.conditions.venue, context.reporter, title):
        store.record(results)
    return store.series(first.name, second.name)


class Referee:
    """Draws up evaluation games a round at a time: during the league as time allows, then to the end."""

    def __init__(self, context: Context, league: League) -> None:
        self._context, self._league = context, league
        self._jobs: deque[Sequence[Fixture]] = deque()
        self._under_way, self._is_challenge = 0, False
        self._settled_members = 0  # How many there were when the table last needed nothing.

    def start(self, worker: Worker, has_time: bool) -> Future | None:
        """A challenge is played whether or not there is time, since the learner's opponent hangs on it."""
        challenges, members = self._league.challenges(), len(self._context.store.members())
        if challenges and not self._is_challenge:
            self._jobs.clear()
        is_wanted = challenges or (has_time and members != self._settled_members)
        if is_wanted and not self._jobs and not self._under_way:
            self._is_challenge = bool(challenges)
            # Focused games wait for the end, since the mixture that they would sharpen has yet to change.
            settings = self._context.config.evaluation.model_copy(update={"focused_games": 0})
            self._jobs += split_into_jobs(self._next_round(settings), self._context.conditions.venue)
            self._settled_members = 0 if self._jobs else members
        if not self._jobs or not (has_time or self._is_challenge):
            return None
        self._under_way += 1
        return worker("run", play_afar, pack_job(self._jobs.popleft(), self._context.conditions.venue))

    def take(self, parcel: Parcel[Played]) -> None:
        self._under_way -= 1
        self._league.report(parcel.product.results)
        if not self._jobs and not self._under_way:
            self._record_standings()

    def abandon(self) -> None:
        """A job was lost. The next round finds its games missing."""
        self._under_way -= 1

    def finish(self) -> None:
        context = self._context
        while fixtures := self._next_round(context.config.evaluation):
            for results in play(
                context.crew, fixtures, context.conditions.venue, context.reporter, "Payoff table"
            ):
                self._league.report(results)
            self._record_standings()

    def _table(self) -> Payoff:
        store = self._context.store
        return store.payoff(sorted(one.name for one in store.members() if one.frozen))

    def _next_round(self, settings: EvaluationSettings) -> list[Fixture]:
        context, player = self._context, cache(partial(member, self._context))
        mains = [one.source for one in context.store.members() if one.is_learning and one.role is Role.MAIN]
        plan = self._league.challenges() or plan_games(self._table(), settings, list(filter(None, mains)))
        return [
            fixture
            for (first, second), games in plan.items()
            for fixture in _further_games(context, player(first), player(second), games)
        ]

    def _record_standings(self) -> None:
        members = self._context.store.members()
        frames = sum(one.steps for one in members if not one.frozen)
        self._context.store.measure(
            STANDINGS, frames, Standings.of(self._table(), IMITATION, members).to_json()
        )
