"""Users' bots: what they see and order, and how their code is found and sent."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import alphastar
from alphastar import PythonBot, UsageError, View
from alphastar.game.engine import GameSetup
from alphastar.game.rate_limit import MAX_ACTIONS, WINDOW_LOOPS
from alphastar.game.statistic import Statistic
from alphastar.scripting.controller import PythonController
from alphastar.sim.engine import Sim
from alphastar.training.games.arena import Arena, Entrant
from replays.format import read_replay
from tests.program import answer
from tests.server.fixtures import served_install  # noqa: F401
from tests.training.tiny import ALONE, ask, results, training

FIGHT = "stalkers-and-zealots"
CHARGER = """
from alphastar import PythonBot
from aims import aim

class Charger(PythonBot):
    def step(self, view):
        return view.attack([unit for unit in view.own() if unit.is_idle], aim(view))
"""


class Idle(PythonBot):
    delay = 128

    def step(self, view):
        return None


class Shopper(PythonBot):
    """Makes each product of a list in turn, and keeps workers on its gas."""

    def __init__(self, products):
        self.products = products

    def step(self, view):
        self.view = view
        for gas in view.own("gas"):
            if gas.is_finished and gas.tag not in self.__dict__.setdefault("manned", set()):
                self.manned.add(gas.tag)
                miners = [one for one in view.own("worker") if one.orders == ("Harvest_Gather_unit",)]
                return view.gather(miners[:3], gas)
        order = view.make(self.products[0]) if self.products else None
        self.products = self.products[bool(order) :]
        return order


def write_charger(folder, aim="view.enemy_start"):
    folder.mkdir()
    (folder / "bots.py").write_text(CHARGER)
    (folder / "aims.py").write_text(f"def aim(view):\n    return {aim}\n")
    return f"py:{folder / 'bots.py'}:Charger"


def first_view(map_name="small"):
    sim = Sim(1)
    sim.start(0, GameSetup(0, map_name, 1000))
    sim.run()
    return sim, View(sim.observations, 0, sim.supported)


@pytest.mark.parametrize(
    ("race", "products"),
    [
        (
            "Protoss",
            "Pylon Assimilator Gateway Nexus Forge CyberneticsCore Stalker ProtossGroundWeaponsLevel1",
        ),
        ("Terran", "SupplyDepot Refinery Barracks BarracksTechLab OrbitalCommand Marauder Stimpack"),
        ("Zerg", "Overlord Extractor SpawningPool Hatchery Queen Lair Zergling"),
    ],
)
def test_make_builds_trains_morphs_and_researches(race, products):
    bot, arena = Shopper(products.split()), Arena(Sim(1))
    controllers = (PythonController(make, Sim.supported) for make in (lambda: bot, Idle))
    bot.delay, entrants = 64, tuple(Entrant("", one, Statistic()) for one in controllers)
    arena.start(0, GameSetup(1, "small", 12_000, (race, race)), entrants)
    while not arena.step():
        pass
    assert set(products.split()) <= {unit.type for unit in bot.view.own()} | bot.view.upgrades
    assert all(alphastar.distance(one, bot.view.start) < 10 for one in bot.view.own("gas"))
    assert all(hall.position in bot.view.bases for hall in bot.view.own("town_hall"))


def test_a_view_shows_the_start_of_a_game_under_the_fog_and_never_changes():
    sim, view = first_view()
    sim.observations["units"] = 0
    assert (view.minerals, view.supply_left, view.count("Probe"), view.pending("Probe")) == (50, 3, 12, 0)
    assert len(view.own("worker")) == 12 and view.own("Nexus")[0].position == view.start
    assert view.enemies() == []
    for place, is_seen in ((view.start, True), (view.enemy_start, False)):
        assert alphastar.nearest(view.neutral("mineral"), place).is_visible is is_seen
        assert view.plane("visible")[int(place.y), int(place.x)] == is_seen


def test_an_order_that_cannot_be_given_is_none_and_a_wrong_one_is_an_error():
    _, view = first_view()
    probes, nexus, mineral = view.own("Probe"), view.own("Nexus"), view.neutral("mineral")[0]
    assert view.make("Probe") and view.gather(probes, mineral)
    assert view.move(probes + nexus + probes, (30, 30)).action["count"] == 12
    assert view.make("Pylon") is view.make("Zealot") is view.make("Probe", by=[]) is None
    assert view.move(nexus, (30, 30)) is view.move(mineral, (30, 30)) is view.gather(probes, nexus[0]) is None
    for call, message in (
        (lambda: view.make("Zelot"), "mean 'Zealot'"),
        (lambda: view.own("workers"), "mean 'worker'"),
        (lambda: view.make("Larva"), "No order makes"),
        (lambda: view.order("Attack_unit", probes, (3, 3)), "needs a unit"),
        (lambda: view.move(probes, (float("nan"), 3)), "not a point"),
    ):
        with pytest.raises(UsageError, match=message):
            call()


def test_a_restless_bot_is_held_to_the_rate_limit_and_each_game_has_its_own_copy(tmp_path):
    class Restless(PythonBot):
        delay, steps = 1, 0

        def step(self, view):
            assert (self.steps == 0) == (view.loop == 0)
            self.steps += 1
            return view.move(view.own(), view.start) if view.seconds < 15 else None

    alphastar.match(Restless(), Idle, 3, map=FIGHT, save_replays=tmp_path)
    decisions = read_replay(min(tmp_path.iterdir())).decisions
    loops = decisions["loop"][decisions["function"] != 0].astype(int)
    assert np.min(loops[MAX_ACTIONS:] - loops[:-MAX_ACTIONS]) == WINDOW_LOOPS


def test_bots_from_two_folders_keep_their_own_modules_of_the_same_name(tmp_path):
    bold, lame = write_charger(tmp_path / "bold é"), write_charger(tmp_path / "lame", "1 / 0")
    assert ask("match", bold, "bot:random", "--games", 2, "--map", FIGHT)["losses"] == 0
    with pytest.raises(
        UsageError, match=r"(?s)Charger failed at loop 0.*aims.py\", line 2.*ZeroDivisionError"
    ):
        alphastar.match(bold, lame, 1, map=FIGHT)
    assert "aims" not in sys.modules


@pytest.mark.parametrize("is_imported", [False, True])
def test_a_bot_reaches_a_process_that_has_none_of_its_files(tmp_path, monkeypatch, is_imported):
    bot = write_charger(tmp_path / "mine", "'the aim'")
    if is_imported:
        monkeypatch.syspath_prepend(tmp_path / "mine")
        bot = "py:bots:Charger"
    member = alphastar.load_player(bot).members[0]
    packed = pickle.dumps(member)
    for name in ("bots", "aims"):
        sys.modules.pop(name, None)
    shutil.rmtree(tmp_path / "mine")
    code = (
        "import pickle, sys\n"
        "bot = pickle.loads(sys.stdin.buffer.read()).script.code.open()()\n"
        "print(bot.step.__globals__['aim'](None))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], input=packed).strip() == b"the aim"
    assert pickle.loads(packed) == member


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("", "absent.py:Bot", "no file absent.py"),
        ("", "mine.py", "must name a file or module and a name in it"),
        ("", "mine:Bot", "ends in .py"),
        ("def broken(:", "mine.py:Bot", "SyntaxError"),
        ("class Bot: pass", "mine.py:Bots", "mean 'Bot'"),
        ("class Bot: pass", "mine.py:Bot", "subclass of alphastar.PythonBot"),
        ("class Bot(PythonBot): pass", "mine.py:Bot", "(?s)cannot be made.*step"),
        ("class Bot(PythonBot): race, step = 'Zurg', print", "mine.py:Bot", "mean 'Zerg'"),
        ("class Bot(PythonBot): step = lambda self, view: []", "mine.py:Bot", "returned a list"),
        ("class Bot(PythonBot): delay, step = 0, lambda self, view: None", "mine.py:Bot", "delay is 0"),
    ],
)
def test_a_faulty_bot_is_refused_with_the_cause(tmp_path, monkeypatch, source, name, message):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(f"from alphastar import PythonBot\n{source}\n")
    with pytest.raises(UsageError, match=message):
        alphastar.match(f"py:{name}", Idle, 1, map=FIGHT)


@pytest.mark.slow
def test_a_bot_is_a_rival_on_rays_workers_in_the_real_games_api(served_install, tmp_path, monkeypatch):  # noqa: F811

    monkeypatch.setenv("SC2PATH", str(served_install))
    bot, run = write_charger(tmp_path / "mine"), tmp_path / "run"
    rival = f"league.learners.main.rival={bot}", "league.rules.rival_share=1"
    answer(
        *training(
            run, "workers.ray=true", "engine=sc2", "start_from=random", "league.frames=100", ALONE, *rival
        )
    )
    assert {game.second for game in results(run) if not game.evaluation} == {bot}
