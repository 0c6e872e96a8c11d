"""The server's messages, field by field against those recorded from the real game."""

import gzip

import pytest

from alphastar.game.vocabulary import UNITS, UPGRADES
from alphastar.protocol.grids import read_image
from tests.server.clients import (
    BUILD_PYLON,
    GEYSER,
    MINERAL_FIELD,
    NEXUS,
    PROBE,
    PYLON,
    TRAIN_PROBE,
    act,
    api,
    command,
    computer,
    raw,
    start_game,
    toward_centre,
    units,
)
from tests.server.stage import Stage

# Between the captured games and ours, which are of another race on another map.
REAL_TYPES = {NEXUS: 18, PROBE: 45, MINERAL_FIELD: 665, GEYSER: 343}
VIKING = 1940  # An alias that is no unit.


@pytest.fixture(scope="module")
def capture(shared_data):
    def load(kind, name):
        return kind.FromString(gzip.decompress((shared_data / "protocol" / f"{name}.pb.gz").read_bytes()))

    return load


def paths(message, prefix=""):
    """Every field that is set, at any depth."""
    found = set()
    for field, value in message.ListFields():
        found.add(prefix + field.name)
        if field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                found |= paths(part, f"{prefix}{field.name}.")
    return found


def test_game_info(controller, capture):
    start_game(controller, computer("Easy", "RandomBuild"))
    ours, real = controller.game_info(), capture(api.ResponseGameInfo, "maps/AcropolisLE.game_info")
    assert paths(ours) == paths(real)
    assert list(map(paths, ours.player_info)) == list(map(paths, real.player_info))
    assert (ours.options, ours.mod_names) == (real.options, real.mod_names)
    for grid in ("pathing_grid", "placement_grid", "terrain_height"):
        assert getattr(ours.start_raw, grid).bits_per_pixel == getattr(real.start_raw, grid).bits_per_pixel


@pytest.mark.parametrize("engine", ["real", "served"])
def test_the_grids_have_one_orientation_and_the_same_holes(controller, capture, engine):
    if engine == "real":
        info = capture(api.ResponseGameInfo, "maps/AcropolisLE.game_info")
        seen, hall_type = capture(api.ResponseObservation, "maps/AcropolisLE.observation"), REAL_TYPES[NEXUS]
    else:
        start_game(controller)
        info, seen, hall_type = controller.game_info(), controller.observe(), NEXUS
    start, hall = info.start_raw, units(seen, hall_type)[0].pos
    (enemy,) = start.start_locations

    def at(image):
        return [read_image(image)[int(point.y), int(point.x)] for point in (hall, enemy)]

    assert at(start.pathing_grid) == [0, 1] and at(start.placement_grid) == [1, 1]
    assert at(seen.observation.raw_data.map_state.visibility) == [2, 0]
    assert (int(at(start.terrain_height)[0]) - 127) / 8 == pytest.approx(hall.z, abs=0.1)
    assert min(unit.tag for unit in seen.observation.raw_data.units) >= 2**32


def test_the_first_observation(controller, capture):
    start_game(controller)
    ours, real = controller.observe(), capture(api.ResponseObservation, "maps/AcropolisLE.observation")
    assert paths(ours) <= paths(real)
    assert all(path.startswith("observation.score.score_details.") for path in paths(real) - paths(ours))
    assert ours.observation.player_common == real.observation.player_common
    assert ours.observation.score.score == real.observation.score.score
    for field, value in ours.observation.score.score_details.ListFields():
        if not field.message_type:
            assert value == getattr(real.observation.score.score_details, field.name), field.name


def assert_alike(ours, real, values):
    # Whether the real game sets `is_powered` on a unit that needs no power varies from one to the next.
    assert paths(ours) - {"is_powered"} == paths(real) - {"is_powered"}
    assert {name: getattr(ours, name) for name in values} == {name: getattr(real, name) for name in values}


@pytest.mark.parametrize(
    ("unit_type", "alliance", "display"),
    [
        (NEXUS, raw.Self, raw.Visible),
        (PROBE, raw.Self, raw.Visible),
        (MINERAL_FIELD, raw.Neutral, raw.Visible),
        (MINERAL_FIELD, raw.Neutral, raw.Snapshot),
        (GEYSER, raw.Neutral, raw.Visible),
        (GEYSER, raw.Neutral, raw.Snapshot),
    ],
)
def test_each_kind_of_unit_has_the_real_fields(controller, capture, unit_type, alliance, display):
    def find(seen, wanted):
        return next(unit for unit in units(seen, wanted, alliance) if unit.display_type == display)

    start_game(controller)
    real = find(capture(api.ResponseObservation, "maps/AcropolisLE.observation"), REAL_TYPES[unit_type])
    values = [
        "owner",
        "radius",
        "cloak",
        "build_progress",
        "is_active",
        "mineral_contents",
        "vespene_contents",
    ]
    assert_alike(
        find(controller.observe(), unit_type), real, [*values, "assigned_harvesters", "ideal_harvesters"]
    )


def test_an_enemy_has_the_real_fields(controller, capture):
    start_game(controller, computer("VeryHard", "Rush"))
    zealot = int(UNITS.rows[UNITS["Zealot"]]["id"])
    while not (enemies := units(controller.observe(), zealot, raw.Enemy)):
        controller.step(50)
    real = units(
        capture(api.ResponseObservation, "all_units/Equilibrium513AIE.observation"), zealot, raw.Enemy
    )
    assert_alike(enemies[0], real[0], ["owner", "radius", "cloak", "health_max", "shield_max"])


def test_orders_power_echoes_and_the_minimap_in_mid_game(controller, capture):
    real = capture(api.ResponseObservation, "midgame/protoss_loop849.observation")
    layer = {"width": 24, "minimap_resolution": {"x": 128, "y": 128}}
    start_game(controller, options={"raw": True, "feature_layer": layer})
    controller.step(300)
    seen = controller.observe()
    nexus = units(seen, NEXUS)[0]
    act(controller, command(BUILD_PYLON, [units(seen, PROBE)[0].tag], toward_centre(nexus, 6)))
    controller.step(600)
    act(controller, *[command(TRAIN_PROBE, [nexus.tag])] * 2)
    controller.step(20)
    ours = controller.observe()

    def traits(seen):
        orders = [(one.ability_id, paths(one), one.progress > 0) for one in units(seen, NEXUS)[0].orders]
        workers = {
            (probe.orders[0].ability_id, *probe.buff_ids) for probe in units(seen, PROBE) if probe.orders
        }
        pylon = units(seen, PYLON)[0]
        return (
            orders,
            {(298,), (299, 271)} <= workers,
            paths(seen.observation.raw_data.player),
            pylon.health_max,
        )

    assert traits(ours) == traits(real)
    assert paths(ours.actions[-1]) <= paths(real.actions[1])
    late = capture(api.ResponseObservation, "all_units/Equilibrium513AIE.observation")
    our_layers, real_layers = (seen.observation.feature_layer_data.minimap_renders for seen in (ours, late))
    assert {field.name: image.bits_per_pixel for field, image in our_layers.ListFields()} == {
        field.name: image.bits_per_pixel
        for field, image in real_layers.ListFields()
        if field.name != "unit_type"
    }


def test_a_hidden_unit_and_a_transport_have_the_real_fields(capture):
    real, stage = (
        capture(api.ResponseObservation, "all_units/Equilibrium513AIE.observation"),
        Stage.of("Terran", "Protoss"),
    )
    for name, side in (("DarkTemplar", 1), ("Medivac", 0)):
        stage.scene.put(name, stage.scene.field(), side)
    ours = stage.look()
    assert_alike(*(units(one, 76, raw.Enemy)[0] for one in (ours, real)), ["display_type", "cloak", "radius"])
    assert_alike(*(units(one, 54)[0] for one in (ours, real)), ["cargo_space_max", "energy_max", "is_flying"])


# Where `data` departs from the recording, by field. Mostly it is what the engine plays by.
DEPARTURES = {
    "ability_id": "AutoTurret CreepTumorBurrowed DisruptorPhased InfestorTerran LiberatorAG LocustMP "
    "LocustMPFlying Reactor TechLab",
    "build_time": "Archon Nuke",
    "cargo_size": "AdeptPhaseShift DisruptorPhased",
    "mineral_cost": "OverlordTransport",
    "vespene_cost": "OverlordTransport",
    "tech_requirement": "Battlecruiser Ghost Mothership Nuke Thor",
    "unit_alias": "ProtossVespeneGeyser PurifierVespeneGeyser ShakurasVespeneGeyser SpacePlatformGeyser",
    "weapons": "Baneling Battlecruiser Oracle",
}


@pytest.fixture
def data(controller, capture):
    start_game(controller)
    return controller.data_raw(), capture(api.ResponseData, "data_4.10")


def test_data_of_units(data):
    def values(unit):
        return {
            **{field.name: getattr(unit, field.name) for field in unit.DESCRIPTOR.fields},
            "build_time": round(unit.build_time),
            "movement_speed": pytest.approx(unit.movement_speed, abs=0.01)
            if unit is not ours
            else unit.movement_speed,
            "armor": unit.race and unit.armor,
            "tech_alias": None,
            "weapons": [
                (
                    one.type,
                    one.damage,
                    one.attacks,
                    one.damage_bonus,
                    round(one.range, 2),
                    round(one.speed, 2),
                )
                for one in unit.weapons
            ],
        }

    departures = {}
    for row in (row for row in UNITS.rows if row["simulated"]):
        ours, real = (one.units[int(row["id"])] for one in data)
        assert set(ours.tech_alias) >= set(real.tech_alias) - {VIKING}
        for name, value in values(ours).items():
            if value != values(real)[name]:
                departures.setdefault(name, []).append(row["name"])
    assert {name: " ".join(sorted(types)) for name, types in departures.items()} == DEPARTURES


def test_data_of_upgrades_abilities_and_effects(data):
    ours, real = data
    for upgrade in (real.upgrades[int(row["id"])] for row in UPGRADES.rows[1:]):
        # The recording names abilities that do not exist for the vehicle and ship armour.
        if ours.upgrades[upgrade.upgrade_id].ability_id and not upgrade.name.startswith(
            "TerranVehicleAndShipArmors"
        ):
            assert ours.upgrades[upgrade.upgrade_id] == upgrade
    for ability in (
        one for one in ours.abilities if one.available and real.abilities[one.ability_id].available
    ):
        for name in ("ability_id", "remaps_to_ability_id", "is_building", "footprint_radius"):
            assert getattr(ability, name) == getattr(real.abilities[ability.ability_id], name), ability
    for ability in (1, 4, 16, 23, 171, 251, 316, 386, 421, 554, 880, 882, 1036, 1062, 1413, 1694, 3674, 3794):
        for name in ("target", "allow_autocast"):
            assert getattr(ours.abilities[ability], name) == getattr(real.abilities[ability], name), ability
    assert all(ours.effects[key].radius == real.effects[key].radius for key in (1, 6, 9, 10, 11))
