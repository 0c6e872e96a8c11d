"""The names that observations and actions index: unit types, functions, upgrades, buffs and effects."""

import csv
import hashlib
from pathlib import Path

DATA_FOLDER = Path(__file__).parent / "data"
RACES = ("Unknown", "Terran", "Zerg", "Protoss")  # At the real game's numbers.


class Table:
    """The rows of one file in `data/`. An index is a row number, not the real game's id."""

    def __init__(self, stem: str) -> None:
        with (DATA_FOLDER / f"{stem}.csv").open(encoding="utf-8", newline="") as file:
            self.rows = tuple(csv.DictReader(file))
        self.names = tuple(row["name"] for row in self.rows)
        self._indices = {name: index for index, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return name in self._indices

    def __getitem__(self, name: str) -> int:
        return self._indices[name]


UNITS = Table("units")
FUNCTIONS = Table("functions")
UPGRADES = Table("upgrades")
BUFFS = Table("buffs")
EFFECTS = Table("effects")

UNIT_COUNT = len(UNITS)
FUNCTION_COUNT = len(FUNCTIONS)
UPGRADE_COUNT = len(UPGRADES)

NO_OP = FUNCTIONS["no_op"]

VOCABULARY_HASH = hashlib.sha256(
    repr([table.names for table in (UNITS, FUNCTIONS, UPGRADES, BUFFS, EFFECTS)]).encode()
).hexdigest()[:12]
"""Files that store indices store this too, so that they are never read against other names."""
