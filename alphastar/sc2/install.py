"""A StarCraft II folder on disk: its builds, its maps and the rules that it plays by."""

import csv
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from alphastar.errors import UsageError, suggest

DOWNLOADS = "https://github.com/Blizzard/s2client-proto#downloads"
SERVED_HEADER = b"#!/bin/sh\n# alphastar's built-in engine, on the StarCraft II API.\n"
"""How the binary of a served install begins."""

_DEFAULT_ROOTS = {"win32": "C:/Program Files (x86)/StarCraft II", "darwin": "/Applications/StarCraft II"}
_LINUX_ROOT = "~/StarCraftII"
_EXECUTE_INFO = {
    "win32": "~/Documents/StarCraft II/ExecuteInfo.txt",
    "darwin": "~/Library/Application Support/Blizzard/StarCraft II/ExecuteInfo.txt",
}


def _usual_root() -> str:
    """A retail client notes where it last ran from, which may be any drive."""
    note = Path(_EXECUTE_INFO.get(sys.platform, "")).expanduser()
    text = note.read_text(encoding="utf-8", errors="replace") if note.is_file() else ""
    found = re.search(r"executable\s*=\s*(.+)[\\/]Versions[\\/]", text)
    return found[1] if found else _DEFAULT_ROOTS.get(sys.platform, _LINUX_ROOT)


def _map_key(name: str) -> str:
    """Some packs put the number of players first, as in `(2)AcidPlantLE`."""
    return re.sub(r"^\(\d+\)", "", name.lower().removesuffix(".sc2map"))


@dataclass(frozen=True)
class Install:
    root: Path

    @classmethod
    def find(cls, root: Path | None = None) -> "Install":
        """The install at `root`, else at SC2PATH, else where the game is by default."""
        place = root or os.environ.get("SC2PATH") or _usual_root()
        install = cls(Path(place).expanduser().absolute())
        if not install.builds:
            raise UsageError(
                f"StarCraft II is not at {install.root}: it has no Versions/Base* folder. Get the game from "
                f"{DOWNLOADS} and set SC2PATH to its folder. To try without it, run "
                "`alphastar serve --install DIR` and set SC2PATH to DIR."
            )
        return install

    @property
    def builds(self) -> tuple[int, ...]:
        """The base builds present, oldest first."""
        names = (folder.name for folder in self.root.glob("Versions/Base*") if folder.is_dir())
        return tuple(sorted(int(name[4:]) for name in names if re.fullmatch(r"Base\d+", name)))

    @property
    def is_served(self) -> bool:
        """Whether the newest binary is the built-in engine."""
        try:
            with (self.root / "Versions" / f"Base{self.builds[-1]}" / "SC2_x64").open("rb") as binary:
                return binary.read(len(SERVED_HEADER)) == SERVED_HEADER
        except (OSError, IndexError):
            return False

    @property
    def rules_hash(self) -> str:
        """The newest build and its data version, which together decide how the game plays."""
        if self.is_served:
            from alphastar.sim.roster import RULES_HASH  # Slow to import, and no use to the real game.

            return f"served-{RULES_HASH}"
        return f"{self.builds[-1]}-{self._data_version()}"

    @property
    def maps_folder(self) -> Path:
        # python-sc2's instructions have Linux users rename it.
        folders = self.root / "Maps", self.root / "maps"
        return next((folder for folder in folders if folder.is_dir()), folders[0])

    def map_names(self) -> list[str]:
        return [path.stem for path in self._maps().values()]

    def find_map(self, name: str) -> Path:
        """By its file's stem, in any case."""
        maps, key = self._maps(), _map_key(name)
        if key in maps:
            return maps[key]
        advice = suggest(name, self.map_names()) or " `alphastar doctor` lists the maps."
        if not maps:
            advice = f" Unzip a map pack from {DOWNLOADS} into that folder."
        raise UsageError(f"There is no map {name!r} in {self.maps_folder}.{advice}")

    def _maps(self) -> dict[str, Path]:
        """Packs repeat maps, and the last by name, the newest season, has its way."""
        paths = sorted(
            Path(folder, file)
            for folder, _, files in os.walk(self.maps_folder, followlinks=True)
            for file in files
            if file.lower().endswith(".sc2map")
        )
        return dict(sorted({_map_key(path.name): path for path in paths}.items()))

    def _data_version(self) -> str:
        """Launched with no data version, the game takes the one that `.build.info` names."""
        path = self.root / ".build.info"
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.is_file() else []
        for row in csv.DictReader(lines, delimiter="|"):
            if row.get("Active!DEC:1") != "0" and (key := row.get("Build Key!HEX:16")):
                return key.upper()
        return "unknown"
