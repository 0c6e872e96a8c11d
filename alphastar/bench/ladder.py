"""The engine at its busiest: late games on a ladder-size map, played by teachers."""

from dataclasses import dataclass
from itertools import combinations_with_replacement, cycle

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from alphastar.bench.timing import rate
from alphastar.bots.catalogue import Script
from alphastar.game.engine import GameSetup
from alphastar.game.geometry import on_grid
from alphastar.game.rules import BASE_RADIUS, MAX_SUPPLY, UNIT_RULES, Kind
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import UNITS
from alphastar.sim.engine import Sim
from alphastar.sim.founding import PLACEMENT, Placement, populate
from alphastar.sim.maps import Layout, find_layout
from alphastar.sim.roster import STARTING_UNITS
from alphastar.sim.state import NOBODY
from alphastar.training.games.arena import Arena, Entrant

_MAP = "ladder"
_LOOPS = 4032  # Three minutes.
_BASES = 4
_WORKERS_A_PATCH = 2
_SITE_PITCH = 5
_LEAST_SUPPLY = 190


@dataclass(frozen=True)
class _Kit:
    town: tuple[str, ...]
    army: tuple[str, ...]


_KITS = {
    "Protoss": _Kit(
        ("Pylon", "Gateway", "Pylon") * 10 + ("CyberneticsCore", "RoboticsFacility", "Stargate"),
        ("Zealot", "Stalker", "Zealot", "Stalker", "Immortal", "Sentry", "Colossus", "VoidRay"),
    ),
    "Terran": _Kit(
        ("SupplyDepot", "Barracks", "SupplyDepot") * 10 + ("Factory", "Starport", "EngineeringBay"),
        ("Marine",) * 8 + ("Marauder", "Marauder", "SiegeTank", "Medivac"),
    ),
    "Zerg": _Kit(
        ("Overlord",) * 22 + ("SpawningPool", "RoachWarren", "HydraliskDen", "EvolutionChamber"),
        ("Zergling",) * 6 + ("Roach", "Roach", "Hydralisk", "Hydralisk", "Mutalisk"),
    ),
}


def _sites(layout: Layout, owner: int) -> Float[np.ndarray, "K 2"]:
    """Room for buildings with lanes between them, from the side's start outwards."""
    is_roomy = ndimage.minimum_filter(layout.buildable, _SITE_PITCH)[::_SITE_PITCH, ::_SITE_PITCH]
    sites = np.argwhere(is_roomy)[:, ::-1] * _SITE_PITCH + 0.5
    taken = np.concatenate([layout.bases, layout.resource_positions])
    sites = sites[np.linalg.norm(sites[:, None] - taken, axis=2).min(1) > _SITE_PITCH]
    return sites[np.linalg.norm(sites - layout.starts[owner], axis=1).argsort(kind="stable")]


def _expansions(layout: Layout, owner: int, race: str) -> list[Placement]:
    hall, worker = (UNITS[name] for name in STARTING_UNITS[race][:2])
    is_mineral = UNIT_RULES["kind"][layout.resource_types] == Kind.MINERAL
    placed: list[Placement] = []
    for base in layout.bases[np.linalg.norm(layout.bases - layout.starts[owner], axis=1).argsort()[1:_BASES]]:
        placed.append((hall, owner, *base, NOBODY))
        is_near = np.linalg.norm(layout.resource_positions - base, axis=1) <= BASE_RADIUS
        for patch in np.flatnonzero(is_mineral & is_near).tolist() * _WORKERS_A_PATCH:
            placed.append((worker, owner, *(base + layout.resource_positions[patch]) / 2, patch))
    return placed


class LateGames:
    """Each matchup, with four bases a side. A side that falls below 190 supply is filled up at home."""

    def __init__(self, loops: int = _LOOPS) -> None:
        self._races = list(combinations_with_replacement(_KITS, 2))
        self.sim, self._rng = Sim(len(self._races)), np.random.default_rng(0)
        self._arena, self._musters = Arena(self.sim), list[Float[np.ndarray, " 2"]]()
        teacher = Script().controller(len(self.sim.observations), Sim.supported, self._rng)
        entrant = Entrant("teacher", teacher, Statistic())
        for game, races in enumerate(self._races):
            self._arena.start(game, GameSetup(game, _MAP, loops, races), (entrant, entrant))
            for owner, race in enumerate(races):
                self._settle(game, find_layout(_MAP, game), owner, race)
        self._reinforce()

    def _settle(self, game: int, layout: Layout, owner: int, race: str) -> None:
        placed, sites = _expansions(layout, owner, race), _sites(layout, owner)
        for name, site in zip(_KITS[race].town, sites, strict=False):
            placed.append((UNITS[name], owner, *on_grid(UNITS[name], *site), NOBODY))
        populate(self.sim.games[game], np.array(placed, PLACEMENT))
        self._musters.append(sites[len(_KITS[race].town)])

    def _reinforce(self) -> None:
        supplies = self.sim.games["sides"]["player"]["supply_used"]
        for game, owner in np.argwhere(supplies < _LEAST_SUPPLY).tolist():
            placed, room = list[Placement](), MAX_SUPPLY - supplies[game, owner]
            for name in cycle(_KITS[self._races[game][owner]].army):
                if (room := room - UNIT_RULES["supply"][UNITS[name]]) < 0:
                    break
                point = self._musters[2 * game + owner] + self._rng.uniform(-2, 2, 2)
                placed.append((UNITS[name], owner, *point, NOBODY))
            populate(self.sim.games[game], np.array(placed, PLACEMENT))

    def play(self) -> int:
        """Returns the loops played."""
        while len(self._arena):
            self._arena.step()
            self._reinforce()
        return int(self.sim.games["loop"].sum())


def measure() -> dict[str, float]:
    LateGames(loops=1).play()  # Loads the kernels.
    return {"sim_ladder_loops_per_s": rate(LateGames().play)}
