"""Every attacker against every target, held to a slow reference that reads the real game's data alone."""

import gzip
import json
import math

import numpy as np
import pytest

from alphastar.game.rules import UNIT_RULES
from alphastar.game.vocabulary import UNITS
from alphastar.protocol import messages
from alphastar.sim import stats, traits
from alphastar.sim.figures import FIGURES
from alphastar.sim.tags import slot_of
from tests.helpers import open_scene

IN_PLAY = [
    row["name"]
    for row, figures in zip(UNITS.rows, FIGURES, strict=True)
    if row["simulated"] and row["race"] and not figures["traits"] & (traits.INVULNERABLE | traits.ESCORT)
]
# The game's data lists no weapon for the first four, and a Brood Lord's Broodlings add damage of their own.
TESTED_ELSEWHERE = ("Baneling", "Battlecruiser", "Carrier", "Oracle", "BroodLord")
ATTACKERS = [
    name
    for name in IN_PLAY
    if name not in TESTED_ELSEWHERE
    and any(UNIT_RULES[layer]["attacks"][UNITS[name]] for layer in ("ground", "air"))
]
QUICK = ("Immortal", "Thor", "Hydralisk", "SiegeTankSieged")
SPACING, COLUMNS = 18, 13
MISSILE_TURRET = {"max_health": 250, "is_flying": False}  # The tech tree lacks it.


@pytest.fixture(scope="module")
def real(shared_data):
    packed = (shared_data / "protocol" / "data_4.10.pb.gz").read_bytes()
    data = messages().ResponseData.FromString(gzip.decompress(packed))
    tree = json.loads((shared_data / "gamedata" / "techtree_4.10.json").read_text())
    bodies = {unit["name"]: unit for unit in tree["Unit"]} | {"MissileTurret": MISSILE_TURRET}
    return {unit.name: (unit, bodies[unit.name]) for unit in data.units if unit.name in bodies}


def real_weapon(attacker, target_name, target_body):
    layers = (
        ["Air"]
        if target_body["is_flying"]
        else ["Ground", "Air"]
        if target_name == "Colossus"
        else ["Ground"]
    )
    kind = messages("data").Weapon.TargetType.Name
    return next(
        (one for layer in layers for one in attacker.weapons if kind(one.type) in (layer, "Any")), None
    )


def volleys_to_kill(weapon, target, body):
    damage = weapon.damage + sum(
        one.bonus for one in weapon.damage_bonus if one.attribute in target.attributes
    )
    health, shields, blows = body["max_health"], body.get("max_shield") or 0, 0
    while health > 0:
        health -= max(damage - shields - target.armor, 0 if shields else 0.5)
        shields, blows = max(shields - damage, 0), blows + 1
    return math.ceil(blows / weapon.attacks)


def stage_duels(attacker, targets):
    """Targets that neither fight, heal, hide nor run out of time. Returns their slots."""
    scene, duels = open_scene(256), []
    for place, name in enumerate(targets):
        spot = 16 + SPACING * np.array(divmod(place, COLUMNS))
        reach = max(
            FIGURES["min_range"][UNITS[attacker]] + 1, 0.5 + 2 * UNIT_RULES["is_structure"][UNITS[attacker]]
        )
        gap = reach + UNIT_RULES["radius"][[UNITS[attacker], UNITS[name]]].sum()
        if attacker == "PhotonCannon":
            scene.put("Pylon", spot + np.array([gap, 3]))
        duels.append((scene.put(attacker, spot + np.array([gap, 0])), scene.put(name, spot, side=1)))
    bodies = scene.state["bodies"]
    for first, second in duels:
        scene.order("HoldPosition_quick", second, side=1)
        target = bodies[slot_of(second)]
        scene.set(
            first, expires_at=0, autocasts=False, cooldown=1e9, anchor_x=target["x"], anchor_y=target["y"]
        )
        scene.set(
            second, expires_at=0, autocasts=False, cooldown=1e9, traits=target["traits"] | traits.REVEALED
        )
        target["hits"], bodies[slot_of(first)]["traits"] = (
            0,
            bodies[slot_of(first)]["traits"] | traits.HOLDING_FIRE,
        )
        target["stats"][[stats.HEALTH_RATE, stats.REST_RATE]] = 0
    scene.settle()
    for first, second in duels:
        scene.set(first, cooldown=0, health=1e9)
        scene.order("Attack_unit", first, target=second)
    return scene, np.array([slot_of(second) for _, second in duels])


@pytest.mark.parametrize(
    "attacker", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in ATTACKERS]
)
def test_hits_and_time_to_kill(real, attacker):
    # A bare add-on takes its host's name, with the same body.
    targets = [name for name in IN_PLAY if not name.endswith(("TechLab", "Reactor"))]
    if attacker == "LiberatorAG":  # The data does not say that its zone spares buildings.
        targets = [name for name in targets if not UNIT_RULES["is_structure"][UNITS[name]]]
    weapons = [real_weapon(real[attacker][0], name, real[name][1]) for name in targets]
    expected = np.array(
        [
            volleys_to_kill(weapon, *real[name]) if weapon else 0
            for name, weapon in zip(targets, weapons, strict=True)
        ]
    )
    periods = np.array([16 * weapon.speed if weapon else 0 for weapon in weapons])
    scene, slots = stage_duels(attacker, targets)
    bodies, tags = scene.state["bodies"], scene.state["bodies"]["tag"][slots]

    def life():
        is_there = bodies["alive"][slots] & (bodies["tag"][slots] == tags)
        return (bodies["health"][slots] + bodies["shields"][slots]) * is_there

    volleys, first, last = np.zeros((3, len(targets)), int)
    while (life()[expected > 0] > 0).any() and scene.loop < 100 + (expected * periods).max():
        before = life()
        scene.run(4)
        is_hit = life() < before
        volleys += is_hit
        first[is_hit & (volleys == 1)], last[is_hit] = scene.loop, scene.loop
    assert dict(zip(targets, volleys.tolist(), strict=True)) == dict(
        zip(targets, expected.tolist(), strict=True)
    )
    assert last - first == pytest.approx(np.maximum(expected - 1, 0) * periods, abs=4.5, rel=1e-3)
