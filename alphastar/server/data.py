"""The game's tables as `ResponseData`. As in the real game, each list is indexed by id."""

from collections import defaultdict
from functools import cache

from alphastar.game.rules import ATTRIBUTES, FUNCTION_RULES, PRODUCTS, UNIT_RULES, Kind, Target, product_index
from alphastar.game.vocabulary import BUFFS, EFFECTS, FUNCTIONS, UNITS, UPGRADES, Table
from alphastar.sc2.ids import ABILITIES, Message
from alphastar.sc2.protocol import messages
from alphastar.server.abilities import SPECIFIC_ABILITIES, ability_making
from alphastar.server.units import UNIT_IDS
from alphastar.sim.roster import SUPPORTED

Row = dict[str, str]

_TABLE_OF_FLAG = {
    "ability_id": "abilities",
    "unit_type_id": "units",
    "upgrade_id": "upgrades",
    "buff_id": "buffs",
    "effect_id": "effects",
}

api, data = messages(), messages("data")


def _number(row: Row, column: str) -> float:
    return float(row[column] or 0)


def _making_ability(name: str) -> int | None:
    product = product_index(name)
    function = int(PRODUCTS["function"][product])
    return ability_making(function, product) if function else None


def _weapon(row: Row, layer: str) -> Message:
    weapon = data.Weapon(
        damage=_number(row, f"{layer}_damage"),
        attacks=int(_number(row, f"{layer}_attacks")),
        range=_number(row, f"{layer}_range"),
        speed=_number(row, f"{layer}_cooldown"),
    )
    if against := row[f"{layer}_bonus_against"]:
        weapon.damage_bonus.add(attribute=against, bonus=_number(row, f"{layer}_bonus"))
    return weapon


def _weapons(row: Row) -> list[Message]:
    ground, air = _weapon(row, "ground"), _weapon(row, "air")
    weapons = (
        {data.Weapon.Any: ground} if ground == air else {data.Weapon.Ground: ground, data.Weapon.Air: air}
    )
    for reach, weapon in weapons.items():
        weapon.type = reach
    return [weapon for weapon in weapons.values() if weapon.attacks]


def _unit(row: Row) -> Message:
    kind = Kind[row["kind"].upper()]
    traits = [*row["traits"].split(), *(["Structure"] if kind >= Kind.MINERAL else [])]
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
        tech_requirement=UNIT_IDS[UNITS[row["requires"]]] if row["requires"] else None,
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
    targets = set(FUNCTION_RULES["target"][functions].tolist())
    if Target.POINT in targets:
        return (
            "PointOrUnit" if Target.UNIT in targets else "PointOrNone" if Target.NONE in targets else "Point"
        )
    return "Unit" if Target.UNIT in targets else "None"


def _ability(ability: int, functions: list[int]) -> Message:
    function = functions[0]
    words = FUNCTIONS.names[function].split("_")[:-1]
    product = FUNCTION_RULES["makes"][function, 0]
    width = UNIT_RULES["footprint_width"][product] if words[0] == "Build" else 0
    return data.AbilityData(
        ability_id=ability,
        link_name="".join(words),
        link_index=0,
        button_name=words[-1],
        friendly_name=" ".join(words),
        remaps_to_ability_id=ABILITIES[function] if ability != ABILITIES[function] else None,
        available=bool(SUPPORTED[functions].any()),
        target=_target(functions),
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
    effects = {key: data.EffectData(effect_id=key, name=row["name"]) for key, row in _rows(EFFECTS).items()}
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
