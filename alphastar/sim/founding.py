"""Laying out a new game in a slot."""

from typing import TypeAlias

import numpy as np

from alphastar.errors import UsageError, suggest
from alphastar.game.engine import GameSetup
from alphastar.game.jit import Record, entry_kernel, int64
from alphastar.game.observation import CHANGING_PLANES
from alphastar.game.rules import BASE_RADIUS, LOOPS_PER_SECOND, UNIT_RULES, Kind
from alphastar.game.scenario import Force, Scenario, find_scenario
from alphastar.game.situation import GATHER
from alphastar.game.vocabulary import RACES, UNITS, UPGRADES
from alphastar.sim.bodies import spawn
from alphastar.sim.construction import rally_to_minerals
from alphastar.sim.creep import spread_creep
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.maps import Layout, find_layout, open_ground
from alphastar.sim.order_queue import aim_at, interrupt
from alphastar.sim.roster import STARTING_MINERALS, STARTING_UNITS, STARTING_WORKERS
from alphastar.sim.state import NEUTRAL, NOBODY
from alphastar.sim.stocktaking import take_stock
from alphastar.sim.terrain import lay_terrain
from alphastar.sim.vision import remember, update_vision

_GOLDEN_ANGLE = 2.4

PLACEMENT = np.dtype([("type", "i2"), ("owner", "i2"), ("x", "f4"), ("y", "f4"), ("patch", "i4")])
Placement: TypeAlias = tuple[float, ...]
"""A unit's type, owner and point, and the slot of the patch that it mines or NOBODY."""


def _forget_last_game(game: Record, observations: np.ndarray) -> None:
    """Else its units would answer to their old tags, and a larger map would show round a smaller one."""
    game["bodies"][: game["used_slots"]].view(np.uint8).fill(0)
    game["loop"] = game["neutral_slots"] = game["used_slots"] = game["births"] = game["pulse_count"] = 0
    game["flow"]["goals"], game["flow"]["last_used"] = NOBODY, 0
    game["sides"].view(np.uint8).fill(0)
    game["canvases"]["planes"] = 0
    game["creep"] = game["has_creep"] = 0
    game["fight"]["is_on"] = game["fight"]["choice_loops"] = game["fight"]["recruits"] = 0
    for plane in CHANGING_PLANES:
        observations[plane] = 0


def _settlers(layout: Layout, owner: int, race: str) -> list[Placement]:
    """A town hall, its workers each on the way to a patch, and any others on its far side."""
    hall, worker, *others = (UNITS[name] for name in STARTING_UNITS[race])
    start, reach = layout.starts[owner], UNIT_RULES["radius"][hall] + 0.5
    offsets = layout.resource_positions - start
    gaps = np.linalg.norm(offsets, axis=1)
    patches = np.flatnonzero(
        (UNIT_RULES["kind"][layout.resource_types] == Kind.MINERAL) & (gaps <= BASE_RADIUS)
    )
    placed = [(hall, owner, *start, NOBODY)]
    for patch in np.resize(patches, STARTING_WORKERS):
        placed.append((worker, owner, *(start + offsets[patch] * reach / gaps[patch]), patch))
    for other, patch in zip(others, patches, strict=False):
        placed.append((other, owner, *(start - offsets[patch] * (reach + 0.5) / gaps[patch]), NOBODY))
    return placed


def _troops(scenario: Scenario, owner: int, force: Force, rng: np.random.Generator) -> list[Placement]:
    """Each squad as a tight spiral, turned at random."""
    placed, size = list[Placement](), np.array(scenario.size)
    for squad in force.squads:
        unit_type, places = UNITS[squad.unit], np.arange(squad.count)
        angles = _GOLDEN_ANGLE * places + rng.uniform(0, 2 * np.pi)
        radii = 1.2 * UNIT_RULES["radius"][unit_type] * np.sqrt(places)
        points = np.clip(squad.at + (radii * [np.cos(angles), np.sin(angles)]).T, 2.5, size - 2.5)
        if footprint := UNIT_RULES["footprint_width"][unit_type]:
            points = np.floor(points - footprint / 2 + 0.5) + footprint / 2
        placed += [(unit_type, owner, x, y, NOBODY) for x, y in (size - points if owner else points).tolist()]
    return placed


def _stage(game: Record, scenario: Scenario, seed: int) -> tuple[Layout, list[Placement]]:
    fight, players, rng = game["fight"], game["sides"]["player"], np.random.default_rng(seed)
    fight["is_on"], fight["choice_loops"] = True, round(scenario.choice_seconds * LOOPS_PER_SECOND)
    fight["recruits"][[UNITS[name] for name in scenario.recruits]] = list(scenario.recruits.values())
    placed: list[Placement] = []
    for owner, force in enumerate(scenario.forces):
        players["minerals"][owner], players["vespene"][owner] = force.minerals, force.vespene
        players["upgrades"][owner, [UPGRADES[name] for name in force.upgrades]] = True
        placed += _troops(scenario, owner, force, rng)
    first, second = (np.array(force.squads[0].at) for force in scenario.forces)
    return open_ground(scenario.size, np.array([first, scenario.size - second])), placed


@entry_kernel
def populate(game: Record, placements: np.ndarray) -> None:
    """Add PLACEMENT records to a game. Resources come before all else."""
    hall_tag = 0
    for placement in placements:
        body = game.bodies[spawn(game, placement.type, placement.owner, placement.x, placement.y)]
        if body.owner == NEUTRAL:
            game.neutral_slots += 1
            for owner in range(2):
                remember(body, owner)
        elif placement.patch != NOBODY:
            aim_at(interrupt(body, GATHER), game.bodies[placement.patch], int64(body.owner))
        elif rule_of(body).kind == Kind.TOWN_HALL:
            rally_to_minerals(game, body)
            hall_tag, body.creep_reach, body.announced = body.tag, np.inf, figures_of(body).brood > 0
        else:
            body.parent_tag = hall_tag
    take_stock(game)
    spread_creep(game)
    update_vision(game)


@entry_kernel
def _show_map(game: Record, observations: np.ndarray) -> None:
    """NumPy would copy it field by field."""
    for observation in observations:
        observation.map = game.map


def found_game(
    game: Record, observations: np.ndarray, setup: GameSetup, record: bool, layout: Layout | None = None
) -> None:
    """Reset a GAME, and the unchanging part of its two observations. A scenario sets races and time."""
    scenario = find_scenario(setup.map)
    races = scenario.races if scenario else setup.races
    for race in races:
        if race not in STARTING_UNITS:
            raise UsageError(f"The built-in engine has no race {race!r}.{suggest(race, STARTING_UNITS)}")
    _forget_last_game(game, observations)
    players = game["sides"]["player"]
    if scenario:
        layout, placed = _stage(game, scenario, setup.seed)
    else:
        layout, players["minerals"] = layout or find_layout(setup.map, setup.seed), STARTING_MINERALS
        resources = zip(layout.resource_types.tolist(), layout.resource_positions.tolist(), strict=True)
        placed = [(unit_type, NEUTRAL, x, y, NOBODY) for unit_type, (x, y) in resources]
        placed += _settlers(layout, 0, races[0]) + _settlers(layout, 1, races[1])
    lay_terrain(game, layout)
    game["time_limit"] = scenario.time_limit_loops if scenario else setup.time_limit_loops
    game["running"], game["recording"] = True, record
    players["race"] = [RACES.index(race) for race in races]
    players["enemy_race"] = players["race"][::-1]
    populate(game, np.array(placed, PLACEMENT))
    _show_map(game, observations)
    observations["map"]["start"], observations["map"]["enemy_start"] = layout.starts, layout.starts[::-1]
