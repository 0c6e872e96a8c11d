import numpy as np
import pytest

from alphastar.bots.benchmark.opponent import Opponent
from alphastar.bots.benchmark.plans import PLANS
from alphastar.bots.catalogue import BOTS
from alphastar.game import bitmap
from alphastar.game.rules import UNIT_RULES
from alphastar.game.vocabulary import UNITS
from tests.bots.games import RACES, Puppet, play_bots, win_rate
from tests.helpers import Scene, gap, open_scene, position

SLOW = pytest.mark.slow
SOLDIERS = {"protoss": "Stalker", "terran": "Marine", "zerg": "Hydralisk"}


def hard(scene, race, without=None):
    plan = PLANS[race.title()]["hard"]
    skills = [skill for skill in plan["skills"] if skill != without]
    return Puppet(scene, controller=Opponent(2, plan | {"skills": skills}))


def game_of(race):
    return Scene("large", races=(race.title(), "Protoss"))


@pytest.mark.parametrize("race", RACES)
def test_each_race_has_three_levels_and_three_or_more_styles(race):
    names = {name for name, bot in BOTS.items() if (bot.race, bot.kind) == (race.title(), "benchmark")}
    assert names > {f"{race}-{level}" for level in ("easy", "medium", "hard")} and len(names) >= 6


@pytest.mark.parametrize("race", RACES)
def test_hard_scouts_the_enemys_base_with_a_worker(race):
    def has_seen_the_base(without):
        scene = hard(game_of(race), race, without).play(105).scene
        return bitmap.unpack(scene.sim.observations[0]["explored"], 112, 112)[*scene.away.astype(int)[::-1]]

    assert has_seen_the_base(without=None) and not has_seen_the_base(without="scouts")


@pytest.mark.parametrize(
    ("race", "buildings"),
    [
        ("protoss", "Pylon Gateway Gateway CyberneticsCore"),
        ("terran", "Barracks Starport"),
        ("zerg", "SpawningPool RoachWarren HydraliskDen"),
    ],
)
def test_hard_counters_an_air_army_that_it_saw_and_no_longer_sees(race, buildings):
    def anti_air_share(seen):
        scene = game_of(race)
        for place, name in enumerate(buildings.split()):
            offset = np.array([(6, 6), (10, 6), (6, 10), (10, 2)][place])
            scene.put(name, scene.home + offset * np.sign(scene.away - scene.home))
        for _ in range(5):
            scene.put("Overlord", scene.home)
        middle = scene.field()
        eye = scene.put("Observer", middle)
        for _ in range(8):
            scene.dummy(seen, middle)
        puppet = hard(scene, race).play(1)
        scene.kill(eye)
        scene.fund(0, 1500)
        puppet.play(150)
        made = [name.split("_")[1] for name, _, _ in puppet.log if name.startswith("Train")]
        army = UNIT_RULES[[UNITS[name] for name in made if name not in ("Probe", "SCV", "Drone", "Queen")]]
        return np.average(army["air"]["damage"] > 8, weights=army["supply"])

    assert anti_air_share("Battlecruiser") > anti_air_share("Zealot") + 0.1


@pytest.mark.parametrize("race", RACES)
def test_hard_retreats_from_a_stronger_army(race):
    def survivors(without):
        scene = game_of(race)
        way = (scene.away - scene.home) / np.linalg.norm(scene.away - scene.home)
        tags = [scene.put(SOLDIERS[race], scene.field() + place / 20) for place in range(20)]
        plan = PLANS[race.title()]["hard"] | {"attack_supply": 10}
        plan["skills"] = [skill for skill in plan["skills"] if skill != without]
        for place in range(40):
            guard = scene.put("Marauder", scene.away - 10 * way + place / 20, side=1)
            scene.order("HoldPosition_quick", guard, side=1)
        Puppet(scene, controller=Opponent(2, plan)).play(55)
        return sum(scene.unit(tag) is not None for tag in tags)

    assert survivors(without=None) > survivors(without="retreats") + 3


@pytest.mark.parametrize("race", RACES)
def test_hard_focuses_fire_and_so_kills_sooner(race):
    def kills(without):
        scene = open_scene()
        scene.kill(scene.own("Probe")["tag"][0])
        for place in range(6):
            scene.put(SOLDIERS[race], (20, 17 + 1.3 * place))
            scene.dummy("Hydralisk", (23, 17 + 1.3 * place))
        puppet = hard(scene, race, without).play({"protoss": 5, "terran": 6, "zerg": 3}[race])
        return 6 - len(scene.own("Hydralisk", side=1)), len(puppet.gave("Attack_unit"))

    (focused, orders), (spread, no_orders) = kills(without=None), kills(without="focuses")
    assert focused > spread and orders > no_orders == 0


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        *(("protoss-cloak", "DarkTemplar"), ("protoss-mass-air", "VoidRay"), ("terran-cloak", "Banshee")),
        *(("terran-mass-air", "Battlecruiser"), ("zerg-cloak", "LurkerMP"), ("zerg-mass-air", "Mutalisk")),
        ("zerg-baneling-bust", "Baneling"),
    ],
)
def test_a_style_makes_its_unit_and_wins_with_it(name, unit):
    (game,) = play_bots([(name, "protoss-random")])
    assert game.score == 1 and unit in game.built.units


@pytest.mark.parametrize(("race", "producer"), [("protoss", "Gateway"), ("terran", "Barracks")])
def test_a_proxy_stands_in_the_enemys_half(race, producer):
    scene = Puppet(game_of(race), f"{race}-proxy").play(120).scene
    assert len(scene.own(producer)) >= 2
    assert all(gap(unit, scene.away) < gap(unit, scene.home) for unit in scene.own(producer))


@pytest.mark.parametrize(("race", "worker"), [("protoss", "Probe"), ("terran", "SCV"), ("zerg", "Drone")])
def test_a_worker_rush_sends_every_worker_at_once(race, worker):
    scene = Puppet(game_of(race), f"{race}-worker-rush").play(8).scene
    assert sum(np.linalg.norm(position(unit) - scene.home) > 12 for unit in scene.own(worker)) == 12


@pytest.mark.parametrize("games", [3, pytest.param(60, marks=SLOW)])
@pytest.mark.parametrize("race", RACES)
def test_the_levels_are_graded(race, games):
    for better, worse in (("hard", "medium"), ("medium", "easy")):
        assert win_rate([(f"{race}-{better}", f"{race}-{worse}")] * games) > 0.6, (better, worse)


@pytest.mark.parametrize(
    ("map_name", "games"),
    [("small", 3), *(pytest.param(name, 40, marks=SLOW) for name in ("small", "medium", "176x176"))],
)
@pytest.mark.parametrize("race", RACES)
def test_hard_beats_the_teachers(race, map_name, games):
    pairs = [(f"{race}-hard", f"{other}-teacher") for other in RACES for _ in range(games)]
    assert win_rate(pairs, seed=1000, map_name=map_name, minutes=20 if "x" in map_name else 12) >= 0.65
