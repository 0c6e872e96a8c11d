"""The game's tables as `ResponseData`. As in the real game, each list is indexed by id."""

from collections import defaultdict
from functools import cache

import numpy as np

from alphastar.game import abilities
from alphastar.game.rules import ATTRIBUTES, FUNCTION_RULES, PRODUCTS, UNIT_RULES, Kind, Target, product_index
from alphastar.game.vocabulary import BUFFS, EFFECTS, FUNCTIONS, UNIT_COUNT, UNITS, UPGRADES, Table
from alphastar.protocol import Message, messages
from alphastar.sc2.ids import ABILITIES
from alphastar.server.abilities import FORMS, LEVELS, SPECIFIC_ABILITIES
from alphastar.server.units import UNIT_IDS
from alphastar.sim.roster import SUPPORTED, ZONE_RADIUS
from alphastar.sim.spellbook import STEPS

Row = dict[str, str]

_TABLE_OF_FLAG = {
    "ability_id": "abilities",
    "unit_type_id": "units",
    "upgrade_id": "upgrades",
    "buff_id": "buffs",
    "effect_id": "effects",
}
_UNPRICED = ("Archon", "Nuke")  # The real game names no ability for them.
_ADD_ON_WIDTH = 7  # As the real game gives it: a square round the building that takes in its add-on.

api, data = messages(), messages("data")


def _number(row: Row, column: str) -> float:
    return float(row[column] or 0)


def _making_ability(name: str) -> int | None:
    """That which makes a product, or else turns a unit into this form, or sets this unit down."""
    product = product_index(name)
    function = int(PRODUCTS["function"][product])
    if function in LEVELS:
        return LEVELS[function][product - UNIT_COUNT]
    if function:
        return None if name in _UNPRICED else int(FORMS[function, PRODUCTS["maker"][product]])
    for (_, function, caster, form), ability in zip(abilities.USES, abilities.ABILITIES[1:], strict=True):
        if product in (form, ability["places"]):
            return int(FORMS[function, caster])
    return None


def _unit_alias(row: Row) -> int | None:
    """The plain form of a unit that is in another mode."""
    aliases = row["counts_as"].split()
    is_mode = aliases and not PRODUCTS["function"][UNITS[row["name"]]] and row["name"] != "WarpGate"
    return UNIT_IDS[UNITS[aliases[-1]]] if is_mode else None


def _weapon(row: Row, layer: str) -> Message:
    weapon = data.Weapon(
        damage=_number(row, f"{layer}_damage"),
        attacks=int(_number(row, f"{layer}_attacks")),
        range=_number(row, f"{layer}_range"),
        speed=_number(row, f"{layer}_cooldown"),
    )
    if bonus := _number(row, f"{layer}_bonus"):
        weapon.damage_bonus.add(attribute=row[f"{layer}_bonus_against"], bonus=bonus)
    return weapon


def _weapons(row: Row) -> list[Message]:
    ground, air = _weapon(row, "ground"), _weapon(row, "air")
    weapons = (
        {data.Weapon.Any: ground} if ground == air else {data.Weapon.Air: air, data.Weapon.Ground: ground}
    )
    for reach, weapon in weapons.items():
        weapon.type = reach
    return [weapon for weapon in weapons.values() if weapon.damage]


def _unit(row: Row) -> Message:
    kind = Kind[row["kind"].upper()]
    traits = [*row["traits"].split(), *(["Structure"] if kind >= Kind.MINERAL else [])]
    needs_only_lab = "NeedsTechLab" in traits and not row["requires"]
    requirement = "TechLab" if needs_only_lab else row["requires"]
    return data.UnitTypeData(
        unit_id=int(row["id"]),
        name=row["name"],
        available=True,
        race=row["race"] or "NoRace",
        attributes=[name for name in ATTRIBUTES if name in traits],
        mineral_cost=int(_number(row, "minerals")),
        vespene_cost=int(_number(row, "gas")),
        food_required=_number(row, "supply") or None,
        food_provided=_number(row, "provides") or None,
        ability_id=_making_ability(row["name"]),
        build_time=_number(row, "loops") or None,
        has_minerals=kind == Kind.MINERAL or None,
        has_vespene=kind in (Kind.GEYSER, Kind.GAS) or None,
        sight_range=_number(row, "sight"),
        movement_speed=_number(row, "speed"),
        armor=_number(row, "armor"),
        tech_alias=[UNIT_IDS[UNITS[name]] for name in row["counts_as"].split()],
        tech_requirement=UNIT_IDS[UNITS[requirement]] if requirement else None,
        require_attached=needs_only_lab or None,
        unit_alias=_unit_alias(row),
        cargo_size=int(_number(row, "cargo_size")) or None,
        weapons=_weapons(row),
    )


def _upgrade(row: Row) -> Message:
    return data.UpgradeData(
        upgrade_id=int(row["id"]),
        name=row["name"],
        mineral_cost=int(_number(row, "minerals")),
        vespene_cost=int(_number(row, "gas")),
        research_time=_number(row, "loops"),
        ability_id=_making_ability(row["name"]),
    )


def _target(functions: list[int]) -> str:
    taken = [function for function in functions if SUPPORTED[function]] or functions
    targets = set(FUNCTION_RULES["target"][taken].tolist())
    if Target.POINT in targets:
        return (
            "PointOrUnit" if Target.UNIT in targets else "PointOrNone" if Target.NONE in targets else "Point"
        )
    return "Unit" if Target.UNIT in targets else "None"


def _ability(ability: int, functions: list[int]) -> Message:
    function = functions[0]
    words = FUNCTIONS.names[function].split("_")[:-1]
    uses = abilities.ABILITIES[np.isin(abilities.ABILITIES["function"], functions)]
    product = FUNCTION_RULES["makes"][function, 0] or uses["places"].max(initial=0)
    width = UNIT_RULES["footprint_width"][product] if words[0] == "Build" else 0
    width = _ADD_ON_WIDTH if width and UNIT_RULES["is_add_on"][product] else width
    return data.AbilityData(
        ability_id=ability,
        link_name="".join(words),
        link_index=0,
        button_name=words[-1],
        friendly_name=" ".join(words),
        remaps_to_ability_id=ABILITIES[function] if ability != ABILITIES[function] else None,
        available=bool(SUPPORTED[functions].any()),
        target=_target(functions),
        allow_autocast=bool((SUPPORTED & (FUNCTION_RULES["target"] == Target.AUTOCAST))[functions].any()),
        cast_range=uses["range"].max(initial=0) or None,
        is_building=bool(width) or None,
        footprint_radius=width / 2 or None,
    )


def _abilities() -> dict[int, Message]:
    functions_of = defaultdict(list)
    for function, generic in enumerate(ABILITIES):
        for ability in (generic, *SPECIFIC_ABILITIES[function]) if generic > 0 else ():
            functions_of[ability].append(function)
    return {ability: _ability(ability, functions) for ability, functions in functions_of.items()}


def _rows(table: Table) -> dict[int, Row]:
    return {int(row["id"]): row for row in table.rows if int(row["id"]) > 0}


def _by_id(entries: dict[int, Message], id_field: str) -> list[Message]:
    blank = type(next(iter(entries.values())))
    return [entries[key] if key in entries else blank(**{id_field: key}) for key in range(max(entries) + 1)]


@cache
def _all_data() -> Message:
    buffs = {key: data.BuffData(buff_id=key, name=row["name"]) for key, row in _rows(BUFFS).items()}
    radii = {
        EFFECTS["LiberatorTargetMorphPersistent"]: ZONE_RADIUS,
        **dict(STEPS[["shown", "radius"]].tolist()),
    }
    effects = {
        key: data.EffectData(effect_id=key, name=row["name"], radius=radii.get(EFFECTS[row["name"]]))
        for key, row in _rows(EFFECTS).items()
    }
    return api.ResponseData(
        abilities=_by_id(_abilities(), "ability_id"),
        units=_by_id({key: _unit(row) for key, row in _rows(UNITS).items()}, "unit_id"),
        upgrades=_by_id({key: _upgrade(row) for key, row in _rows(UPGRADES).items()}, "upgrade_id"),
        buffs=_by_id(buffs, "buff_id"),
        effects=_by_id(effects, "effect_id"),
    )


def write_data(request: Message, reply: Message) -> None:
    for flag, table in _TABLE_OF_FLAG.items():
        if getattr(request, flag):
            getattr(reply, table).extend(getattr(_all_data(), table))
