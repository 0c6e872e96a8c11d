"""The engine's own tables, as they stand in `data/`."""

import tomllib
from pathlib import Path

FIGURE_TABLE, UPGRADE_TABLE, STATUS_TABLE, SPELL_TABLE = TABLES = tuple(
    tomllib.loads((Path(__file__).parent / "data" / f"{stem}.toml").read_text(encoding="utf-8"))
    for stem in ("figures", "upgrades", "statuses", "spells")
)
