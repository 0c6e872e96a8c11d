"""The SQLite file under a result store: its format, its transactions and its failures."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from league.errors import LeagueError

Value = TypeVar("Value")

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"LEAG")
_LOCK_TIMEOUT_S = 30.0

_SCHEMA = (
    "CREATE TABLE contexts (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE)",
    """CREATE TABLE members (
        id INTEGER PRIMARY KEY, time REAL NOT NULL, name TEXT NOT NULL UNIQUE, role TEXT NOT NULL,
        parent TEXT, steps INTEGER NOT NULL, frozen INTEGER NOT NULL, race TEXT NOT NULL, origin TEXT,
        source TEXT, life INTEGER NOT NULL, traits TEXT NOT NULL, pinned INTEGER NOT NULL,
        retired INTEGER NOT NULL, title TEXT NOT NULL)""",
    # Seeds are text because an unsigned 64-bit one does not fit SQLite's integers.
    """CREATE TABLE results (
        id INTEGER PRIMARY KEY, time REAL NOT NULL, context INTEGER NOT NULL REFERENCES contexts,
        first TEXT NOT NULL, second TEXT NOT NULL, score REAL NOT NULL,
        seed TEXT NOT NULL, length INTEGER NOT NULL, evaluation INTEGER NOT NULL, counts TEXT NOT NULL)""",
    # So that a payoff table costs the same however many games lie behind it.
    """CREATE TABLE tally (
        context INTEGER NOT NULL REFERENCES contexts, first TEXT NOT NULL, second TEXT NOT NULL,
        score REAL NOT NULL, games INTEGER NOT NULL,
        PRIMARY KEY (context, first, second, score)) WITHOUT ROWID""",
    """CREATE TRIGGER count_result AFTER INSERT ON results BEGIN
        INSERT INTO tally VALUES (new.context, new.first, new.second, new.score, 1)
        ON CONFLICT DO UPDATE SET games = games + 1; END""",
    """CREATE TABLE measurements (
        id INTEGER PRIMARY KEY, time REAL NOT NULL, context INTEGER NOT NULL REFERENCES contexts,
        subject TEXT NOT NULL, steps INTEGER NOT NULL, json TEXT NOT NULL)""",
    "CREATE INDEX measurements_by_subject ON measurements (subject, steps)",
    """CREATE TABLE form (
        context INTEGER NOT NULL REFERENCES contexts, player TEXT NOT NULL, opponent TEXT NOT NULL,
        points REAL NOT NULL, weight REAL NOT NULL, games INTEGER NOT NULL,
        PRIMARY KEY (context, player, opponent))""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Database:
    """A connection to a file in this format. Every SQLite failure becomes a `LeagueError` naming the file."""

    def __init__(self, path: Path, *, writable: bool) -> None:
        self._path = path
        self._writable = writable
        if not writable and not path.is_file():
            raise LeagueError(f"There is no result store at {path}. Check the path, or train a league first.")
        with self._explained_errors():
            if writable:
                path.parent.mkdir(parents=True, exist_ok=True)
            uri = f"{path.resolve().as_uri()}?mode={'rwc' if writable else 'ro'}"
            self._connection = sqlite3.connect(uri, uri=True, timeout=_LOCK_TIMEOUT_S, isolation_level=None)
        try:
            if writable:
                self._create_if_empty()
            self._check_format()
            if writable:
                self._check_pages()
                # With a write-ahead log, readers and the writer never wait for each other.
                self.execute("PRAGMA journal_mode = WAL")
        except LeagueError:
            self._connection.close()
            raise

    def execute(self, statement: str, *parameters: object) -> list[Any]:
        """Run one statement and return its rows."""
        with self._explained_errors():
            return self._connection.execute(statement, parameters).fetchall()

    def read(self, decode: Callable[..., Value], statement: str, *parameters: object) -> list[Value]:
        """What `decode` makes of each row's columns. SQLite checks its pages, but not the values in them."""
        rows = self.execute(statement, *parameters)
        try:
            return [decode(*row) for row in rows]
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            raise self._damaged(f"a row cannot be read: {str(error).splitlines()[0]}") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all of the block's writes or none. One inside another is part of the outer one."""
        if not self._writable:
            raise LeagueError(f"{self._path} is open read-only. Open it with ResultStore(path) to write.")
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            self._connection.rollback()
            raise

    def close(self) -> None:
        if self._writable:
            # Leaving log mode makes one self-contained file, which opens from a read-only folder too.
            # SQLite refuses while a reader is connected, and the log then stays, with nothing lost.
            with suppress(sqlite3.Error):
                self._connection.execute("PRAGMA busy_timeout = 0")
                self._connection.execute("PRAGMA journal_mode = DELETE")
        self._connection.close()

    def _create_if_empty(self) -> None:
        with self.transaction():
            if not self.execute("SELECT 1 FROM sqlite_master") and self._header() == (0, 0):
                for statement in _SCHEMA:
                    self.execute(statement)

    def _check_format(self) -> None:
        application_id, version = self._header()
        if application_id != _APPLICATION_ID:
            raise LeagueError(f"{self._path} is not a league result store. Check the path.")
        if version != FORMAT_VERSION:
            raise LeagueError(
                f"{self._path} is a result store of format {version}, and this release reads format "
                f"{FORMAT_VERSION}. Use the release that wrote it."
            )

    def _check_pages(self) -> None:
        """Writing to a damaged file would bury the damage under new work."""
        if (finding := self.execute("PRAGMA quick_check(1)")[0][0]) != "ok":
            raise self._damaged(finding.splitlines()[-1])

    def _damaged(self, finding: object) -> LeagueError:
        return LeagueError(f"{self._path} is damaged ({finding}). Restore the file from a copy.")

    def _header(self) -> tuple[int, int]:
        return self.execute("SELECT * FROM pragma_application_id, pragma_user_version")[0]

    @contextmanager
    def _explained_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise LeagueError(
                f"Cannot use the result store {self._path}: {error}. Check the path, its permissions and "
                "the free space, and that no other run is writing to it."
            ) from error
        except UnicodeDecodeError as error:
            raise self._damaged("it holds text that is not UTF-8") from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise  # Its subclasses report mistakes in the calling code, and the file is fine.
            raise LeagueError(
                f"{self._path} is damaged or is not a league result store ({error}). "
                "Check the path, or restore the file from a copy."
            ) from error
