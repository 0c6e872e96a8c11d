"""The unit that fills each common role for each race."""

import numpy as np

from alphastar.game.jit import Record, kernel
from alphastar.game.vocabulary import RACES, UNITS

# An attendant is what each town hall gets, or becomes, for the sake of the economy.
_ROLES = ("worker", "hall", "supply", "gas", "attendant", "detector", "anti_air")
_KITS = {
    "Protoss": "Probe Nexus Pylon Assimilator Unknown Observer Stalker",
    "Terran": "SCV CommandCenter SupplyDepot Refinery OrbitalCommand Raven Marine",
    "Zerg": "Drone Hatchery Overlord Extractor Queen Overseer Hydralisk",
}
KITS = np.array(
    [tuple(UNITS[name] for name in _KITS.get(race, _KITS["Protoss"]).split()) for race in RACES],
    [(role, "i8") for role in _ROLES],
)


@kernel
def kit_of(observation: Record) -> Record:
    return KITS[observation.player.race]
