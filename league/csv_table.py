"""Win rates as a CSV file, with the players' names in the first row and the first column."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from league.errors import LeagueError, suggest
from league.files import atomic_path
from league.members import check_names
from league.payoff import Payoff, contradictions
from league.results import EVEN

MAX_PLAYERS, MAX_MIB = 2000, 96

_TOO_MANY = f"It is too large: the limit is {MAX_PLAYERS:,} players."
_SPARE = 100  # Lines and columns, for titles and margins.
_SPREADSHEET_ROWS = 2**20
_DELIMITERS = ",;\t|"
# A spreadsheet runs a cell that starts with one of the first four, and an apostrophe before it prevents
# that. The apostrophe is listed too, so that a name which starts with one reads back whole.
_GUARDED_STARTS = ("=", "+", "-", "@", "'")
_UNPLAYED = frozenset({"", "-", "\N{EN DASH}", "\N{EM DASH}", "na", "n/a", "#n/a", "nan", "null", "none"})
# No win rate reaches a thousand, so a comma in one can only be a decimal mark.
_NUMBER = re.compile(r"(?P<digits>\+?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?)\s*(?P<percent>%?)", re.IGNORECASE)


class _Cell(NamedTuple):
    row: int
    column: int
    text: str

    @property
    def address(self) -> str:
        """As a spreadsheet shows it, such as `C4`."""
        letters, remaining = "", self.column + 1
        while remaining:
            remaining, letter = divmod(remaining - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row + 1}"

    @property
    def name(self) -> str:
        return _name(self.text)

    @property
    def key(self) -> str:
        return _key(self.text)


_Row = list[_Cell]
_Line = tuple[int, list[str]]
"""A row's number, and its text cell by cell."""


def _name(text: str) -> str:
    """Without the apostrophe that `write_csv` may have added."""
    return text[1:] if text.startswith("'") and text[1:].startswith(_GUARDED_STARTS) else text


def _key(text: str) -> str:
    """What names are matched by. Systems differ in how they encode an accented letter."""
    return unicodedata.normalize("NFC", _name(text))


def write_csv(payoff: Payoff, path: str | Path) -> None:
    """Write each row player's win rate against each column player. An unplayed pair's cells are empty."""
    names = [f"'{name}" if name.startswith(_GUARDED_STARTS) else name for name in payoff.players]
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["player", *names])
        for name, rates in zip(names, payoff.win_rate.tolist(), strict=True):
            writer.writerow([name, *("" if math.isnan(rate) else rate for rate in rates)])


def read_csv(path: str | Path) -> tuple[tuple[str, ...], Float[np.ndarray, "P P"]]:
    """Read the players, in the first row's order, and their win rates: NaN where a pair has not played."""
    try:
        if Path(path).stat().st_size > MAX_MIB * 2**20:
            raise LeagueError(f"It is too large: the limit is {MAX_MIB} MiB.")
        return _parse(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise LeagueError(f"Cannot read {path}: {error.strerror}. Give the path of a CSV file.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise LeagueError(f"{path} is not UTF-8 CSV text ({error}). Save it as 'CSV UTF-8'.") from error
    except LeagueError as error:
        raise LeagueError(f"{path}: {error}") from None


def _parse(text: str) -> tuple[tuple[str, ...], Float[np.ndarray, "P P"]]:
    _check_extent(text)
    rows = _cells(max((_split(text, delimiter) for delimiter in _DELIMITERS), key=_likeness_to_table))
    if not rows:
        raise LeagueError("No table found. Put the players' names in the first row and the first column.")
    header, *body = rows
    columns, labels = _by_key(header[1:]), _by_key([row[0] for row in body])
    for named, others, missing in ((labels, columns, "column"), (columns, labels, "row")):
        for cell in named.values():
            if cell.key not in others:
                raise LeagueError(
                    f"Cell {cell.address} names {cell.name!r}, who has no {missing}. The first row and the "
                    "first column must list the same players, and nothing else."
                    + suggest(cell.key, others.keys() - named.keys())
                )
    if len(columns) > MAX_PLAYERS:
        raise LeagueError(_TOO_MANY)
    row_of = {row[0].key: row[1:] for row in body}
    return tuple(cell.name for cell in columns.values()), _win_rates([row_of[key] for key in columns])


def _check_extent(text: str) -> None:
    """Before any cell is made, since one long row over many short ones would make a vast rectangle."""
    if text.count("\n") > _SPREADSHEET_ROWS:
        raise LeagueError(_TOO_MANY)
    filled = 0
    for line in text.split("\n"):
        filled += bool(line.strip(_DELIMITERS + ' "'))
        # With decimal commas, a row has two for each player.
        if filled > MAX_PLAYERS + _SPARE or max(map(line.count, _DELIMITERS)) > 2 * MAX_PLAYERS + _SPARE:
            raise LeagueError(_TOO_MANY)


def _split(text: str, delimiter: str) -> list[_Line]:
    """The lines of the table, without blank ones or the titles above it."""
    records = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = [
        (number, [field.strip() for field in record]) for number, record in enumerate(records) if any(record)
    ]
    lines = [(number, fields) for number, fields in lines if any(fields)]
    return list(dropwhile(lambda line: not any(line[1][1:]), lines))


def _cells(lines: Sequence[_Line]) -> list[_Row]:
    """A rectangle, without blank columns."""
    used = sorted({column for _, fields in lines for column, field in enumerate(fields) if field})
    return [
        [_Cell(number, column, fields[column] if column < len(fields) else "") for column in used]
        for number, fields in lines
    ]


def _likeness_to_table(lines: Sequence[_Line]) -> tuple[int, int]:
    """Counting delimiters is fooled by decimal commas, but only the right one makes the names line up."""
    if not lines:
        return 0, 0
    names = {_key(field) for field in lines[0][1][1:] if field}
    return len(names & {_key(next(filter(None, fields))) for _, fields in lines[1:]}), len(names)


def _by_key(cells: Sequence[_Cell]) -> dict[str, _Cell]:
    named: dict[str, _Cell] = {}
    for cell in cells:
        if not cell.text:
            raise LeagueError(f"Cell {cell.address} is empty, but heads values. Put a player's name in it.")
        if cell.key in named:
            raise LeagueError(
                f"Cells {named[cell.key].address} and {cell.address} both name {cell.name!r}. "
                "List each player once."
            )
        named[cell.key] = cell
    check_names(named)
    return named


def _win_rates(cells: Sequence[_Row]) -> Float[np.ndarray, "P P"]:
    rates = np.array([[_win_rate(cell) for cell in row] for row in cells])
    for row, column in np.argwhere(contradictions(rates)):
        cell, mirror = cells[row][column], cells[column][row]
        if row == column:
            raise LeagueError(
                f"Cell {cell.address} gives a player {cell.text} against itself. Write 0.5 or nothing."
            )
        raise LeagueError(
            f"Cells {cell.address} ({cell.text}) and {mirror.address} ({mirror.text}) are the two sides of "
            "one pair, and must add up to 1 with draws counted as half. Correct one, or leave it empty."
        )
    rates = np.where(np.isnan(rates), 1 - rates.T, rates)
    np.fill_diagonal(rates, EVEN)
    return rates


def _win_rate(cell: _Cell) -> float:
    if cell.text.lower() in _UNPLAYED:
        return math.nan
    if number := _NUMBER.fullmatch(cell.text):
        rate = float(number["digits"].replace(",", ".")) / (100 if number["percent"] else 1)
        if rate <= 1:
            return rate
    raise LeagueError(
        f"Cell {cell.address} holds {cell.text!r}, which is not a win rate. Write a number from 0 to 1 or "
        "a percentage, such as 0.62 or 62%, or leave it empty if the pair has not played."
    )
