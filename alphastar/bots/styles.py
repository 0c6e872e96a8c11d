"""The styles of teacher. z decides the style, so a teacher is a function of observation and z."""

from dataclasses import dataclass

import numpy as np

from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import RACES, UNITS

_ARMY_TYPES = 3
STYLE = np.dtype(
    [(name, "i8") for name in ("workers", "bases", "attack_supply", "producer", "producers")]
    + [("is_strict", "?"), ("army", "i8", (_ARMY_TYPES,))]
)


@dataclass(frozen=True)
class Style:
    workers: int
    bases: int  # It expands unasked up to this many.
    attack_supply: int
    army: str  # What it makes beyond its build order, the most wanted first.
    build_order: str  # Its own, for when it is given none.
    upgrades: str = ""

    @property
    def statistic(self) -> Statistic:
        return Statistic(order=tuple(self.build_order.split()), upgrades=tuple(self.upgrades.split()))


_PROTOSS = {
    "rush": Style(
        workers=17,
        bases=1,
        attack_supply=6,
        army="Zealot",
        build_order="Gateway Gateway Gateway Zealot Zealot Zealot Zealot Gateway Zealot Zealot Zealot Zealot",
    ),
    "timing": Style(
        workers=23,
        bases=1,
        attack_supply=20,
        army="Immortal Stalker Zealot",
        build_order="Gateway Assimilator Gateway CyberneticsCore Assimilator Stalker Stalker Gateway "
        "Stalker Stalker Gateway Adept Stalker Stalker",
    ),
    "greedy": Style(
        workers=44,
        bases=2,
        attack_supply=50,
        army="Immortal Stalker Zealot",
        build_order="Gateway Nexus Assimilator CyberneticsCore Gateway Assimilator Stalker Stalker Gateway "
        "Gateway Stalker Stalker RoboticsFacility Gateway",
    ),
    "air": Style(
        workers=26,
        bases=1,
        attack_supply=24,
        army="VoidRay Stalker Zealot",
        build_order="Gateway Assimilator CyberneticsCore Assimilator Gateway Stargate Stalker Zealot VoidRay "
        "Zealot VoidRay",
    ),
    "defensive": Style(
        workers=21,
        bases=1,
        attack_supply=44,
        army="Immortal Stalker Zealot",
        build_order="Gateway Forge Assimilator PhotonCannon CyberneticsCore Zealot PhotonCannon Assimilator "
        "RoboticsFacility Stalker Gateway PhotonCannon Immortal Stalker Immortal",
    ),
    "fort-light": Style(
        workers=19,
        bases=1,
        attack_supply=24,
        army="Zealot",
        build_order="Gateway Gateway Zealot Zealot Gateway Zealot Zealot Forge Zealot PhotonCannon Zealot "
        "Zealot PhotonCannon Zealot Zealot",
    ),
    "fort-fast": Style(
        workers=22,
        bases=1,
        attack_supply=36,
        army="Adept",
        build_order="Forge Gateway PhotonCannon PhotonCannon Assimilator PhotonCannon CyberneticsCore "
        "Adept Gateway Adept Adept Gateway Adept PhotonCannon Adept Adept",
    ),
    "fort-heavy": Style(
        workers=22,
        bases=1,
        attack_supply=36,
        army="Stalker",
        build_order="Forge Gateway PhotonCannon PhotonCannon Assimilator PhotonCannon CyberneticsCore "
        "Assimilator Stalker Gateway Stalker Stalker Gateway PhotonCannon Stalker Stalker",
    ),
}
_TERRAN = {
    "rush": Style(
        workers=17,
        bases=1,
        attack_supply=6,
        army="Marine",
        build_order="Barracks Barracks Barracks Marine Marine Barracks Marine Marine Marine Marine",
    ),
    "timing": Style(
        workers=23,
        bases=1,
        attack_supply=20,
        army="Marauder Marine",
        build_order="Barracks Refinery Barracks OrbitalCommand BarracksTechLab Barracks Marine Marauder "
        "BarracksReactor Marine Marauder Marine Marine",
        upgrades="Stimpack ShieldWall",
    ),
    "greedy": Style(
        workers=44,
        bases=2,
        attack_supply=44,
        army="SiegeTank Marauder Marine",
        build_order="CommandCenter Barracks Refinery OrbitalCommand OrbitalCommand Barracks BarracksReactor "
        "Factory Refinery BarracksTechLab Barracks FactoryTechLab Marine Marine SiegeTank",
        upgrades="Stimpack ShieldWall",
    ),
    "air": Style(
        workers=26,
        bases=1,
        attack_supply=24,
        army="Banshee Marine",
        build_order="Barracks Refinery Refinery Factory OrbitalCommand Marine Starport Marine "
        "StarportTechLab Barracks Banshee Banshee Liberator",
    ),
    "defensive": Style(
        workers=20,
        bases=1,
        attack_supply=36,
        army="SiegeTank Marine",
        build_order="Barracks Barracks Barracks Marine Bunker Marine Marine OrbitalCommand Marine Marine "
        "Barracks Marine Marine Marine Marine Marine Marine Marine Refinery Factory",
    ),
    "fort-light": Style(
        workers=20,
        bases=1,
        attack_supply=20,
        army="Marine",
        build_order="Barracks Barracks Marine Bunker Marine Barracks Marine Marine Bunker OrbitalCommand "
        "Marine Marine Barracks Marine Marine",
    ),
    "fort-fast": Style(
        workers=20,
        bases=1,
        attack_supply=20,
        army="Hellion Marine",
        build_order="Barracks Barracks Marine Bunker Marine Refinery Marine Bunker Marine Factory Marine "
        "Hellion Factory Hellion Hellion Hellion",
    ),
    "fort-heavy": Style(
        workers=20,
        bases=1,
        attack_supply=20,
        army="Marauder Marine",
        build_order="Barracks Barracks Marine Bunker Marine Refinery Marine Bunker Marine BarracksTechLab "
        "Marauder Marauder Barracks BarracksTechLab Marauder Marauder",
    ),
}
_ZERG = {
    "rush": Style(
        workers=14,
        bases=1,
        attack_supply=3,
        army="Zergling",
        build_order="SpawningPool Zergling Zergling Zergling Zergling Zergling Zergling Queen",
    ),
    "timing": Style(
        workers=21,
        bases=1,
        attack_supply=20,
        army="Roach Zergling",
        build_order="SpawningPool Extractor Queen RoachWarren Roach Roach Roach Roach Roach Ravager",
    ),
    "greedy": Style(
        workers=44,
        bases=2,
        attack_supply=44,
        army="Hydralisk Roach Zergling",
        build_order="Hatchery Extractor SpawningPool Queen Queen RoachWarren Extractor Lair Extractor Roach "
        "Roach HydraliskDen",
        upgrades="GlialReconstitution EvolveGroovedSpines",
    ),
    "air": Style(
        workers=26,
        bases=1,
        attack_supply=20,
        army="Mutalisk Zergling",
        build_order="SpawningPool Extractor Extractor Queen Lair Zergling Zergling Spire Queen Mutalisk "
        "Mutalisk Mutalisk",
    ),
    "defensive": Style(
        workers=20,
        bases=1,
        attack_supply=40,
        army="Hydralisk Roach Zergling",
        build_order="SpawningPool SpineCrawler Zergling Zergling Queen SpineCrawler Zergling Zergling "
        "Extractor RoachWarren SpineCrawler Queen Roach Roach",
    ),
    "fort-light": Style(
        workers=17,
        bases=1,
        attack_supply=16,
        army="Zergling",
        build_order="SpawningPool Zergling Zergling Queen SpineCrawler Zergling Zergling Hatchery Zergling "
        "Zergling Zergling Zergling Zergling Zergling",
    ),
    "fort-fast": Style(
        workers=22,
        bases=1,
        attack_supply=14,
        army="Mutalisk Zergling",
        build_order="SpawningPool Zergling Zergling Queen SpineCrawler Extractor SpineCrawler Lair "
        "Extractor Queen Spire Mutalisk Mutalisk Mutalisk Mutalisk",
    ),
    "fort-heavy": Style(
        workers=19,
        bases=1,
        attack_supply=16,
        army="Roach",
        build_order="SpawningPool Zergling Zergling Queen SpineCrawler Extractor RoachWarren SpineCrawler "
        "Roach Roach Roach Roach Roach Roach",
    ),
}
RACE_STYLES = {"Protoss": _PROTOSS, "Terran": _TERRAN, "Zerg": _ZERG}
STYLES = _PROTOSS
_BY_OWN_ORDER = {
    style.statistic.order: name for styles in RACE_STYLES.values() for name, style in styles.items()
}

# What each race adds when minerals pile up, and how many at most.
_PRODUCERS = {"Protoss": ("Gateway", 10), "Terran": ("Barracks", 10), "Zerg": ("Hatchery", 5)}

_EXPANSIONS = {"Nexus", "CommandCenter", "Hatchery"}
_GAS = {"Assimilator", "Refinery", "Extractor"}
_DEFENCES = {"PhotonCannon", "Bunker", "SpineCrawler"}
_AIR_TECH = {"Stargate", "StarportTechLab", "Spire"}


def style_of(statistic: Statistic) -> str:
    if statistic.order in _BY_OWN_ORDER:
        return _BY_OWN_ORDER[statistic.order]
    first_five, first_ten = set(statistic.order[:5]), set(statistic.order[:10])
    if first_ten & _DEFENCES:
        return "defensive"
    if first_five and not first_five & (_GAS | _EXPANSIONS):
        return "rush"
    if first_ten & _AIR_TECH:
        return "air"
    return "greedy" if first_five & _EXPANSIONS else "timing"


def style_records(statistic: Statistic) -> np.ndarray:
    """This z's STYLE for each race, at the race's number. A human's order is kept to strictly."""
    records, name = np.zeros(len(RACES), STYLE), style_of(statistic)
    is_strict = statistic.order not in _BY_OWN_ORDER
    for race, styles in RACE_STYLES.items():
        style, (producer, producers) = styles[name], _PRODUCERS[race]
        army = [UNITS[unit] for unit in style.army.split()]
        numbers = style.workers, style.bases, style.attack_supply, UNITS[producer], producers, is_strict
        records[RACES.index(race)] = *numbers, army + [0] * (_ARMY_TYPES - len(army))
    return records
