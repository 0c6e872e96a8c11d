"""The five styles of teacher. z decides the style, so a teacher is a function of observation and z."""

from dataclasses import dataclass

import numpy as np

from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import UNITS

STYLE = np.dtype(
    [("workers", "i4"), ("bases", "i4"), ("attack_supply", "i4"), ("army", "i2", (3,))], align=True
)


@dataclass(frozen=True)
class Style:
    workers: int
    bases: int  # It expands unasked up to this many.
    attack_supply: int
    army: tuple[str, ...]  # What it makes beyond its build order, the most wanted first.
    build_order: str  # Its own, for when it is given none.

    @property
    def statistic(self) -> Statistic:
        return Statistic(order=tuple(self.build_order.split()))


STYLES = {
    "rush": Style(
        workers=17,
        bases=1,
        attack_supply=6,
        army=("Zealot",),
        build_order="Gateway Gateway Gateway Zealot Zealot Zealot Zealot Gateway Zealot Zealot Zealot Zealot",
    ),
    "timing": Style(
        workers=23,
        bases=1,
        attack_supply=20,
        army=("Immortal", "Stalker", "Zealot"),
        build_order="Gateway Assimilator Gateway CyberneticsCore Assimilator Stalker Stalker Gateway "
        "Stalker Stalker Gateway Adept Stalker Stalker",
    ),
    "greedy": Style(
        workers=44,
        bases=2,
        attack_supply=44,
        army=("Immortal", "Stalker", "Zealot"),
        build_order="Gateway Nexus Assimilator CyberneticsCore Gateway Assimilator Stalker Stalker Gateway "
        "Gateway Stalker Stalker RoboticsFacility Gateway",
    ),
    "air": Style(
        workers=26,
        bases=1,
        attack_supply=24,
        army=("VoidRay", "Stalker", "Zealot"),
        build_order="Gateway Assimilator CyberneticsCore Assimilator Gateway Stargate Stalker Zealot VoidRay "
        "Zealot VoidRay",
    ),
    "defensive": Style(
        workers=24,
        bases=1,
        attack_supply=40,
        army=("Immortal", "Stalker", "Zealot"),
        build_order="Gateway Forge Assimilator PhotonCannon CyberneticsCore Zealot PhotonCannon Assimilator "
        "RoboticsFacility Stalker Gateway PhotonCannon Immortal Stalker Immortal",
    ),
}


def style_of(statistic: Statistic) -> str:
    order = statistic.order
    if order and "Assimilator" not in order[:5] and "Nexus" not in order[:5]:
        return "rush"
    if "PhotonCannon" in order[:10]:
        return "defensive"
    if "Stargate" in order[:10]:
        return "air"
    return "greedy" if "Nexus" in order[:5] else "timing"


def style_record(name: str) -> np.ndarray:
    style = STYLES[name]
    army = [UNITS[unit] for unit in style.army]
    return np.array((style.workers, style.bases, style.attack_supply, army + [0] * (3 - len(army))), STYLE)
