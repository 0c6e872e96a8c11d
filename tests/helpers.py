"""Staging scenes on the built-in engine, and playing whole games between teachers."""

import hashlib
import tempfile
from pathlib import Path

import numpy as np
from scipy import ndimage

from alphastar.bots.teacher import Teacher
from alphastar.game.action import COMMAND, Result
from alphastar.game.engine import GameSetup
from alphastar.game.geometry import on_grid
from alphastar.game.observation import Alliance
from alphastar.game.rules import UNIT_RULES
from alphastar.game.vocabulary import FUNCTIONS, UNITS, UPGRADES
from alphastar.sim.bodies import spawn
from alphastar.sim.engine import Sim
from alphastar.sim.queues import grant_upgrade
from alphastar.sim.state import TERRAIN
from alphastar.sim.stocktaking import take_stock
from alphastar.sim.tags import slot_of
from alphastar.sim.vision import VISION_LOOPS
from alphastar.training.games.arena import Arena, Entrant

MINUTE = 1344
BOTH_SIDES = np.array([0, 1])


def command(function, tags=(), at=(0, 0), target=0, queued=False, repeat=1):
    """A batch of one COMMAND."""
    commands = np.zeros(1, COMMAND)
    tags = np.atleast_1d(tags)
    commands["function"], commands["count"], commands["target_tag"] = FUNCTIONS[function], len(tags), target
    commands["x"], commands["y"], commands["queued"], commands["repeat"] = *at, queued, repeat
    commands["tags"][0, : len(tags)] = tags
    return commands


def position(unit):
    return np.array([unit["x"], unit["y"]], float)


def gap(unit, point):
    return float(np.linalg.norm(position(unit) - point))


def life(unit):
    return float(unit["health"] + unit["shields"])


def listed_units(observation):
    return observation["units"][: observation["unit_count"]]


def digest(observation):
    """Of all that means anything in an observation, leaving out the padding between fields."""
    parts = [observation[name] for name in ("loop", "visible", "explored", "creep")]
    for record in (listed_units(observation), observation["player"], observation["map"]):
        parts += [record[name] for name in record.dtype.names]
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:16]


class Scene:
    """One game. Set-up reaches into its state; all else goes through commands and observations."""

    def __init__(self, map_name="large", seed=0, time_limit=60 * MINUTE, races=("Protoss", "Protoss")):
        self.sim = Sim(1)
        self.sim.start(0, GameSetup(seed, map_name, time_limit, races))
        self.sim.run()
        self.state, self.is_over = self.sim.games[0], False
        self.map = self.sim.observations[0]["map"]
        self.home, self.away = self.map["start"].astype(float), self.map["enemy_start"].astype(float)

    def obstacles(self):
        width, height = self.map["width"], self.map["height"]
        return self.state["obstacles"][: width * height].reshape(height, width)

    def field(self):
        """The tile corner with most open ground round it."""
        room = ndimage.distance_transform_edt(self.obstacles() == 0)
        return np.array(np.unravel_index(room.argmax(), room.shape)[::-1], float)

    def put(self, name, at, side=0):
        """Add a finished unit and give its tag. Observations show it after `settle`."""
        x, y = map(float, at)
        if UNIT_RULES["footprint_width"][UNITS[name]]:
            x, y = on_grid(UNITS[name], x, y)
        slot = spawn(self.state, UNITS[name], side, x, y)
        take_stock(self.state)
        return int(self.state["bodies"]["tag"][slot])

    def grant(self, *names, side=0):
        for name in names:
            grant_upgrade(self.state, side, UPGRADES[name])
        take_stock(self.state)

    def set(self, tag, **fields):
        for name, value in fields.items():
            self.state["bodies"][name][slot_of(int(tag))] = value

    def kill(self, *tags):
        for tag in tags:
            self.set(tag, health=-1000)

    def dummy(self, name, at, side=1):
        """A unit that stands still and does nothing."""
        tag = self.put(name, at, side)
        self.order("HoldPosition_quick", tag, side)
        self.set(tag, cooldown=1e9, autocasts=False)
        return tag

    def lost(self, tag):
        """Health and shields that a unit lacks, whoever sees it."""
        body = self.state["bodies"][slot_of(int(tag))]
        return float(body["health_max"] + body["shields_max"]) - life(body)

    def wall(self, x, gap=(0, 0)):
        """A cliff from edge to edge, but for these rows."""
        self.obstacles()[:, x] |= TERRAIN
        self.obstacles()[slice(*gap), x] = 0

    def fund(self, minerals, vespene=0, side=0):
        players = self.state["sides"]["player"]
        players["minerals"][side], players["vespene"][side] = minerals, vespene

    def without_workers(self):
        """So that no income blurs a sum."""
        self.kill(
            *(
                tag
                for name in ("Probe", "SCV", "Drone")
                for side in (0, 1)
                for tag in self.own(name, side)["tag"]
            )
        )
        return self.settle()

    def run(self, loops):
        self.sim.sleep(BOTH_SIDES, np.full(2, loops))
        self.is_over |= len(self.sim.run()[1]) > 0
        return self

    def settle(self):
        """Run to the next time that the fog moves."""
        return self.run(VISION_LOOPS - self.loop % VISION_LOOPS)

    def run_until(self, condition, limit=2 * MINUTE):
        """The loops that it took."""
        began = self.loop
        while not condition():
            assert self.loop - began < limit and not self.is_over, "it never happened"
            self.run(4)
        return self.loop - began

    def order(self, function, tags, side=0, **arguments):
        return Result(self.sim.issue(np.array([side]), command(function, tags, **arguments))[0])

    @property
    def loop(self):
        return int(self.sim.observations[0]["loop"])

    def player(self, side=0):
        return self.sim.observations[side]["player"].copy()

    def units(self, name=None, side=0):
        units = listed_units(self.sim.observations[side]).copy()
        return units if name is None else units[units["type"] == UNITS[name]]

    def own(self, name, side=0):
        units = self.units(name, side)
        return units[units["alliance"] == Alliance.SELF]

    def unit(self, tag, side=0):
        """As the side sees it, or None."""
        units = self.units(side=side)
        return next(iter(units[units["tag"] == tag]), None)

    def nearest(self, name, point, side=0):
        return min(self.units(name, side), key=lambda unit: gap(unit, point))


def open_scene(size=64):
    """Flat ground, with a Probe of each side's in a far corner to keep the game going."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "open.toml"
        path.write_text(
            f'size = [{size}, {size}]\nseconds = 7200\n[[sides]]\nsquads = [{{unit = "Probe", at = [5, 5]}}]'
        )
        return Scene(str(path))


def play(pairs, seed=0, stray_rates=(0.0, 0.0), map_name="small", minutes=12):
    """Outcomes, in order, of one game between teachers for each pair of goals."""
    arena = Arena(Sim(len(pairs)))
    rng = np.random.default_rng(seed)
    teachers = [Teacher(2 * len(pairs), Sim.supported, rng, rate) for rate in stray_rates]
    for game, goals in enumerate(pairs):
        entrants = tuple(Entrant("bot", *entry) for entry in zip(teachers, goals, strict=True))
        arena.start(game, GameSetup(seed + game, map_name, minutes * MINUTE), entrants)
    outcomes = []
    while len(arena):
        outcomes += arena.step()
    return sorted(outcomes, key=lambda outcome: outcome.game)
