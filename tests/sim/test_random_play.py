"""What must hold whatever the sides do."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

from alphastar.bots.teacher import Teacher
from alphastar.game import bitmap
from alphastar.game.action import COMMAND, MAX_SELECTED, Result
from alphastar.game.census import CENSUS, take_census
from alphastar.game.commands import to_commands
from alphastar.game.controller import SEAT
from alphastar.game.geometry import footprint
from alphastar.game.jit import scratch
from alphastar.game.masks import mark_legal_functions
from alphastar.game.observation import Alliance, Display
from alphastar.game.placement import SURVEY, snap, survey_ground
from alphastar.game.rules import FUNCTION_RULES, PRODUCTS, UNIT_RULES, Kind, Target
from alphastar.game.vocabulary import FUNCTION_COUNT, FUNCTIONS, UNITS, UPGRADES
from alphastar.sim import traits
from alphastar.sim.figures import FIGURES
from alphastar.sim.roster import SUPPORTED, VERBS, Verb
from alphastar.sim.tags import slot_of
from alphastar.sim.vision import VISION_LOOPS
from tests.helpers import BOTH_SIDES, Scene, command, digest

RACES = ("Protoss", "Terran", "Zerg")
SEEDS = [0, 1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 27))]
BANK = 20_000


def developed_scene(seed):
    """Each side has a random share of its race's units, buildings and upgrades, near the other's."""
    races, rng = (RACES[seed % 3], RACES[(seed + seed // 3 + 1) % 3]), np.random.default_rng(seed)
    scene, survey = Scene("small", seed, races=races), scratch(SURVEY)
    for side, start in enumerate((scene.home, scene.away)):
        rows = [row for row in UNITS.rows if row["simulated"] and row["race"] == races[side]]
        names = [
            row["name"] for row in rows if row["kind"] in ("building", "army") and "Ordered" in row["traits"]
        ]
        names = [name for name in names if not UNIT_RULES["is_add_on"][UNITS[name]]]
        supply = {"Protoss": "Pylon", "Terran": "SupplyDepot", "Zerg": "Overlord"}[races[side]]
        for name in [supply] * 12 + list(rng.permutation(names)):
            at, is_found = rng.uniform(24, 40, 2), True
            if UNIT_RULES["is_structure"][UNITS[name]]:
                survey_ground(scene.sim.observations[side], survey)
                is_found, *at = snap(
                    scene.sim.observations[side], survey, UNITS[name], *(start + rng.uniform(-9, 9, 2))
                )
            if is_found:
                scene.set(scene.put(name, at, side), energy=UNIT_RULES["energy"][UNITS[name]])
                scene.sim.sleep(BOTH_SIDES, np.ones(2, int)), scene.sim.run()
        scene.grant(*rng.choice([name for name in UPGRADES.names[1:] if "Level" not in name], 60), side=side)
        scene.fund(BANK, BANK, side)
    return scene.settle()


def random_legal_commands(scene, teacher):
    actions = teacher.decide(scene.sim.observations, np.zeros(2, SEAT), BOTH_SIDES).actions
    return to_commands(scene.sim.observations, BOTH_SIDES, actions)


def garbage_commands(scene, rng):
    """Any field may be nonsense, but often enough is not for the command to get past the first check."""
    commands = np.zeros(2, COMMAND)
    tags = [*scene.units()["tag"], *scene.units(side=1)["tag"], 0, -1, 2**62, *rng.integers(2**33, size=5)]
    places = [*rng.uniform(0, 64, 12), 0, 0.01, 63.99, 64, -3, 1e30, np.nan, np.inf]
    commands["function"] = rng.choice([*np.flatnonzero(SUPPORTED), -1, 1, 5, FUNCTION_COUNT, 32767], 2)
    commands["count"] = rng.choice([-5, 0, 1, 5, 20, MAX_SELECTED, 1000], 2)
    commands["tags"], commands["target_tag"] = rng.choice(tags, (2, MAX_SELECTED)), rng.choice(tags, 2)
    commands["x"], commands["y"] = rng.choice(places, (2, 2))
    commands["queued"], commands["repeat"] = rng.integers(2, size=2), rng.choice([0, 1, 1, 1, 3, 255], 2)
    return commands


def check_fog(scene, side):
    """No enemy is shown that is far from all the side's eyes, and what is not seen tells nothing."""
    units, bodies = scene.units(side=side), scene.state["bodies"]
    foes = units[units["alliance"] == Alliance.ENEMY]
    unseen = foes[foes["display"] != Display.VISIBLE]
    assert not (unseen["health"].any() or unseen["energy"].any() or foes["order_count"].any())
    if scene.loop % VISION_LOOPS == 0:
        shown = foes[foes["display"] == Display.VISIBLE]
        shown = shown[bodies["traits"][[slot_of(tag) for tag in shown["tag"]]] & traits.WATCHED == 0]
        visible = bitmap.unpack(
            scene.state["sides"]["visible"][side] | scene.state["canvases"]["sky"][side], 64, 64
        )
        near_sight = ndimage.binary_dilation(visible, np.ones((5, 5)))
        assert near_sight[shown["y"].astype(int), shown["x"].astype(int)].all()


def check_invariants(scene):
    pathable, bodies = bitmap.unpack(scene.map["pathable"], 64, 64), scene.state["bodies"]
    bodies = bodies[bodies["alive"]]
    for side in (0, 1):
        player, units = scene.player(side), scene.units(side=side)
        assert len(set(units["tag"])) == len(units)
        assert 0 <= player["minerals"] <= BANK + player["collected_minerals"]
        assert 0 <= player["vespene"] <= BANK + player["collected_vespene"]
        own = units[units["alliance"] == Alliance.SELF]
        assert ((own["health"] > 0) & (own["health"] <= own["health_max"])).all()
        assert ((own["shields"] >= 0) & (own["shields"] <= own["shields_max"])).all()
        assert ((own["energy"] >= 0) & (own["energy"] <= 200) & (own["cargo_used"] <= own["cargo_max"])).all()
        assert all(((own[axis] >= 2) & (own[axis] <= 62)).all() for axis in "xy")
        on_foot = own[~own["is_flying"] & ~own["in_cargo"] & (own["type"] != UNITS["ForceField"])]
        assert pathable[on_foot["y"].astype(int), on_foot["x"].astype(int)].all()
        counted = bodies[(bodies["home"] == side) & (bodies["traits"] & traits.HALLUCINATED == 0)]
        rules, orders = UNIT_RULES[counted["type"]], counted["orders"]
        is_begun = orders["started"] & (np.arange(orders.shape[1]) < counted["order_count"][:, None])
        fielded = rules["supply"][rules["kind"] != Kind.SPAWN].sum()
        assert player["supply_used"] == fielded + PRODUCTS["supply"][orders["product"][is_begun]].sum()
        assert min(rules["provides"][counted["finished"]].sum(), 200) <= player["supply_cap"] <= 200
        check_fog(scene, side)
    covered = np.zeros((64, 64), int)
    for body in bodies[FIGURES["traits"][bodies["type"]] & traits.WALKABLE == 0]:
        left, bottom, right, top = footprint(body["type"], body["x"], body["y"])
        covered[max(bottom, 0) : top, max(left, 0) : right] += 1
    assert np.array_equal(scene.obstacles() >> 1, covered)


def play_at_random(kind, seed, turns):
    scene, rng = developed_scene(seed), np.random.default_rng(seed)
    teacher = Teacher(2, SUPPORTED, rng, stray_rate=1)
    for _ in range(turns):
        commands = random_legal_commands(scene, teacher) if kind == "legal" else garbage_commands(scene, rng)
        assert set(scene.sim.issue(BOTH_SIDES, commands)) <= set(Result)
        check_invariants(scene.run(rng.integers(1, 12)))
        if scene.is_over:
            break
    return digest(scene.sim.observations[0])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["legal", "garbage"])
def test_no_commands_break_the_world_or_its_determinism(kind, seed):
    play_at_random(kind, seed, 500)
    assert play_at_random(kind, seed, 100) == play_at_random(kind, seed, 100)


@pytest.mark.slow
def test_no_kernel_reads_or_writes_out_of_bounds(tmp_path):
    """The tests above, on kernels compiled afresh with every index checked."""
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "XDG_CACHE_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "break_the_world or full_world"]
    finished = subprocess.run(command, env=checked, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engine_makes_what_the_masks_allow(seed):
    """But for what an observation does not show: cooldowns, and what stands unseen on a site."""
    scene = developed_scene(seed)
    is_purchase = np.isin(VERBS, (Verb.PRODUCE, Verb.BUILD))
    teacher = Teacher(2, is_purchase, np.random.default_rng(seed), stray_rate=1)
    for _ in range(300):
        commands = random_legal_commands(scene, teacher)
        for side in (0, 1):
            result = Result(scene.sim.issue(np.array([side]), commands[side : side + 1])[0])
            excused = (Result.SUCCESS, Result.CANT_BUILD_LOCATION_INVALID)
            assert result in excused[: 1 + (VERBS[commands["function"][side]] == Verb.BUILD)], (
                FUNCTIONS.names[commands["function"][side]]
            )
        if scene.run(16).is_over:
            break


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engine_refuses_what_the_masks_forbid(seed):
    scene, census, legal = developed_scene(seed), scratch(CENSUS), np.zeros(FUNCTION_COUNT, bool)
    teacher = Teacher(2, SUPPORTED, np.random.default_rng(seed), stray_rate=1)
    makers = (
        SUPPORTED & (FUNCTION_RULES["target"] == Target.NONE) & (VERBS > Verb.STOP) & (VERBS != Verb.CANCEL)
    )
    for _ in range(60):
        take_census(scene.sim.observations[0], census)
        mark_legal_functions(scene.sim.observations[0], census, SUPPORTED, legal)
        tags = scene.units()["tag"][:MAX_SELECTED]
        for function in np.flatnonzero(makers & ~legal):
            assert scene.order(FUNCTIONS.names[function], tags) != Result.SUCCESS
        scene.sim.issue(BOTH_SIDES, random_legal_commands(scene, teacher))
        if scene.run(32).is_over:
            break


def test_a_negative_count_selects_nobody():
    scene = Scene()
    commands = command("Stop_quick", scene.own("Probe")["tag"])
    commands["count"] = -1
    assert scene.sim.issue(np.array([0]), commands)[0] == Result.ERROR


def test_a_full_world_stalls_production_and_keeps_a_sides_own_units_in_view(scene):
    field, rng = scene.field(), np.random.default_rng(0)
    scene.order("Train_Probe_quick", scene.own("Nexus")["tag"])
    while scene.state["used_slots"] < len(scene.state["bodies"]):
        scene.put("Phoenix", field + rng.uniform(-9, 9, 2))
    assert len(scene.run(280).own("Probe")) == 0
    assert (scene.units()["alliance"] == Alliance.SELF).all()
