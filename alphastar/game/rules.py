"""The tables in `data/` as arrays that kernels can read.

The files hold the real game's figures, whose speeds and cooldowns use seconds of 16 loops. Here all times
are in game loops.
"""

from enum import IntEnum

import numpy as np

from alphastar.game.vocabulary import FUNCTIONS, RACES, UNIT_COUNT, UNITS, UPGRADES

LOOPS_PER_SECOND = 22.4
LOOPS_PER_DATA_SECOND = 16
MAX_SUPPLY = 200
QUEUE_LENGTH = 5
WORKERS_PER_MINERAL = 2
WORKERS_PER_GEYSER = 3
BASE_RADIUS = 10.0  # Resources this near a town hall belong to it.
ADD_ON_OFFSET = (2.5, -0.5)  # From the centre of the building that it serves.

PYLON = UNITS["Pylon"]


class Kind(IntEnum):
    SCENERY = 0
    WORKER = 1
    ARMY = 2
    TOWN_HALL = 3
    GAS = 4
    BUILDING = 5
    SPAWN = 6
    MINERAL = 7
    GEYSER = 8


class Target(IntEnum):
    """What a function takes besides the units that carry it out."""

    NOTHING = 0
    NONE = 1
    POINT = 2
    UNIT = 3
    AUTOCAST = 4
    CAMERA = 5


ATTRIBUTES = ("Light", "Armored", "Biological", "Mechanical", "Psionic", "Massive", "Structure", "Heroic")

WEAPON = np.dtype(
    [
        ("damage", "f4"),
        ("attacks", "i4"),
        ("range", "f4"),
        ("period", "f4"),
        ("bonus", "f4"),
        ("bonus_against", "i4"),  # A bit of `attributes`.
        ("per_level", "f4"),
        ("bonus_per_level", "f4"),
    ]
)
_PLAIN_COLUMNS = (
    *("supply", "provides", "health", "shields", "armor", "sight", "radius"),
    *("energy", "start_energy", "detection", "power", "cargo_size", "capacity"),
)
_TRAITS = {
    "is_structure": "Structure",
    "is_flying": "Flying",
    "is_tall": "Tall",  # Stands on the ground, but air weapons reach it.
    "needs_power": "NeedsPower",
    "needs_creep": "NeedsCreep",
    "needs_tech_lab": "NeedsTechLab",
    "is_add_on": "AddOn",
    "takes_add_on": "TakesAddOn",
    "is_cloaked": "Cloaked",
    "is_burrowed": "Burrowed",
    "is_ordered": "Ordered",  # Counts in a build order.
}
UNIT_RULE = np.dtype(
    [
        *((column, "f4") for column in _PLAIN_COLUMNS),
        ("speed", "f4"),
        ("value", "f4"),  # Minerals plus gas.
        ("ground", WEAPON),
        ("air", WEAPON),
        ("attributes", "i4"),
        ("footprint_width", "i4"),
        ("footprint_height", "i4"),
        ("counts_as", "i2", (2,)),
        ("kind", "u1"),
        ("race", "u1"),
        ("trains", "?"),
        *((field, "?") for field in _TRAITS),
    ],
    align=True,
)
PRODUCT = np.dtype(
    [
        ("minerals", "i4"),
        ("gas", "i4"),
        ("supply", "f4"),
        ("loops", "f4"),
        ("requires", "i2"),  # A finished unit type, or 0.
        ("after", "i2"),  # An upgrade, or 0.
        ("function", "i2"),
        ("maker", "i2"),
        ("batch", "i2"),  # How many one order makes, and the price is for.
    ],
    align=True,
)
FUNCTION_RULE = np.dtype(
    [
        ("makes", "i2", (3,)),
        ("target", "u1"),
        ("selects_many", "?"),
        ("is_exclusive", "?"),  # It needs an idle building, and nothing can queue behind it.
    ],
    align=True,
)
_EXCLUSIVE = ("Morph", "Lift", "Build_Reactor", "Build_TechLab")


def number(row: dict[str, str], column: str) -> float:
    return float(row.get(column) or 0)


def _attribute_bits(names: list[str]) -> int:
    return sum(1 << bit for bit, name in enumerate(ATTRIBUTES) if name in names)


def _weapon(row: dict[str, str], layer: str) -> tuple[float, ...]:
    damage, attacks, reach, cooldown, bonus, *levels = (
        number(row, f"{layer}_{column}")
        for column in ("damage", "attacks", "range", "cooldown", "bonus", "per_level", "bonus_per_level")
    )
    against = _attribute_bits([row[f"{layer}_bonus_against"]])
    return damage, attacks, reach, cooldown * LOOPS_PER_DATA_SECOND, bonus, against, *levels


def _unit_rules() -> np.ndarray:
    rules = np.zeros(UNIT_COUNT, UNIT_RULE)
    trainers = " ".join(row["casters"] for row in FUNCTIONS.rows if row["name"].startswith("Train")).split()
    for rule, row in zip(rules, UNITS.rows, strict=True):
        traits = row["traits"].split()
        for column in _PLAIN_COLUMNS:
            rule[column] = number(row, column)
        for field, trait in _TRAITS.items():
            rule[field] = trait in traits
        for place, name in enumerate(row["counts_as"].split()[:2]):
            rule["counts_as"][place] = UNITS[name]
        rule["kind"], rule["race"] = Kind[row["kind"].upper()], RACES.index(row["race"] or "Unknown")
        rule["speed"] = number(row, "speed") / LOOPS_PER_DATA_SECOND
        rule["value"] = number(row, "minerals") + number(row, "gas")
        rule["ground"], rule["air"] = _weapon(row, "ground"), _weapon(row, "air")
        rule["trains"] = row["name"] in trainers and rule["is_structure"]
        rule["attributes"] = _attribute_bits(traits)
        rule["footprint_width"] = number(row, "footprint")
        rule["footprint_height"] = 1 if row["kind"] == "mineral" else number(row, "footprint")
    return rules


def product_index(name: str) -> int:
    """Products are all unit types, then all upgrades."""
    return UNITS[name] if name in UNITS else UNIT_COUNT + UPGRADES[name]


def _products() -> np.ndarray:
    products = np.zeros(UNIT_COUNT + len(UPGRADES), PRODUCT)
    for product, row in zip(products, UNITS.rows + UPGRADES.rows, strict=True):
        # The game lists a morph at its total cost, of which the source has paid a part.
        source = UNITS.rows[UNITS[row["made_from"]]] if row.get("made_from") else {}
        traits = row.get("traits", "").split()
        source = row if "Merged" in traits else source
        product["batch"] = batch = 2 if "Paired" in traits else 1
        for column in ("minerals", "gas", "supply"):
            product[column] = batch * max(0, number(row, column) - number(source, column))
        product["loops"] = number(row, "loops")
        product["requires"] = UNITS[row["requires"]] if row["requires"] else 0
        product["after"] = UPGRADES[row["after"]] if row.get("after") else 0
    # Where two functions make a product, the first is the plain one: Train comes before TrainWarp.
    for function, row in reversed(list(enumerate(FUNCTIONS.rows))):
        for name in row["makes"].split():
            casters = row["casters"].split()
            host = next(
                (caster for caster in casters if name.startswith(caster)), casters[0]
            )  # Of an add-on.
            products["function"][product_index(name)] = function
            products["maker"][product_index(name)] = UNITS[host]
    return products


def _function_rules() -> np.ndarray:
    rules = np.zeros(len(FUNCTIONS), FUNCTION_RULE)
    for rule, row in zip(rules, FUNCTIONS.rows, strict=True):
        for place, name in enumerate(row["makes"].split()):
            rule["makes"][place] = product_index(name)
        rule["is_exclusive"] = row["name"].startswith(_EXCLUSIVE) and any(
            UNIT_RULES["trains"][UNITS[name]] or name == "Spire" for name in row["casters"].split()
        )
        rule["target"] = Target[row["target"].upper()]
        rule["selects_many"] = row["selects"] == "many"
    return rules


def _casters() -> np.ndarray:
    casts = np.zeros((len(FUNCTIONS), UNIT_COUNT), bool)
    for function, row in enumerate(FUNCTIONS.rows):
        casts[function, [UNITS[name] for name in row["casters"].split()]] = True
    return casts


UNIT_RULES = _unit_rules()
PRODUCTS = _products()
FUNCTION_RULES = _function_rules()
CASTS = _casters()
"""[function, unit type]: whether that type has the function."""
