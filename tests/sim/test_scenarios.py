import numpy as np
import pytest

from alphastar.errors import UsageError
from alphastar.game.action import Result
from alphastar.game.observation import Alliance
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.scenario import SCENARIOS, find_scenario
from alphastar.sim.maps import check_map
from tests.helpers import MINUTE, Scene, digest


def charge(scene):
    """Both armies attack the other's start, and then whatever they see. Returns the first side's score."""
    while not scene.is_over:
        for side, goal in ((0, scene.away), (1, scene.home)):
            units = scene.units(side=side)
            army = units[UNIT_RULES["kind"][units["type"]] == Kind.ARMY]
            own, foes = (army[army["alliance"] == alliance] for alliance in (Alliance.SELF, Alliance.ENEMY))
            scene.order("Attack_pt", own["tag"], side, at=foes[["x", "y"]][0].item() if len(foes) else goal)
        scene.run(32)
    return float(scene.state["score"])


def test_thirty_marines_beat_twenty_seven():
    scene = Scene("marines-27v30")
    assert [len(scene.own("Marine", side)) for side in (0, 1)] == [27, 30]
    assert charge(scene) == 0 and 0 < len(scene.own("Marine", 1)) < 25


def test_a_scenario_follows_from_its_seed():
    pictures = [digest(Scene("stalkers-and-zealots", seed).sim.observations[0]) for seed in (1, 1, 2)]
    assert pictures[0] == pictures[1] != pictures[2]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("winner", "loser"), [("Zealot", "Stalker"), ("Stalker", "VoidRay"), ("VoidRay", "Zealot")]
)
def test_the_skirmishs_armies_beat_one_another_in_a_cycle(winner, loser, seed):
    scene = Scene("skirmish", seed)
    for side, choice in enumerate((loser, winner) if seed % 2 else (winner, loser)):
        makers = scene.units(side=side)["tag"]
        assert scene.order(f"Train_{choice}_quick", makers, side) == Result.SUCCESS
        assert scene.order("Train_Zealot_quick", makers, side) == Result.NOT_ENOUGH_MINERALS
    assert UNIT_RULES["is_structure"][
        scene.run(8).units()["type"][scene.units()["alliance"] == Alliance.ENEMY]
    ].all()
    assert charge(scene) == 1 - seed % 2 and scene.loop < MINUTE


def test_a_side_that_does_not_choose_in_time_loses():
    scene = Scene("skirmish")
    scene.order("Train_Zealot_quick", scene.units(side=1)["tag"], side=1)
    assert scene.run(200).is_over and scene.state["score"] == 0


def test_a_file_saved_on_windows_gives_the_same_scenario(tmp_path):
    path = tmp_path / "My Fight.TOML"
    path.write_bytes(SCENARIOS["skirmish"].read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert find_scenario(str(path)) == find_scenario("skirmish")
    assert np.array_equal(Scene(str(path)).units()["type"], Scene("skirmish").units()["type"])


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ('"Marine", count = 27', '"Marin", count = 27', "Did you mean 'Marine'"),
        ("count = 27", "count = 2700", "less than or equal to 250"),
        ("27, at = [9, 16]", "27, at = [31, 16]", "not 5 tiles inside"),
        ('"Marine", count = 27', '"Pylon", count = 1', "needs choice_seconds"),
        ("seconds = 64", "second = 64", "Did you mean 'seconds'"),
        ("count = 27", "Count = 27", "'sides.0.squads.0.Count'. Did you mean 'count'"),
        ("seconds = 64", "seconds = ", "not valid TOML"),
    ],
)
def test_a_bad_scenario_is_refused_by_its_fault(tmp_path, before, after, message):
    path = tmp_path / "fight.toml"
    path.write_text(SCENARIOS["marines-27v30"].read_text().replace(before, after))
    with pytest.raises(UsageError, match=message):
        check_map(str(path))
