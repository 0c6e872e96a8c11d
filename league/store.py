"""A league's lasting state: its members, every result, matchmaking's decayed counts, and measurements."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple, Self

import pydantic

from league.database import Database
from league.errors import LeagueError
from league.members import Member, check_names
from league.payoff import Payoff, Series
from league.results import DRAW, LOSS, WIN, Form, GameResult, check_score

__all__ = ["GameResult", "ResultStore"]

_CONTEXT_ID = "(SELECT id FROM contexts WHERE json = ?)"
_MEMBER_FIELDS = tuple(field.name for field in fields(Member))
_MEMBER_SCHEMA = pydantic.TypeAdapter(Member)


class Measurement(NamedTuple):
    time: float
    """In seconds since 1970."""
    steps: int
    values: dict[str, Any]


class ResultStore:
    """One SQLite file, which other processes can read while a run writes it.

    `context` says what the games are played under, such as an engine and its rules. Results and form are
    written and read in that context alone. Members belong to every context.
    """

    _is_writer = False
    _known_members: dict[str, Member] | None = None

    def __init__(self, path: str | Path, context: Mapping[str, str] | None = None) -> None:
        """Open `path` for writing, and create it if it is missing."""
        self._context_json, self._is_writer = _encode(context or {}), True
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

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A block whose writes are all kept or all dropped."""
        try:
            with self._database.transaction():
                yield
        except BaseException:
            self._known_members = None
            raise

    @property
    def context(self) -> dict[str, str]:
        return json.loads(self._context_json)

    def contexts(self) -> list[dict[str, str]]:
        """Every context in the file, ending with that of the latest result."""
        return self._database.read(
            _decode,
            "SELECT json FROM contexts"
            " ORDER BY id = (SELECT context FROM results ORDER BY results.id DESC LIMIT 1), id",
        )

    def members(self) -> list[Member]:
        """Learners and frozen players, in the order they joined."""
        return list(self._members().values())

    def member(self, name: str) -> Member | None:
        return self._members().get(name)

    def joining_times(self) -> dict[str, float]:
        """In seconds since 1970."""
        return dict(self._database.execute("SELECT name, time FROM members ORDER BY id"))

    def save_member(self, member: Member) -> None:
        """Add a member, or update the one with that name."""
        check_names([member.name])
        try:
            row = vars(member) | {"steps": int(member.steps), "traits": _encode(member.traits)}
        except (TypeError, ValueError) as error:
            raise LeagueError(f"The traits of {member.name!r} must be plain JSON: {error}.") from error
        self._write(
            f"INSERT INTO members (time, {', '.join(row)}) VALUES (?{', ?' * len(row)})"
            f" ON CONFLICT (name) DO UPDATE SET {', '.join(f'{key} = excluded.{key}' for key in row)}",
            *(time.time(), *row.values()),
        )
        self._members()[member.name] = _decode_member(*row.values())

    def record(self, results: Iterable[GameResult]) -> None:
        """Add games to the full record, all or none. Matchmaking sees only those sent to `League.report`."""
        with self.transaction():
            for game in results:
                # SQLite would store NumPy scalars as blobs, hence the conversions.
                counts = json.dumps([dict(side) for side in game.counts], separators=(",", ":"), default=int)
                self._write(
                    "INSERT INTO results"
                    " (context, time, first, second, score, seed, length, evaluation, counts)"
                    f" VALUES ({_CONTEXT_ID}, ?, ?, ?, ?, ?, ?, ?, ?)",
                    *(self._context_json, time.time(), game.first, game.second, float(game.score)),
                    *(str(int(game.seed)), int(game.length), bool(game.evaluation), counts),
                )

    def results(self) -> list[GameResult]:
        """The full record, oldest game first, self-play included."""
        return self._database.read(
            _decode_result,
            "SELECT first, second, score, seed, length, evaluation, counts FROM results"
            f" WHERE context = {_CONTEXT_ID} ORDER BY id",
            self._context_json,
        )

    def game_count(self) -> int:
        """In all contexts together."""
        return self._database.execute("SELECT coalesce(max(id), 0) FROM results")[0][0]

    def payoff(self, names: Iterable[str]) -> Payoff:
        """The table of these players, from the full record. They need not be members."""
        query = f"SELECT first, second, score, games FROM tally WHERE context = {_CONTEXT_ID}"
        return Payoff.from_tally(names, dict(self._database.read(_decode_tally, query, self._context_json)))

    def series(self, player: str, opponent: str) -> Series:
        """One pair's full record, as `player` sees it."""
        query = f"SELECT score, games FROM tally WHERE context = {_CONTEXT_ID} AND first = ? AND second = ?"
        counts = Counter(dict(self._database.execute(query, self._context_json, player, opponent)))
        for score, games in self._database.execute(query, self._context_json, opponent, player):
            counts[1 - score] += games
        return Series(counts[WIN], counts[DRAW], counts[LOSS])

    def measure(self, subject: str, steps: int, values: Mapping[str, Any]) -> None:
        """Keep any figures of a learner, or of the league, as they stood at `steps`."""
        self._write(
            "INSERT INTO measurements (context, time, subject, steps, json)"
            f" VALUES ({_CONTEXT_ID}, ?, ?, ?, ?)",
            *(self._context_json, time.time(), subject, int(steps), _encode(values)),
        )

    def measurements(self, subject: str) -> list[Measurement]:
        return self._database.read(
            lambda moment, steps, text: Measurement(float(moment), int(steps), _decode(text)),
            f"SELECT time, steps, json FROM measurements WHERE context = {_CONTEXT_ID} AND subject = ?"
            " ORDER BY id",
            *(self._context_json, subject),
        )

    def forget_measurements(self, subject: str, after_steps: int) -> None:
        """For a learner that has gone back to a checkpoint."""
        self._write("DELETE FROM measurements WHERE subject = ? AND steps > ?", subject, int(after_steps))

    def form(self, player: str) -> dict[str, Form]:
        """The player's decayed counts against each opponent that it has met."""
        rows = self._database.execute(
            f"SELECT opponent, points, weight, games FROM form WHERE context = {_CONTEXT_ID} AND player = ?",
            *(self._context_json, player),
        )
        return {opponent: Form(*counts) for opponent, *counts in rows}

    def pair_form(self, player: str, opponent: str) -> Form:
        rows = self._database.execute(
            f"SELECT points, weight, games FROM form WHERE context = {_CONTEXT_ID}"
            " AND player = ? AND opponent = ?",
            *(self._context_json, player, opponent),
        )
        return Form(*rows[0]) if rows else Form()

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

    def _members(self) -> dict[str, Member]:
        """Matchmaking asks at every draw, so the one writer remembers. A reader looks afresh."""
        if self._known_members is None or not self._is_writer:
            query = f"SELECT {', '.join(_MEMBER_FIELDS)} FROM members ORDER BY id"
            self._known_members = {one.name: one for one in self._database.read(_decode_member, query)}
        return self._known_members

    def _write(self, statement: str, *parameters: object) -> None:
        with self.transaction():
            self._database.execute(statement, *parameters)


def _encode(mapping: Mapping[str, Any]) -> str:
    return json.dumps(dict(mapping), sort_keys=True, allow_nan=False)


def _decode(text: str) -> dict[str, Any]:
    return dict(json.loads(text))


def _decode_member(*row: Any) -> Member:
    raw = dict(zip(_MEMBER_FIELDS, row, strict=True))
    member = _MEMBER_SCHEMA.validate_python(raw | {"traits": _decode(raw["traits"])})
    check_names([member.name])
    return member


def _decode_result(
    first: str, second: str, score: float, seed: str, length: int, evaluation: int, counts: str
) -> GameResult:
    own, others = map(dict, json.loads(counts))
    return GameResult(first, second, score, int(seed), length, bool(evaluation), (own, others))


def _decode_tally(first: str, second: str, score: float, games: int) -> tuple[tuple[str, str, float], int]:
    check_score(score)
    if games < 1:
        raise ValueError(f"a pair has played {games} games")
    return (first, second, score), int(games)
