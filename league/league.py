"""The league as a trainer sees it: who plays next, what happened, and when to take a snapshot."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from league.errors import LeagueError
from league.matchmaking import Matchmaker
from league.members import Member, Role
from league.results import Form, GameResult
from league.settings import LeagueSettings
from league.store import ResultStore


class League:
    """Applies the roles' rules to a store. All state is in the store, so a new `League` on it resumes."""

    def __init__(self, store: ResultStore, settings: LeagueSettings) -> None:
        self.store = store
        self.settings = settings

    def add_learner(self, name: str, role: Role) -> None:
        """Add a player that trains. Adding the same one again changes nothing."""
        self._join(Member(name, _as_role(role), parent=None, steps=0, frozen=False))

    def add_frozen(self, name: str, role: Role = Role.MAIN, parent: str | None = None) -> None:
        """Add a fixed opponent, as a past version of `parent` if given. Adding it again changes nothing."""
        self._join(Member(name, _as_role(role), parent, steps=0, frozen=True))

    def choose_opponent(self, learner: str, rng: np.random.Generator) -> str:
        """Draw the learner's next opponent. For self-play it is the learner."""
        return self._matchmaker(learner).choose_opponent(rng).name

    def report(self, results: Iterable[GameResult]) -> None:
        """Add games to the full record and to matchmaking's decayed counts, all or none.

        Only an evaluation game may involve a player from outside the league, such as a benchmark.
        """
        results = list(results)
        with self.store.transaction():
            members = {member.name for member in self.store.members()}
            self.store.record(results)
            for game in results:
                outsiders = {game.first, game.second} - members
                if outsiders and not game.evaluation:
                    raise LeagueError(
                        f"{min(outsiders)!r} is not in the league. Add it, or mark its games as evaluation."
                    )
                if not outsiders and game.first != game.second:
                    self._update_form(game)

    def due_snapshot(self, learner: str, steps: int) -> str | None:
        """The name of the snapshot that is due from a learner at `steps` in total, or None."""
        due = self._matchmaker(learner).snapshot_is_due(steps)
        return self.next_snapshot_name(learner) if due else None

    def next_snapshot_name(self, learner: str) -> str:
        """The name that `add_snapshot` will give: `main-001`, then `main-002`, and so on."""
        pattern = re.compile(rf"{re.escape(self._learner(learner).name)}-([0-9]+)")
        taken = [
            int(found[1]) for member in self.store.members() if (found := pattern.fullmatch(member.name))
        ]
        return f"{learner}-{max(taken, default=0) + 1:03d}"

    def add_snapshot(self, learner: str, steps: int, rng: np.random.Generator) -> bool:
        """Freeze the learner under `next_snapshot_name`, and return whether it must now reset its weights.

        Save the weights first: the snapshot can be drawn as an opponent at once, and it has to hold what
        the learner found, which a reset destroys.
        """
        with self.store.transaction():
            matchmaker = self._matchmaker(learner)
            member = matchmaker.learner
            if steps < member.steps:
                raise LeagueError(
                    f"{learner!r} already has a snapshot at {member.steps} steps, later than {steps}. "
                    "Give its total steps, counted across resets."
                )
            name = self.next_snapshot_name(learner)
            self.store.save_member(Member(name, member.role, parent=learner, steps=steps, frozen=True))
            self.store.save_member(replace(member, steps=steps))
            for opponent, form in matchmaker.form.items():
                self.store.save_form(name, opponent, form)
            resets = matchmaker.resets_after_snapshot(rng)
            if resets:
                self.store.clear_form(learner)
        return resets

    def _join(self, member: Member) -> None:
        with self.store.transaction():
            known = self._find(member.name)
            if known is None:
                self.store.save_member(member)
            elif replace(known, steps=member.steps) != member:
                raise LeagueError(
                    f"{member.name!r} is already in the league as {_describe(known)}, so it cannot join as "
                    f"{_describe(member)}. Choose another name."
                )

    def _update_form(self, game: GameResult) -> None:
        form = self.store.form(game.first).get(game.second, Form())
        self.store.save_form(game.first, game.second, form.after(float(game.score), self.settings.decay))

    def _find(self, name: str) -> Member | None:
        return next((member for member in self.store.members() if member.name == name), None)

    def _learner(self, name: str) -> Member:
        member = self._find(name)
        if member is None or member.frozen:
            learners = [other.name for other in self.store.members() if not other.frozen]
            raise LeagueError(f"{name!r} is not a learner in this league. Add it, or choose from {learners}.")
        return member

    def _matchmaker(self, learner: str) -> Matchmaker:
        return Matchmaker(
            self._learner(learner), self.store.members(), self.store.form(learner), self.settings
        )


def _as_role(role: str) -> Role:
    try:
        return Role(role)
    except ValueError:
        raise LeagueError(f"{role!r} is not a role. Choose from: {', '.join(Role)}.") from None


def _describe(member: Member) -> str:
    lineage = f" descended from {member.parent!r}" if member.parent else ""
    return f"a {'frozen' if member.frozen else 'learning'} {member.role}{lineage}"
