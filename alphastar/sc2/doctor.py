"""Whether the real game can be played on this machine, and what to do if it cannot."""

import contextlib
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from alphastar.errors import UsageError
from alphastar.game.engine import Computer, GameSetup
from alphastar.sc2.engine import Sc2
from alphastar.sc2.install import DOWNLOADS, Install

_TRIAL_LOOPS, _TRIAL_DELAY = 1344, 16  # A minute of the game.


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "note", "problem"]
    """A note is something missing that playing does not need."""
    detail: str


def examine(root: Path | None, map_name: str | None) -> Iterator[Finding]:
    """Ends with a short game, unless a problem rules it out."""
    try:
        install = Install.find(root)
    except UsageError as error:
        yield Finding("install", "problem", str(error))
        return
    served = " (the built-in engine, served)" if install.is_served else ""
    yield Finding("install", "ok", f"{install.root}{served}")
    yield Finding("builds", "ok", f"{', '.join(map(str, install.builds))}; rules {install.rules_hash}")
    names = install.map_names()
    yield _maps(install, names)
    if sys.platform == "linux" and not install.is_served:  # A retail client downloads what it needs.
        yield _battle_net_cache(install)
    if names:
        yield _trial(install, map_name or _trial_map(names))


def _maps(install: Install, names: list[str]) -> Finding:
    if names:
        return Finding("maps", "ok", ", ".join(names))
    return Finding("maps", "problem", f"None. Unzip a map pack from {DOWNLOADS} into {install.maps_folder}.")


def _battle_net_cache(install: Install) -> Finding:
    folder = install.root / "Battle.net"
    if count := sum(1 for _ in folder.rglob("*.s2ma")):
        return Finding("Battle.net cache", "ok", f"{count} maps and mods in {folder}")
    return Finding(
        "Battle.net cache",
        "note",
        f"No maps in {folder}. Playing needs none, but decoding ladder replays does: copy the "
        "Battle.net folder from a replay pack, or from a retail client that has opened the replays.",
    )


def _trial_map(names: list[str]) -> str:
    """A melee or ladder map if there is one, since a mini-game has no room for an opponent."""
    return min(names, key=lambda name: (name != "Simple64", not name.endswith("LE")))


def _trial(install: Install, map_name: str) -> Finding:
    try:
        with contextlib.closing(Sc2(1, install)) as engine:
            return _play(engine, map_name)
    except UsageError as error:
        return Finding("game", "problem", str(error))


def _play(engine: Sc2, map_name: str) -> Finding:
    launched = time.monotonic()
    engine.start(0, GameSetup(0, map_name, _TRIAL_LOOPS, computer=Computer("VeryEasy")))
    due, ended = engine.run()
    began = time.monotonic()
    while len(ended) == 0:
        engine.sleep(due, np.full(len(due), _TRIAL_DELAY))
        due, ended = engine.run()
    loops, seconds = int(engine.observations["loop"][0]), time.monotonic() - began
    if np.isnan(engine.scores(ended)[0]):
        return Finding(
            "game", "problem", f"The engine failed at loop {loops} on {map_name}, as logged above."
        )
    unknown = ", ".join(f"{kind} {key}" for kind, key in sorted(engine.unknown_ids)) or "none"
    return Finding(
        "game",
        "ok",
        f"{map_name} started in {began - launched:.1f} s and ran {loops} loops at {loops / seconds:,.0f} "
        f"a second; unknown ids: {unknown}",
    )
