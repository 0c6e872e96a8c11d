"""A league's lasting state: its members, every result, and matchmaking's decayed counts."""

import json
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from league.database import Database
from league.errors import LeagueError
from league.members import Member, Role, check_names
from league.payoff import Payoff
from league.results import Form, GameResult

__all__ = ["GameResult", "ResultStore"]

_CONTEXT_ID = "(SELECT id FROM contexts WHERE json = ?)"


class ResultStore:
    """One SQLite file, which other processes can read while a run writes it.

    `context` says what the games are played under, such as an engine and its rules. Results and form are
    written and read in that context alone. Members belong to every context.
    """

    def __init__(self, path: str | Path, context: Mapping[str, str] | None = None) -> None:
        """Open `path` for writing, and create it if it is missing."""
        self._context_json = _encode(context or {})
        self._database = Database(Path(path), writable=True)
        self._write("INSERT OR IGNORE INTO contexts (json) VALUES (?)", self._context_json)

    @classmethod
    def open(cls, path: str | Path, context: Mapping[str, str] | None = None) -> Self:
        """Open an existing store read-only, in `context` or else in that of its latest result."""
        store = cls.__new__(cls)
        store._database = Database(Path(path), writable=False)
        try:
            known = store.contexts()
            if context is None:
                context = known[-1] if known else {}
            elif dict(context) not in known:
                raise LeagueError(f"{path} holds nothing under {dict(context)}. Choose from: {known}.")
        except LeagueError:
            store.close()
            raise
        store._context_json = _encode(context)
        return store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def transaction(self) -> AbstractContextManager[None]:
        """A block whose writes are all kept or all dropped."""
        return self._database.transaction()

    @property
    def context(self) -> dict[str, str]:
        return json.loads(self._context_json)

    def contexts(self) -> list[dict[str, str]]:
        """Every context in the file, ending with that of the latest result."""
        rows = self._database.execute(
            "SELECT json FROM contexts"
            " ORDER BY id = (SELECT context FROM results ORDER BY results.id DESC LIMIT 1), id"
        )
        return [json.loads(text) for (text,) in rows]

    def members(self) -> list[Member]:
        """Learners and frozen players, in the order they joined."""
        rows = self._database.execute("SELECT name, role, parent, steps, frozen FROM members ORDER BY id")
        return [
            Member(name, Role(role), parent, steps, bool(frozen))
            for name, role, parent, steps, frozen in rows
        ]

    def save_member(self, member: Member) -> None:
        """Add a member, or update the steps of the one with that name."""
        check_names([member.name])
        self._write(
            "INSERT INTO members (name, role, parent, steps, frozen) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (name) DO UPDATE SET steps = excluded.steps",
            *(member.name, member.role.value, member.parent, int(member.steps), member.frozen),
        )

    def record(self, results: Iterable[GameResult]) -> None:
        """Add games to the full record, all or none. Matchmaking sees only those sent to `League.report`."""
        with self.transaction():
            for game in results:
                # SQLite would store NumPy scalars as blobs, hence the conversions.
                self._write(
                    "INSERT INTO results (context, first, second, score, seed, length, evaluation)"
                    f" VALUES ({_CONTEXT_ID}, ?, ?, ?, ?, ?, ?)",
                    *(self._context_json, game.first, game.second, float(game.score)),
                    *(str(int(game.seed)), int(game.length), bool(game.evaluation)),
                )

    def results(self) -> list[GameResult]:
        """The full record, oldest game first, self-play included."""
        rows = self._database.execute(
            "SELECT first, second, score, seed, length, evaluation FROM results"
            f" WHERE context = {_CONTEXT_ID} ORDER BY id",
            self._context_json,
        )
        return [
            GameResult(first, second, score, int(seed), length, bool(evaluation))
            for first, second, score, seed, length, evaluation in rows
        ]

    def payoff(self, names: Iterable[str]) -> Payoff:
        """The table of these players, from the full record. They need not be members."""
        rows = self._database.execute(
            f"SELECT first, second, score, count(*) FROM results WHERE context = {_CONTEXT_ID}"
            " GROUP BY first, second, score",
            self._context_json,
        )
        tally = {(first, second, score): count for first, second, score, count in rows}
        return Payoff.from_tally(names, tally)

    def form(self, player: str) -> dict[str, Form]:
        """The player's decayed counts against each opponent that it has met."""
        rows = self._database.execute(
            f"SELECT opponent, points, weight, games FROM form WHERE context = {_CONTEXT_ID} AND player = ?",
            *(self._context_json, player),
        )
        return {opponent: Form(*counts) for opponent, *counts in rows}

    def save_form(self, player: str, opponent: str, form: Form) -> None:
        """Set a pair's decayed counts, as both of its players see them."""
        with self.transaction():
            for side in ((player, opponent, form.points), (opponent, player, form.weight - form.points)):
                self._write(
                    f"INSERT OR REPLACE INTO form VALUES ({_CONTEXT_ID}, ?, ?, ?, ?, ?)",
                    *(self._context_json, *side, form.weight, form.games),
                )

    def clear_form(self, player: str) -> None:
        """Drop the player's decayed counts in every context: the weights that earned them are gone."""
        self._write("DELETE FROM form WHERE ? IN (player, opponent)", player)

    def _write(self, statement: str, *parameters: object) -> None:
        with self.transaction():
            self._database.execute(statement, *parameters)


def _encode(context: Mapping[str, str]) -> str:
    return json.dumps(dict(context), sort_keys=True)
