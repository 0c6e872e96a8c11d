"""What must hold whatever the sides do. Run with NUMBA_BOUNDSCHECK=1 and an empty cache to check indices."""

import numpy as np
import pytest

from alphastar.bots.teacher import Teacher
from alphastar.game import bitmap
from alphastar.game.action import COMMAND, MAX_SELECTED, Result
from alphastar.game.census import CENSUS, take_census
from alphastar.game.commands import to_commands
from alphastar.game.controller import SEAT
from alphastar.game.jit import scratch
from alphastar.game.masks import mark_legal_functions
from alphastar.game.observation import Alliance
from alphastar.game.rules import FUNCTION_RULES, PRODUCTS, UNIT_RULES, Target
from alphastar.game.vocabulary import FUNCTION_COUNT, FUNCTIONS
from alphastar.sim.roster import SUPPORTED
from tests.helpers import BOTH_SIDES, Scene, command

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 9))]
BUILDINGS = {
    "Pylon": (6.5, 1.5),
    "Gateway": (9, -2),
    "CyberneticsCore": (2, 6),
    "Forge": (10, 2),
    "PhotonCannon": (6.5, 5.5),
}


def developed_scene(seed):
    scene = Scene("small", seed)
    for side, start, goal in ((0, scene.home, scene.away), (1, scene.away, scene.home)):
        inwards = np.sign(goal - start)
        for name, offset in BUILDINGS.items():
            scene.put(name, start + inwards * offset, side)
        for name in ("Zealot", "Stalker", "Colossus", "Phoenix", "VoidRay"):
            scene.put(name, start + 4 * inwards, side)
        scene.fund(3000, 1500, side)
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


def check_invariants(scene, sites):
    pathable = bitmap.unpack(scene.map["pathable"], 64, 64)
    for side in (0, 1):
        player, units = scene.player(side), scene.units(side=side)
        assert len(set(units["tag"])) == len(units)
        own = units[units["alliance"] == Alliance.SELF]
        rules = UNIT_RULES[own["type"]]
        assert 0 <= player["minerals"] <= 3000 + player["collected_minerals"]
        assert 0 <= player["vespene"] <= 1500 + player["collected_vespene"]
        assert player["supply_cap"] == min(rules["provides"][own["build_progress"] == 1].sum(), 200)
        fielded = player["supply_army"] + player["supply_workers"]
        training = own[rules["trains"] & (own["order_count"] > 0)]
        in_training = PRODUCTS["supply"][FUNCTION_RULES["makes"][training["orders"][:, 0], 0]].sum()
        assert rules["supply"].sum() <= fielded <= player["supply_used"] <= fielded + in_training
        assert ((own["health"] > 0) & (own["health"] <= own["health_max"])).all()
        assert ((own["shields"] >= 0) & (own["shields"] <= own["shields_max"])).all()
        assert all(((own[axis] >= 2) & (own[axis] <= 62)).all() for axis in "xy")
        assert (own["is_flying"] | pathable[own["y"].astype(int), own["x"].astype(int)]).all()
        for building in own[rules["is_structure"]]:
            site = building[["x", "y"]].item()
            assert sites.setdefault(building["tag"], site) == site


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["legal", "garbage"])
def test_no_commands_break_the_world(kind, seed):
    scene, rng, sites = developed_scene(seed), np.random.default_rng(seed), {}
    teacher = Teacher(2, SUPPORTED, rng, stray_rate=1)
    for _ in range(600):
        commands = random_legal_commands(scene, teacher) if kind == "legal" else garbage_commands(scene, rng)
        assert set(scene.sim.issue(BOTH_SIDES, commands)) <= set(Result)
        check_invariants(scene.run(rng.integers(1, 24)), sites)
        if scene.is_over:
            break


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engine_accepts_what_the_masks_allow(seed):
    scene = developed_scene(seed)
    teacher = Teacher(2, SUPPORTED, np.random.default_rng(seed), stray_rate=1)
    for _ in range(600):
        commands = random_legal_commands(scene, teacher)
        for side in (0, 1):
            result = Result(scene.sim.issue(np.array([side]), commands[side : side + 1])[0])
            assert result == Result.SUCCESS, (FUNCTIONS.names[commands["function"][side]], result)
        if scene.run(16).is_over:
            break


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engine_refuses_to_make_what_the_masks_forbid(seed):
    scene, census, legal = developed_scene(seed), scratch(CENSUS), np.zeros(FUNCTION_COUNT, bool)
    teacher = Teacher(2, SUPPORTED, np.random.default_rng(seed), stray_rate=1)
    makers = SUPPORTED & (FUNCTION_RULES["makes"][:, 0] > 0) & (FUNCTION_RULES["target"] == Target.NONE)
    for _ in range(200):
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
