"""Each race's mechanics as a client meets them. The ids are the real game's."""

import json

import numpy as np
import pytest

from alphastar.bots.teacher import Teacher
from alphastar.game.rules import CASTS
from alphastar.game.vocabulary import FUNCTIONS, UNITS
from alphastar.sc2.actions import to_messages
from alphastar.sc2.ids import ABILITIES
from alphastar.server.abilities import FORMS, SPECIFIC_ABILITIES
from alphastar.sim.roster import LEFT_OUT, RETIRED, SUPPORTED
from tests.helpers import command as engine_command
from tests.server.clients import api, errors, raw, units
from tests.server.stage import Stage, unit_of
from tests.sim.test_random_play import developed_scene, random_legal_commands


def orders(reply, tag):
    return [order.ability_id for order in unit_of(reply, tag).orders]


def echoes(reply):
    return [getattr(one.action_raw, one.action_raw.WhichOneof("action")).ability_id for one in reply.actions]


def test_each_type_has_the_specific_ids_that_the_real_game_lists_for_it(shared_data):
    tree = json.loads((shared_data / "gamedata" / "techtree_4.10.json").read_text())
    compared = 0
    for unit in (unit for unit in tree["Unit"] if unit["name"] in UNITS):
        unit_type, listed = UNITS[unit["name"]], {entry["ability"] for entry in unit["abilities"]}
        for function in np.flatnonzero(
            SUPPORTED & CASTS[:, unit_type] & bool(UNITS.rows[unit_type]["simulated"])
        ):
            forms = set(SPECIFIC_ABILITIES[function])
            if forms and not FUNCTIONS.names[function].startswith("Research"):
                assert FORMS[function, unit_type] in (forms & listed or forms), (
                    unit["name"],
                    FUNCTIONS.names[function],
                )
                compared += bool(forms & listed)
    assert compared > 600


@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 15))]
)
def test_random_play_by_whole_armies_reads_back_the_same(seed):
    stage = Stage(developed_scene(seed))
    teacher, accepted = Teacher(2, SUPPORTED, np.random.default_rng(seed), stray_rate=1), 0
    for _ in range(120):
        for side, command in enumerate(random_legal_commands(stage.scene, teacher)):
            results = stage.send(*to_messages(command), side=side)
            assert "NotSupported" not in results
            accepted += "Success" in results
        stage.look(12)
    assert accepted > 100


def test_what_the_engine_lacks_is_refused():
    stage = Stage.of("Protoss", "Zerg")
    probe = stage.scene.own("Probe")["tag"][0]
    for name in {*LEFT_OUT, *RETIRED} - {"raw_move_camera"}:
        actions = to_messages(engine_command(name, probe, at=(20, 20), target=probe)[0])
        assert stage.send(*actions) == ["NotSupported"], name
    assert not {ABILITIES[FUNCTIONS["Effect_Spray_pt"]], 30} & stage.abilities(probe)


def test_add_ons_lifting_and_landing():
    stage = Stage.of("Terran", "Protoss")
    scene, field = stage.scene, stage.scene.field() + 0.5
    factory, blocked = scene.put("Factory", field), scene.put("Barracks", field - (0, 5))
    scene.put("SupplyDepot", field + np.array((2.5, -5.5)))
    stage.look()
    assert {454, 455, 485, 595} <= stage.abilities(factory) and not {591, 421, 306} & stage.abilities(factory)
    assert (
        stage.fits(454, field)
        and stage.fits(3682, field + np.array((0, 4)))
        and not stage.fits(421, field - (0, 5))
    )
    assert stage.act(3682, blocked) == "CantBuildLocationInvalid" and stage.act(3682, factory) == "Success"
    seen = stage.look()
    assert echoes(seen) == orders(seen, factory) == [454] and not unit_of(seen, factory).add_on_tag
    assert 484 in stage.abilities(factory)
    seen = stage.look(420)
    assert unit_of(seen, unit_of(seen, factory).add_on_tag).unit_type == 39 and not seen.action_errors
    assert 591 in stage.abilities(factory)

    assert stage.act(3679, factory) == "Success" and echoes(stage.look(40)) == [485]
    assert stage.fits(520, field) and not stage.fits(520, field - (0, 5))
    assert stage.fits(520, field - (0, 2)) and not stage.fits(419, field - (0, 2))
    assert stage.fits(3678, field - (0, 2), placing_unit_tag=factory)
    assert stage.act(3683, factory, point=field + np.array((0, 6))) == "Success"
    assert orders(stage.look(), factory) == [520, 455]
    scene.put("SupplyDepot", field + np.array((0, 6)))
    failures = [(one.unit_tag, one.ability_id, one.result) for one in stage.look(200).action_errors]
    assert failures == [(factory, ability, errors.CantBuildLocationInvalid) for ability in (520, 455)]


@pytest.mark.parametrize(
    ("race", "worker", "ability"),
    [("Terran", "SCV", 319), ("Zerg", "Drone", 1152), ("Protoss", "Probe", 881)],
)
def test_of_two_workers_sent_to_one_site_only_the_later_fails(race, worker, ability):
    stage = Stage.of(race, "Protoss")
    field = stage.scene.field()
    late, early = (stage.scene.put(worker, field + np.array((gap, 0))) for gap in (9, 5))
    assert [stage.act(ability, tag, point=field) for tag in (late, early)] == ["Success"] * 2
    assert [(one.unit_tag, one.ability_id) for one in stage.look(700).action_errors] == [(late, ability)]


def test_passengers_energy_buffs_and_autocast():
    stage = Stage.of("Terran", "Protoss")
    scene, field = stage.scene, stage.scene.field()
    rider, medivac, hurt = (scene.put(name, field) for name in ("Marauder", "Medivac", "Marine"))
    scene.grant("Stimpack", "TerranInfantryWeaponsLevel1")
    stage.look()
    assert 396 not in stage.abilities(medivac)
    toggle = api.Action(action_raw={"toggle_autocast": {"ability_id": 386, "unit_tags": [medivac]}})
    assert stage.send(toggle) == ["Success"] and stage.act(3675, hurt) == stage.act(3675, rider) == "Success"
    assert stage.act(3668, medivac, target=rider) == "Success"
    seen = stage.look(100)
    carrier, marine = unit_of(seen, medivac), unit_of(seen, hurt)
    assert echoes(seen) == [386, 380, 253, 394] and (marine.health, list(marine.buff_ids)) == (35, [27])
    assert [(one.tag, one.unit_type, one.health) for one in carrier.passengers] == [(rider, 51, 105)]
    assert (carrier.cargo_space_taken, carrier.cargo_space_max, carrier.energy_max) == (2, 8, 200)
    assert unit_of(seen, rider) is None and 396 in stage.abilities(medivac)
    assert not seen.observation.raw_data.event.dead_units
    stage.send(toggle)
    assert unit_of(stage.look(100), hurt).health == 45


def test_cloak_radar_and_a_scan():
    stage = Stage.of("Terran", "Protoss")
    scene, field = stage.scene, stage.scene.field()
    tower, orbital = scene.put("SensorTower", field), scene.put("OrbitalCommand", field + np.array((0, 5)))
    templar = scene.dummy("DarkTemplar", field + np.array((3, 0)))
    scene.dummy("Phoenix", field + 20 * np.sign(scene.away - field) * (1, 0))
    seen = stage.look()
    hidden, (ring,) = unit_of(seen, templar), seen.observation.raw_data.radar
    assert (hidden.display_type, hidden.cloak, hidden.HasField("health")) == (raw.Hidden, raw.Cloaked, False)
    assert any(unit.is_blip and not unit.unit_type for unit in seen.observation.raw_data.units)
    assert (ring.pos.x, ring.radius) == (unit_of(seen, tower).pos.x, unit_of(seen, tower).radar_range)
    assert unit_of(Stage(scene, api.InterfaceOptions(raw=True)).message(), templar) is None

    scene.set(orbital, energy=49)
    assert 399 not in stage.abilities(orbital) and stage.act(399, orbital, point=field) == "NotEnoughEnergy"
    scene.set(orbital, energy=50)
    assert {171, 399} <= stage.abilities(orbital) and stage.act(399, orbital, point=field) == "Success"
    seen = stage.look(16)
    (scan,) = seen.observation.raw_data.effects
    assert (scan.effect_id, scan.radius, scan.owner, scan.pos[0].x) == (6, 13, 1, field[0])
    assert unit_of(seen, templar).cloak == raw.CloakedDetected


def test_warp_gates_and_their_cooldown():
    stage = Stage.of("Protoss", "Zerg")
    scene, field = stage.scene, stage.scene.field()
    scene.put("Pylon", field)
    gate, prism = (
        scene.put("WarpGate", field + np.array((3, 0))),
        scene.put("WarpPrismPhasing", field - (9, 0)),
    )
    seen = stage.look()
    assert seen.observation.player_common.warp_gate_count == 1
    assert prism in [source.tag for source in seen.observation.raw_data.player.power_sources]
    assert (
        stage.fits(1413, field - (3, 0))
        and not stage.fits(1413, field)
        and not stage.fits(1413, field + np.array((0, 8)))
    )
    assert 1413 in stage.abilities(gate) and stage.act(1413, gate, point=field - (3, 0)) == "Success"
    assert 0 < units(stage.look(), 73)[0].build_progress < 1
    assert 1413 not in stage.abilities(gate) and stage.act(1413, gate, point=field - (3, 1)) == "Cooldown"
    assert {1413, 1414} & stage.abilities(gate, ignore_resource_requirements=True) == {1413}
    stage.look(448)
    assert 1413 in stage.abilities(gate)


def test_each_level_of_an_upgrade_has_its_own_id():
    stage = Stage.of("Zerg", "Zerg")
    chamber = stage.scene.put("EvolutionChamber", stage.scene.field())
    stage.scene.put("Lair", stage.scene.field() + 6)
    stage.scene.grant("ZergMeleeWeaponsLevel1")
    stage.look()
    assert {1186, 1187, 1188} & stage.abilities(chamber) == {1187}
    assert stage.act(1186, chamber) == "BuildTechRequirementsNotMet" and stage.act(3705, chamber) == "Success"
    assert orders(stage.look(), chamber) == [1187] and 306 in stage.abilities(chamber)


def test_larvae_creep_tumours_and_burrow():
    scene = Stage.of("Zerg", "Terran").scene
    layer = {"width": 24, "minimap_resolution": {"x": 112, "y": 112}}
    stage = Stage(scene, api.InterfaceOptions(raw=True, score=True, feature_layer=layer))
    near = scene.home + 6 * np.sign(scene.away - scene.home)
    queen, zergling, larva = (
        scene.put("Queen", near - 1),
        scene.put("Zergling", near),
        scene.own("Larva")["tag"][0],
    )
    scene.grant("Burrow")
    scene.put("Overlord", near)
    seen = stage.look()
    assert (seen.observation.player_common.larva_count, seen.observation.player_common.food_used) == (3, 14)
    on_minimap = seen.observation.feature_layer_data.minimap_renders.creep.data
    bits = [
        np.unpackbits(np.frombuffer(one, np.uint8))
        for one in (on_minimap, seen.observation.raw_data.map_state.creep.data)
    ]
    assert bits[0].sum() > 200 and np.array_equal(bits[0].reshape(112, 112)[::-1].ravel(), bits[1])
    for ability in (1153, 1694, 1166):
        assert stage.fits(ability, near) and not stage.fits(ability, scene.field())

    results = (
        stage.act(1342, larva),
        stage.act(3661, zergling),
        stage.act(3691, queen, point=near + np.array((0, 1))),
    )
    seen = stage.look(300)
    assert set(results) == {"Success"} and echoes(seen) == [1342, 1390, 1694] and not seen.action_errors
    assert unit_of(seen, zergling).is_burrowed and 1392 in stage.abilities(zergling)
    (tumour,) = units(seen, 137)
    assert (
        1733 in stage.abilities(tumour.tag)
        and stage.act(1733, tumour.tag, point=near + np.array((2, 1))) == "Success"
    )
    stage.look()
    assert 1733 not in stage.abilities(tumour.tag)
