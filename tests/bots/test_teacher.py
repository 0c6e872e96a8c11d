from collections import Counter

import numpy as np
import pytest

from alphastar.bots.catalogue import BOTS
from alphastar.bots.styles import RACE_STYLES, style_of
from alphastar.bots.teacher import IDLE_DELAY, Teacher
from alphastar.game.action import Result
from alphastar.game.controller import SEAT
from alphastar.game.projection import project
from alphastar.game.rules import PRODUCTS, UNIT_RULES
from alphastar.game.statistic import Statistic, edit_distance
from alphastar.game.vocabulary import FUNCTIONS, UNITS
from alphastar.sim.engine import Sim
from alphastar.training.games.goals import goals_from_replays
from tests.bots.games import RACES, Puppet, library, play_bots, win_rate
from tests.helpers import Scene, gap, open_scene

SLOW = pytest.mark.slow


def peace(race, map_name="large"):
    return Scene(map_name, races=(race.title(), "Protoss"))


def distance(built, goal):
    return edit_distance(built.to_record()["order"], goal.to_record()["order"])


def assert_followed(race, goals):
    """Each opening is made in full and much in its order, and no command is refused on the way."""
    refused = Counter()

    class Watched(Sim):
        def issue(self, sides, commands):
            results = super().issue(sides, commands)
            is_teacher = self.games["sides"]["player"]["race"].ravel()[sides] == UNIT_RULES["race"][worker]
            refused.update(commands["function"][is_teacher & (results != Result.SUCCESS)].tolist())
            return results

    worker = UNITS[goals[0].order[0]]
    other = "zerg-greedy" if race == "protoss" else "protoss-greedy"
    games = play_bots([((f"{race}-teacher", goal), other) for goal in goals], 0, "large", 6, Watched)
    for goal, game in zip(goals, games, strict=True):
        assert not Counter(goal.order[:8]) - Counter(game.built.order), (goal.order, game.built.order)
    assert np.mean([distance(game.built, goal) for goal, game in zip(goals, games, strict=True)]) < 8
    assert refused.total() <= len(goals), [FUNCTIONS.names[function] for function in refused]


@pytest.mark.parametrize("race", RACE_STYLES)
def test_a_styles_own_build_order_implies_that_style(race):
    assert [style_of(style.statistic) for style in RACE_STYLES[race].values()] == list(RACE_STYLES[race])


@pytest.mark.parametrize("count", [6, pytest.param(None, marks=SLOW)])
@pytest.mark.parametrize("race", RACES)
def test_a_teacher_builds_what_a_human_built(race, count):
    assert_followed(race, library(race)[:count])


@SLOW
@pytest.mark.parametrize("race", RACES)
def test_a_teacher_follows_orders_read_from_replays(race, shared_data):
    goals = goals_from_replays(shared_data / "replays" / "ladder", race.title()).statistics
    assert_followed(race, [project(goal, Sim.supported).statistic for goal in goals])


@pytest.mark.parametrize(
    "name",
    [
        name
        if name in ("Archon", "Battlecruiser", "BroodLord", "LurkerMP")
        else pytest.param(name, marks=SLOW)
        for index, name in enumerate(UNITS.names)
        if UNIT_RULES["is_ordered"][index] and Sim.supported[PRODUCTS["function"][index]]
        if UNITS.rows[index]["simulated"]
    ],
)
def test_a_teacher_finds_its_way_to_anything_that_an_order_can_hold(name):
    race = UNITS.rows[UNITS[name]]["race"].lower()
    scene = peace(race)
    scene.set(scene.own("Nexus", side=1)["tag"][0], health=1e9, health_max=1e9)
    scene.fund(4000, 4000)
    puppet, before = Puppet(scene, f"{race}-teacher", Statistic((name,))), len(scene.own(name))
    while len(scene.own(name)) <= before:
        assert puppet.play(5).scene.loop < 12_000 and not scene.is_over


def test_a_teacher_researches_its_upgrades_but_for_warp_gate():
    goal = Statistic(
        ("Assimilator", "Forge", "CyberneticsCore"),
        upgrades=("ProtossGroundWeaponsLevel1", "WarpGateResearch"),
    )
    puppet = Puppet(peace("protoss"), "protoss-teacher", goal).play(240)
    assert puppet.gave("Research_ProtossGroundWeapons_quick") and not puppet.gave("Research_WarpGate_quick")


def test_a_teacher_plays_on_when_given_another_races_order():
    goal = Statistic(("Barracks", "Marine", "Zergling", "Gateway"))
    assert Puppet(peace("protoss"), "protoss-teacher", goal).play(150).gave("Train_Zealot_quick")


@pytest.mark.parametrize(
    ("race", "function"),
    [
        ("protoss", "Effect_ChronoBoostEnergyCost_unit"),
        ("terran", "Effect_CalldownMULE_unit"),
        ("zerg", "Effect_InjectLarva_unit"),
    ],
)
def test_a_teacher_spends_energy_on_its_economy(race, function):
    puppet = Puppet(peace(race), f"{race}-teacher", BOTS[f"{race}-greedy"].goal).play(240)
    assert len(puppet.gave(function)) >= 3 and not puppet.refusals


@pytest.mark.parametrize(
    ("name", "function", "undoing"),
    [
        ("SiegeTank", "Morph_SiegeMode_quick", "Morph_Unsiege_quick"),
        ("WidowMine", "BurrowDown_quick", "BurrowUp_quick"),
        ("LurkerMP", "BurrowDown_quick", "BurrowUp_quick"),
        ("Liberator", "Morph_LiberatorAGMode_pt", "Morph_LiberatorAAMode_quick"),
        ("Oracle", "Behavior_PulsarBeamOn_quick", None),
        ("Marine", "Effect_Stim_quick", None),
        ("Disruptor", "Effect_PurificationNova_pt", None),
        ("SwarmHostMP", "Effect_SpawnLocusts_pt", None),
    ],
)
def test_a_unit_uses_what_it_needs_to_kill_and_then_moves_on(name, function, undoing):
    scene = open_scene()
    scene.grant("Stimpack")
    scene.kill(scene.own("Probe")["tag"][0])
    scene.put(name, (20, 20))
    victim = scene.dummy("Zergling", (25, 20))
    puppet = Puppet(scene, "terran-teacher").play(25)
    assert puppet.gave(function) and scene.unit(victim, side=1) is None
    assert undoing is None or puppet.gave(undoing)


@pytest.mark.parametrize(
    ("race", "odd", "plain"),
    [
        ("protoss", "WarpGate", "Gateway"),
        ("terran", "BarracksFlying", "Barracks"),
        ("zerg", "RoachBurrowed", "Roach"),
    ],
)
def test_a_teacher_undoes_a_form_that_it_has_no_use_for(race, odd, plain):
    scene = peace(race)
    spot = scene.home + 6 * np.sign(scene.away - scene.home)
    scene.put("Pylon", spot + 3)
    scene.grant("WarpGateResearch")
    tag = scene.put(odd, spot)
    puppet = Puppet(scene, f"{race}-teacher").play(40)
    assert scene.unit(tag)["type"] == UNITS[plain] and not puppet.refusals


def test_marines_wait_in_a_bunker_and_leave_it_to_attack():
    scene = peace("terran")
    spot = scene.home + 6 * np.sign(scene.away - scene.home)
    bunker = scene.put("Bunker", spot)
    for _ in range(5):
        scene.put("Marine", spot + 2.5)
    puppet = Puppet(scene, "terran-teacher").play(10)
    assert scene.unit(bunker)["cargo_used"] == 4
    for _ in range(20):
        scene.put("Marine", spot + 2.5)
    assert puppet.play(5).scene.unit(bunker)["cargo_used"] == 0 and not puppet.refusals


def test_a_building_that_lost_its_scv_gets_another():
    scene = peace("terran")
    puppet = Puppet(scene, "terran-teacher").play(30)
    scene.kill(puppet.gave("Build_SupplyDepot_pt")[0]["tags"][0])
    assert scene.own("SupplyDepot")["build_progress"][0] < 1
    assert puppet.play(30).scene.own("SupplyDepot")["build_progress"][0] == 1


def test_a_teacher_finds_an_outlying_town_hall_and_shoots_down_a_flying_building():
    scene = Scene("medium", races=("Zerg", "Terran"))
    scene.kill(*(tag for name in ("SCV", "CommandCenter") for tag in scene.own(name, 1)["tag"]))
    scene.put("CommandCenter", scene.field(), side=1)
    scene.put("BarracksFlying", scene.away, side=1)
    Puppet(scene, "zerg-teacher", BOTS["zerg-rush"].goal).play(720)
    assert scene.is_over and scene.sim.scores(np.array([0])) == 1


def test_a_teacher_answers_what_is_cloaked_with_a_detector():
    scene = peace("protoss")
    scene.fund(2000, 500)
    scene.dummy("DarkTemplar", scene.home + 5 * np.sign(scene.away - scene.home))
    Puppet(scene, "protoss-teacher", BOTS["protoss-rush"].goal).play(240)
    assert len(scene.own("Observer")) == 1


def test_workers_fight_raiders_when_there_is_no_army():
    scene = peace("protoss")
    for _ in range(3):
        scene.put("Zergling", scene.home + 4 * np.sign(scene.away - scene.home), side=1)
    Puppet(scene, "protoss-teacher").play(25)
    assert len(scene.own("Zergling", side=1)) == 0 and scene.player()["supply_workers"] >= 10


def test_an_army_too_large_to_select_all_marches():
    scene = peace("zerg")
    for place in range(100):
        scene.put("Zergling", scene.home + (4 + place / 50) * np.sign(scene.away - scene.home))
    Puppet(scene, "zerg-teacher").play(12)
    assert min(gap(unit, scene.home) for unit in scene.own("Zergling")) > 15


@pytest.mark.parametrize(
    ("winner", "loser"), [("Zealot", "Stalker"), ("Stalker", "VoidRay"), ("VoidRay", "Zealot")]
)
def test_in_the_skirmish_a_teacher_makes_the_unit_of_its_z_and_hunts_the_enemy_down(winner, loser):
    pair = tuple(("protoss-teacher", Statistic((name,), (name,))) for name in (winner, loser))
    for game in play_bots([pair] * 4, map_name="skirmish"):
        assert game.score == 1 and winner in game.built.units and loser not in game.built.units


def test_a_teacher_is_a_function_of_its_observation_and_z():
    scene, side = Scene("small", races=("Terran", "Protoss")), np.array([0])
    veteran = Puppet(scene, "terran-teacher", library("terran")[0])
    for _ in range(30):
        novice = Puppet(veteran.play(8).scene, "terran-teacher", library("terran")[0])
        one, other = (
            puppet.controller.decide(scene.sim.observations, puppet.seats, side).actions
            for puppet in (veteran, novice)
        )
        assert one == other


def test_a_straying_teacher_leaves_things_undone_and_now_and_then_raids_with_workers():
    scene, seats, sides = Scene("small"), np.zeros(1000, SEAT), np.arange(1000)
    observations = scene.settle().sim.observations[np.zeros(1000, int)]
    observations["loop"] = 30 * 22.4
    teacher = Teacher(len(sides), Sim.supported, np.random.default_rng(0), stray_rate=0.04, for_dataset=True)
    for side in sides:
        teacher.begin(side, seats[side])
    decisions = teacher.decide(observations, seats, sides)
    actions, names = decisions.actions, np.array(FUNCTIONS.names)[decisions.actions["function"]]
    assert set(names[~decisions.strayed]) == {"Train_Probe_quick"}
    assert np.mean((names == "no_op") & (actions["delay"] == IDLE_DELAY)) == pytest.approx(0.14, abs=0.04)
    raids = (names == "Attack_pt") & (actions["x"] == observations["map"]["enemy_start"][0, 0])
    assert raids.mean() == pytest.approx(0.065, abs=0.025) and actions["count"][raids].max() == 12


def test_a_straying_teacher_mostly_misplaces_units_or_misspends():
    scene, seats = Scene("small", races=("Terran", "Protoss")), np.zeros(2, SEAT)
    Puppet(scene, "terran-teacher", BOTS["terran-timing"].goal).play(200)
    scene.fund(500, 500)
    teacher = Teacher(2, Sim.supported, np.random.default_rng(0), stray_rate=0.5)
    decisions = teacher.decide(scene.settle().sim.observations, seats, np.zeros(2000, int))
    names = [FUNCTIONS.names[function] for function in decisions.actions["function"][decisions.strayed]]
    common = ("no_op", "Attack", "Move", "Stop", "Hold", "Harvest", "Train", "Build", "Cancel")
    assert np.mean([name.startswith(common) for name in names]) > 0.9 and len(set(names)) > 25


@pytest.mark.parametrize("games", [8, pytest.param(100, marks=SLOW)])
@pytest.mark.parametrize("race", RACES)
def test_styles_beat_one_another_in_a_cycle(race, games):
    for winner, loser in (("rush", "greedy"), ("greedy", "defensive"), ("defensive", "rush")):
        assert win_rate([(f"{race}-{winner}", f"{race}-{loser}")] * games) > 0.5, (winner, loser)


@pytest.mark.parametrize("race", RACES)
def test_every_style_beats_random_play(race):
    assert win_rate([(f"{race}-{style}", f"{race}-random") for style in RACE_STYLES[race.title()]]) == 1
