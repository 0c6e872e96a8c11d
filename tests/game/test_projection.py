from alphastar.game.library import human_statistics
from alphastar.game.masks import ALL_FUNCTIONS
from alphastar.game.projection import project
from alphastar.game.statistic import Statistic
from alphastar.sim.roster import SUPPORTED


def test_each_item_is_kept_replaced_or_dropped():
    true = Statistic(
        order=("Gateway", "AssimilatorRich", "MothershipCore", "Oracle", "NoSuchUnit"),
        units=("Probe", "Pylon", "WarpGate", "Carrier"),
        upgrades=("NeosteelFrame", "ProtossShieldsLevel1", "SprayProtoss"),
    )
    projection = project(true, SUPPORTED)
    assert projection.statistic == Statistic(
        ("Gateway", "Assimilator", "Oracle"), ("Carrier", "Gateway"), ("ProtossShieldsLevel1",)
    )
    assert (projection.kept, projection.replaced, projection.dropped) == (2, 1, 2)


def test_projecting_twice_changes_nothing():
    for true in human_statistics("Protoss"):
        once = project(true, SUPPORTED).statistic
        assert project(once, SUPPORTED).statistic == once
        assert Statistic.from_record(once.to_record()).order == once.order


def test_the_real_game_keeps_every_human_build_order_whole():
    for race in ("Protoss", "Terran", "Zerg"):
        for true in human_statistics(race):
            assert project(true, ALL_FUNCTIONS).statistic.order == true.order
