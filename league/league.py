"""The league as a trainer sees it: who plays next, what happened, and when to take a snapshot."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from league import selection
from league.errors import LeagueError
from league.matchmaking import Matchmaker
from league.members import Member, Role, Title, champion_of
from league.results import GameResult
from league.settings import LeagueSettings, Scheme
from league.store import ResultStore

Mutate = Callable[[Member, np.random.Generator], Mapping[str, Any]]
"""Takes a fork that has its source's traits, and returns the traits that it is to have."""


class League:
    """Applies the rules to a store. All state is in the store, so a new `League` on it resumes."""

    def __init__(
        self,
        store: ResultStore,
        settings: LeagueSettings,
        mutate: Mutate = lambda fork, rng: fork.traits,
        guests: Collection[str] = (),
    ) -> None:
        """`guests` are players from outside the league that a learner may train against."""
        self.store, self.settings = store, settings
        self._mutate, self._guests = mutate, frozenset(guests)

    def add_frozen(self, name: str, role: Role = Role.MAIN, race: str = "") -> None:
        """Add a fixed player to the pool. Adding it again changes nothing."""
        member = Member(name, _as_role(role), frozen=True, race=race)
        if self._known_as(member) is None:
            self.store.save_member(member)

    def add_learner(
        self,
        name: str,
        role: Role,
        origin: str | None = None,
        race: str = "",
        traits: Mapping[str, Any] | None = None,
        pinned: bool = False,
    ) -> Member:
        """Add a player that trains, or take back one that has been here.

        `origin` is the frozen player whose weights it starts from and resets to; naming a learner forks
        that learner's latest snapshot. One that comes back keeps its past, and unless it is or was
        `pinned`, the traits that it has come by.
        """
        member = Member(name, _as_role(role), race=race, traits=dict(traits or {}), pinned=pinned)
        if (known := self._known_as(member)) is not None:
            kept = member.traits if pinned or known.pinned else known.traits
            member = replace(known, traits=kept, pinned=pinned, retired=False)
        elif origin is not None:
            start = self._frozen_start(origin, member)
            member = replace(member, origin=start, source=start)
        self.store.save_member(member)
        return member

    def retire(self, learner: str) -> None:
        """Take a learner out of everyone's matchmaking. Its snapshots stay."""
        self.store.save_member(replace(self.learner(learner), retired=True))

    def learner(self, name: str) -> Member:
        member = self.store.member(name)
        if member is None or not member.is_learning:
            learners = [other.name for other in self.store.members() if other.is_learning]
            raise LeagueError(f"{name!r} is not a learner in this league. Add it, or choose from {learners}.")
        return member

    def choose_opponent(self, learner: str, rng: np.random.Generator) -> str:
        """Draw the learner's next opponent. For self-play it is the learner."""
        return self._matchmaker(learner).choose_opponent(rng).name

    def report(self, results: Iterable[GameResult]) -> None:
        """Add games to the full record and to matchmaking's decayed counts, all or none.

        Only an evaluation game may involve a player that is neither a member nor a guest.
        """
        results = list(results)
        with self.store.transaction():
            self.store.record(results)
            for game in results:
                pair = game.first, game.second
                strangers = [one for one in pair if one not in self._guests and not self.store.member(one)]
                if strangers and not game.evaluation:
                    raise LeagueError(
                        f"{strangers[0]!r} is not in the league. Add it, or mark its games as evaluation."
                    )
                if not strangers and game.first != game.second:
                    form = self.store.pair_form(*pair).after(float(game.score), self.settings.decay)
                    self.store.save_form(*pair, form)
            self._settle_challenges()

    def challenges(self) -> dict[tuple[str, str], int]:
        """The games that each (challenger, champion) has yet to play. `report` then decides between them."""
        self._settle_challenges()
        return {
            (challenger.name, champion): self.settings.challenge_games
            - self.store.series(challenger.name, champion).games
            for challenger, champion in self._contests()
            if champion
        }

    def due_snapshot(self, learner: str, steps: int) -> str | None:
        """The name of the snapshot that is due from a learner at `steps` in total, or None."""
        due = self._matchmaker(learner).snapshot_is_due(steps)
        return self.next_snapshot_name(learner) if due else None

    def next_snapshot_name(self, learner: str) -> str:
        """The name that `add_snapshot` will give: `main-001`, then `main-002`, and so on."""
        pattern = re.compile(rf"{re.escape(self.learner(learner).name)}-([0-9]+)")
        taken = [
            int(found[1]) for member in self.store.members() if (found := pattern.fullmatch(member.name))
        ]
        return f"{learner}-{max(taken, default=0) + 1:03d}"

    def add_snapshot(
        self, learner: str, steps: int, rng: np.random.Generator, is_last: bool = False
    ) -> Member | None:
        """Freeze the learner under `next_snapshot_name`. No new life follows one that `is_last`.

        If it must now begin a new life, it is returned: load the weights of its `source` and take up its
        `traits`. Save the snapshot's weights first: it can be drawn as an opponent at once, and it has to
        hold what the learner found, which a new life destroys.
        """
        with self.store.transaction():
            matchmaker, name = self._matchmaker(learner), self.next_snapshot_name(learner)
            member = matchmaker.learner
            if steps < member.steps:
                raise LeagueError(
                    f"{learner!r} already has a snapshot at {member.steps} steps, later than {steps}. "
                    "Give its total steps, counted across resets."
                )
            title = Title.CHALLENGER if self.settings.scheme is Scheme.CHAMPION else Title.NONE
            member = replace(member, steps=steps)
            self.store.save_member(replace(member, name=name, parent=learner, frozen=True, title=title))
            for opponent, form in matchmaker.form.items():
                self.store.save_form(name, opponent, form)
            reborn = None if is_last else self._next_life(matchmaker, rng)
            if reborn is None:
                self.store.save_member(replace(member, source=name))
                return None
            self.store.save_member(replace(reborn, steps=steps, life=member.life + 1))
            self.store.clear_form(learner)
        return self.learner(learner)

    def _next_life(self, matchmaker: Matchmaker, rng: np.random.Generator) -> Member | None:
        learner = matchmaker.learner
        if learner.role is Role.MAIN:
            better = selection.stronger_peer(learner, self.store, self.settings)
            return better and self._fork(replace(learner, source=better.name, traits=better.traits), rng)
        if not matchmaker.resets_after_snapshot(rng):
            return None
        mains = [main.source for main in matchmaker.mains if main.race == learner.race and main.source]
        if mains and rng.random() < self.settings.restart_from_main_probability:
            return self._fork(replace(learner, source=mains[rng.integers(len(mains))]), rng)
        return replace(learner, source=learner.origin)

    def _fork(self, fork: Member, rng: np.random.Generator) -> Member:
        return fork if fork.pinned else replace(fork, traits=dict(self._mutate(fork, rng)))

    def _contests(self) -> list[tuple[Member, str | None]]:
        """Each learner's oldest challenger, and the champion that it is to meet."""
        members = self.store.members()
        oldest = {one.parent: one for one in reversed(members) if one.title is Title.CHALLENGER}
        return [(challenger, champion_of(challenger, members)) for challenger in oldest.values()]

    def _settle_challenges(self) -> None:
        for challenger, champion in self._contests() if self.settings.scheme is Scheme.CHAMPION else ():
            series = self.store.series(challenger.name, champion) if champion else None
            if series is None or series.games >= self.settings.challenge_games:
                has_won = series is None or series.win_rate >= self.settings.challenge_win_rate
                self.store.save_member(replace(challenger, title=Title.CHAMPION if has_won else Title.NONE))
                return self._settle_challenges()

    def _known_as(self, member: Member) -> Member | None:
        known = self.store.member(member.name)
        if known is not None and _describe(known) != _describe(member):
            raise LeagueError(
                f"{member.name!r} is already in the league as {_describe(known)}, so it cannot join as "
                f"{_describe(member)}. Choose another name."
            )
        return known

    def _frozen_start(self, origin: str, learner: Member) -> str:
        start = self.store.member(origin)
        name = origin if start is None or start.frozen else start.source
        if start is None or name is None or start.race != learner.race:
            raise LeagueError(
                f"{learner.name!r} cannot start from {origin!r}. Name a frozen player of the same race, "
                "or a learner that has a snapshot."
            )
        return name

    def _matchmaker(self, name: str) -> Matchmaker:
        learner = self.learner(name)
        if learner.rival in self._guests:
            rival: Member | None = Member(learner.rival, Role.MAIN, frozen=True)
        else:
            rival = self.store.member(learner.rival)
        return Matchmaker(learner, self.store.members(), self.store.form(name), self.settings, rival)


def _as_role(role: str) -> Role:
    try:
        return Role(role)
    except ValueError:
        raise LeagueError(f"{role!r} is not a role. Choose from: {', '.join(Role)}.") from None


def _describe(member: Member) -> str:
    return " ".join(filter(None, ("a", "frozen" if member.frozen else "learning", member.race, member.role)))
