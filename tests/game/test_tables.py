"""The tables in `alphastar/game/data` against the real game's own data."""

import gzip
import json

import pytest

from alphastar.game.action import Result
from alphastar.game.rules import ATTRIBUTES, PRODUCTS, UNIT_RULES, number, product_index
from alphastar.game.vocabulary import FUNCTIONS, UNITS, UPGRADES
from alphastar.protocol import messages
from alphastar.sim.roster import SUPPORTED
from replays.build_order import COUNTED_MORPHS, COUNTED_TYPES

SIMULATED_UNITS = [row["name"] for row in UNITS.rows if row["simulated"] and row["race"]]
SIMULATED_MAKERS = [
    row for row, is_in in zip(FUNCTIONS.rows, SUPPORTED, strict=True) if is_in and row["makes"]
]
SIMULATED_UPGRADES = [name for row in SIMULATED_MAKERS for name in row["makes"].split() if name in UPGRADES]

# Where the game's data is silent or wrong.
CORRECTIONS = {
    "OverlordTransport": {"minerals": 125, "gas": 25},
    "Archon": {"loops": 192},
    "Nuke": {"loops": 960},
}
UNLISTED_WEAPONS = ("Baneling", "Battlecruiser", "Carrier", "Oracle")


@pytest.fixture(scope="module")
def data(shared_data):
    packed = (shared_data / "protocol" / "data_4.10.pb.gz").read_bytes()
    return messages().ResponseData.FromString(gzip.decompress(packed))


@pytest.fixture(scope="module")
def tech_tree(shared_data):
    tree = json.loads((shared_data / "gamedata" / "techtree_4.10.json").read_text())
    return {unit["name"]: unit for unit in tree["Unit"]}


def named(entries, name):
    return next(entry for entry in entries if entry.name == name)


def attribute_bit(attribute):
    name = messages("data").Attribute.Name(attribute)
    return 1 << ATTRIBUTES.index(name)


@pytest.mark.parametrize("name", SIMULATED_UNITS)
def test_a_unit_has_the_real_costs_and_traits(data, name):
    real, rule, row = named(data.units, name), UNIT_RULES[UNITS[name]], UNITS.rows[UNITS[name]]
    assert int(row["id"]) == real.unit_id
    listed = {
        "minerals": real.mineral_cost,
        "gas": real.vespene_cost,
        "supply": real.food_required,
        "loops": round(real.build_time),
    }
    assert {key: number(row, key) for key in listed} == listed | CORRECTIONS.get(name, {})
    if real.tech_requirement and not real.require_attached:
        assert int(UNITS.rows[UNITS[row["requires"] or "Unknown"]]["id"]) == real.tech_requirement
    assert rule[["provides", "armor", "sight"]].item() == (real.food_provided, real.armor, real.sight_range)
    assert rule["speed"] * 16 == pytest.approx(real.movement_speed, abs=1e-3)
    assert rule["attributes"] == sum(map(attribute_bit, real.attributes))


@pytest.mark.parametrize("name", [name for name in SIMULATED_UNITS if name not in UNLISTED_WEAPONS])
@pytest.mark.parametrize("layer", ["ground", "air"])
def test_a_unit_has_the_real_weapons(data, name, layer):
    kinds = [messages("data").Weapon.TargetType.Value(kind) for kind in (layer.title(), "Any")]
    expected = (0,) * 6
    for real in named(data.units, name).weapons:
        if real.type in kinds:
            bonuses = [(bonus.bonus, attribute_bit(bonus.attribute)) for bonus in real.damage_bonus]
            expected = (real.damage, real.attacks, real.range, real.speed * 16, *(bonuses or [(0, 0)])[0])
    *ours, bonus, against = UNIT_RULES[layer][UNITS[name]].item()[:6]
    assert (*ours, bonus, against if bonus else 0) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    "name", [name for name in SIMULATED_UNITS if name not in ("ForceField", "MissileTurret")]
)
def test_a_unit_has_the_real_body(tech_tree, name):
    real, rule = tech_tree[name], UNIT_RULES[UNITS[name]]
    assert rule[["health", "shields", "energy", "radius", "is_structure", "is_flying"]].item() == tuple(
        real.get(key) or 0
        for key in ("max_health", "max_shield", "max_energy", "radius", "is_structure", "is_flying")
    )
    # The tech tree wrongly lets the Twilight Council do without power.
    assert rule["needs_power"] == (real["needs_power"] or name == "TwilightCouncil")


@pytest.mark.parametrize("name", SIMULATED_UPGRADES)
def test_an_upgrade_has_the_real_cost_maker_and_requirements(data, tech_tree, name):
    real, row, product = (
        named(data.upgrades, name),
        UPGRADES.rows[UPGRADES[name]],
        PRODUCTS[product_index(name)],
    )
    assert int(row["id"]) == real.upgrade_id
    assert product[["minerals", "gas", "loops"]].item() == (
        (real.mineral_cost, real.vespene_cost, real.research_time)
    )
    abilities = tech_tree[UNITS.names[product["maker"]]]["abilities"]
    # The tech tree leaves some researches out, and lets three do without their Lair.
    ability = next((entry for entry in abilities if entry["ability"] == real.ability_id), {})
    needs = {kind: key for need in ability.get("requirements", ()) for kind, key in need.items()}
    if "building" in needs:
        assert int(UNITS.rows[product["requires"]]["id"]) == needs["building"]
    if ability:
        assert int(UPGRADES.rows[product["after"]]["id"]) == needs.get("upgrade", 0)


def test_a_building_is_aimed_at_the_ground_that_it_needs():
    for row in FUNCTIONS.rows:
        if row["target"] == "point" and row["name"].startswith("Build") and row["makes"] in UNITS:
            assert (row["aim"] == "power") == UNIT_RULES["needs_power"][UNITS[row["makes"]]], row["name"]


def test_every_raw_function_of_pysc2_is_one_of_ours():
    messages()
    from pysc2.lib.actions import RAW_FUNCTIONS

    targets = {
        "raw_no_op": "nothing",
        "raw_move_camera": "camera",
        "raw_cmd": "none",
        "raw_cmd_pt": "point",
        "raw_cmd_unit": "unit",
        "raw_autocast": "autocast",
    }
    ours = {(int(row["ability"]), row["target"]) for row in FUNCTIONS.rows}
    theirs = {
        (raw.general_id or raw.ability_id, targets[raw.function_type.__name__]) for raw in RAW_FUNCTIONS
    }
    assert theirs <= ours


def test_a_build_order_counts_the_same_types_in_play_as_in_a_real_replay():
    ordered = {name for name in UNITS.names if UNIT_RULES["is_ordered"][UNITS[name]]}
    assert ordered == COUNTED_TYPES | {after for _, after in COUNTED_MORPHS}


def test_results_have_the_protocols_numbers():
    for result in Result:
        assert messages("error").ActionResult.Name(result).upper() == result.name.replace("_", "")
