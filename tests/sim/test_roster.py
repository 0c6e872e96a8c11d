"""Everything on the ladder can be made and used."""

import re
from pathlib import Path

import numpy as np
import pytest

from alphastar.game.abilities import ABILITIES, USES
from alphastar.game.action import Result
from alphastar.game.masks import ALL_FUNCTIONS
from alphastar.game.rules import CASTS, FUNCTION_RULES, PRODUCTS, UNIT_RULES, Kind, product_index
from alphastar.game.vocabulary import FUNCTIONS, UNIT_COUNT, UNITS, UPGRADES
from alphastar.sim import stats, traits
from alphastar.sim.figures import FIGURES, MODIFIERS
from alphastar.sim.roster import LEFT_OUT, RETIRED, SUPPORTED, VERBS, Verb
from alphastar.sim.spellbook import SPELLS, STATUS_NAMES, STEPS, WORKINGS
from alphastar.sim.tags import slot_of
from tests.helpers import Scene, gap, open_scene

MAKERS = [
    (row["name"], product)
    for row, is_in in zip(FUNCTIONS.rows, SUPPORTED, strict=True)
    for product in row["makes"].split()
    if is_in
]
HOSTS = {"BarracksTechLab": "Barracks", "FactoryTechLab": "Factory", "StarportTechLab": "Starport"}
CASTINGS = [
    pytest.param(index, caster, id=f"{FUNCTIONS.names[function]}-{UNITS.names[caster]}")
    for index, (_, function, caster, _) in enumerate(USES, 1)
    if VERBS[function] == Verb.CAST and UNITS.rows[caster]["simulated"]
]


def put_maker(scene, name, at, needs_lab=False):
    if name in HOSTS:
        scene.put(HOSTS[name], at - np.array([2.5, -0.5]))
    elif needs_lab:
        scene.put("TechLab", at + np.array([2.5, -0.5]))
    return scene.put(name, at)


@pytest.mark.parametrize(("function", "product"), MAKERS)
def test_it_is_made_at_its_price_and_in_its_time(function, product):
    index = product_index(product)
    recipe, is_unit = PRODUCTS[index], index < UNIT_COUNT
    maker = "WarpGate" if function.startswith("TrainWarp") else UNITS.names[recipe["maker"]]
    race = UNITS.rows[UNITS[maker]]["race"]
    scene = Scene(races=(race, "Protoss")).without_workers()
    inwards = np.sign(scene.away - scene.home)
    at, site = scene.home + inwards * [7, 2], scene.home + inwards * [2, 7]
    scene.put("Pylon" if race == "Protoss" else "SupplyDepot", scene.home + inwards * 6.5)
    if recipe["requires"] and not len(scene.own(UNITS.names[recipe["requires"]])):
        scene.put(UNITS.names[recipe["requires"]], scene.field())
    if not is_unit:
        scene.grant(
            *(f"{product[:-1]}{level}" for level in (1, 2) if "Level" in product and level < int(product[-1]))
        )
    makers = [put_maker(scene, maker, at, is_unit and UNIT_RULES["needs_tech_lab"][index])]
    makers += [scene.put(maker, site)] if product == "Archon" else []
    if is_unit and UNIT_RULES["kind"][index] == Kind.TOWN_HALL:
        site = scene.field()
    site = at if is_unit and UNIT_RULES["is_add_on"][index] else site
    scene.fund(1000, 1000)
    geyser = scene.settle().nearest("VespeneGeyser", scene.home)["tag"]

    def made():
        bodies = scene.state["bodies"]
        if not is_unit:
            return scene.player()["upgrades"][index - UNIT_COUNT]
        return (
            bodies["alive"] & bodies["finished"] & (bodies["type"] == index) & (bodies["owner"] == 0)
        ).sum()

    before = made()
    assert scene.order(function, makers, at=site, target=geyser) == Result.SUCCESS
    player = scene.run(1).player()
    assert (1000 - player["minerals"], 1000 - player["vespene"]) == (recipe["minerals"], recipe["gas"])
    if "Warp" in function.split("_")[0]:
        assert scene.run_until(lambda: made() == before + 1) == pytest.approx(80, abs=4)
        return
    assert made() == before and scene.run(int(recipe["loops"]) - 8) and made() == before
    walk = 600 if VERBS[FUNCTIONS[function]] in (Verb.BUILD, Verb.MERGE) else 16
    scene.run_until(lambda: made() == before + max(recipe["batch"] * is_unit, 1), limit=walk)


def fit_target(scene, index, at):
    wanted = WORKINGS["targets"][index]
    if wanted["needed"] & traits.bits("Mineral"):
        return scene.nearest("MineralField", at)["tag"]
    side = 0 if wanted["needed"] & traits.OWN else 1
    needed = wanted["needed"] & ~traits.bits("Own Foe Wounded Drained")
    for name in ("Stalker", "Sentry", "Marauder", "Phoenix", "SupplyDepot", "Hatchery"):
        has = FIGURES["traits"][UNITS[name]]
        if (
            has & needed == needed
            and not has & wanted["barred"]
            and (has & wanted["either"] or not wanted["either"])
        ):
            tag = scene.put(name, at, side)
            scene.set(
                tag,
                health=UNIT_RULES["health"][UNITS[name]] - 20,
                shields=UNIT_RULES["shields"][UNITS[name]] / 2,
                cooldown=1e9,
                last_hit=scene.loop,
            )
            scene.order("HoldPosition_quick", tag, side)
            return tag


def picture(scene, caster):
    """All that an ability can change, but for its caster's energy and what time alone does."""
    bodies = scene.state["bodies"][: scene.state["used_slots"]]
    bodies = bodies[bodies["alive"]]
    seen = [bodies[name].tolist() for name in ("tag", "type", "statuses", "health", "shields", "x", "y")]
    return seen, bodies["energy"][bodies["tag"] != caster].tolist(), int(scene.state["pulse_count"])


@pytest.mark.parametrize(("index", "caster"), CASTINGS)
def test_an_ability_is_paid_for_and_changes_the_game(index, caster):
    ability, name = ABILITIES[index], UNITS.names[caster]
    function, pictures = FUNCTIONS.names[ability["function"]], []
    for is_used in (False, True):
        scene = Scene(races=(UNITS.rows[caster]["race"], "Protoss")).without_workers()
        inwards = np.sign(scene.away - scene.home)
        at, point = scene.home + inwards * [6, 6], scene.home + inwards * [2, 8]
        scene.put("Pylon", at + inwards * [3.5, -2.5])
        for needed in (ability["requires"], ability["spends"]):
            if needed:
                scene.put(UNITS.names[needed], scene.field())
        scene.grant(UPGRADES.names[ability["upgrade"]])
        scene.fund(100, 100)
        tag = scene.put(name, at)
        energy = min(UNIT_RULES["energy"][caster], 150)
        scene.set(tag, energy=energy, cooldown=1e9, autocasts=False, last_hit=scene.loop)
        target = fit_target(scene, index, point) if ability["range"] and not ability["places"] else 0
        scene.settle()
        if undone := re.sub("Off_quick$", "On_quick", function) * function.endswith("Off_quick"):
            scene.grant("PersonalCloaking", "BansheeCloak")
            assert scene.order(undone, tag) == Result.SUCCESS
            scene.run(4)
        if is_used:
            assert scene.order(function, tag, at=point, target=target) == Result.SUCCESS
        pictures.append([picture(scene.run(loops), tag) for loops in (8, 32, 96, 88)])
        left = scene.state["bodies"]["energy"][slot_of(tag)]
    assert pictures[0] != pictures[1]
    assert left <= energy - ability["energy"] + 10 or not ability["energy"]
    if ability["becomes"]:
        assert scene.unit(tag)["type"] == ability["becomes"]
    if ability["places"] and not ability["becomes"]:
        assert min(gap(unit, point) for unit in scene.units()) < 1


def test_every_ladder_type_comes_from_somewhere():
    sources = {*FUNCTION_RULES["makes"][SUPPORTED].ravel(), *ABILITIES["becomes"], *STEPS["unit"]}
    sources |= {
        *FIGURES["brood"],
        *FIGURES["cocoon"],
        *FIGURES["matures_into"],
        UNITS["TechLab"],
        UNITS["Reactor"],
    }
    assert {row["name"] for row in UNITS.rows if row["simulated"] and row["race"]} == {
        UNITS.names[source] for source in sources if 0 < source < UNIT_COUNT
    }


def test_every_upgrade_that_can_be_researched_does_something():
    useful = {*MODIFIERS["upgrade"][MODIFIERS["affects"].any(1)], *ABILITIES["upgrade"], *STEPS["upgrade"]}
    assert [name for _, name in MAKERS if name in UPGRADES and UPGRADES[name] not in useful] == []
    assert MODIFIERS["affects"].any(1).all()


def test_the_tables_hold_no_spell_or_status_that_nothing_uses():
    used = {*WORKINGS["spell"], *FIGURES["on_birth"], *FIGURES["on_hit"], *FIGURES["on_death"]}
    assert used == set(SPELLS.values()) and set(STEPS["status"]) == set(range(len(STATUS_NAMES)))
    assert [getattr(stats, name.upper()) for name in stats.NAMES] == list(range(stats.COUNT))


def test_what_is_left_out_is_refused_and_listed_in_the_manual():
    missing = np.array(FUNCTIONS.names)[ALL_FUNCTIONS & ~SUPPORTED]
    assert set(missing) == {*LEFT_OUT, *RETIRED}
    manual, scene = (Path(__file__).parents[2] / "docs" / "engine.md").read_text(), open_scene()
    for name in missing:
        casters = np.flatnonzero(CASTS[FUNCTIONS[name]])
        tag = scene.put(UNITS.names[casters[0]], (20, 20)) if len(casters) else 0
        assert scene.order(name, tag, at=(9, 9), target=tag) == Result.NOT_SUPPORTED
        assert name in RETIRED or f"`{name}`" in manual
