import numpy as np

from alphastar.game.observation import OBSERVATION, Alliance
from alphastar.game.vocabulary import UNITS
from alphastar.learning.tally import TALLY, by_name, count_made


def made(*scenes):
    """Each scene maps tags to types. A negative tag is an enemy's."""
    observations, tallies = np.zeros(1, OBSERVATION), np.zeros(1, TALLY)
    for scene in scenes:
        observations["unit_count"], units = len(scene), observations["units"][0, : len(scene)]
        units["tag"], units["type"] = np.abs(list(scene)), [UNITS[name] for name in scene.values()]
        units["alliance"] = [Alliance.SELF if tag > 0 else Alliance.ENEMY for tag in scene]
        count_made(observations, np.array([0]), tallies)
    return by_name(tallies["made"][0])


def test_each_new_unit_of_ours_counts_once_even_if_it_drops_out_of_sight_or_dies():
    start = {1: "Nexus", 2: "Probe"}
    scenes = start | {3: "Probe", -4: "Zealot"}, start | {5: "Zealot"}, start | {3: "Probe", 6: "Zealot"}
    assert made(start, *scenes) == {"Probe": 1, "Zealot": 2}


def test_a_morph_counts_as_its_new_type():
    assert made({1: "Hatchery"}, {1: "Lair"}, {1: "Lair"}) == {"Lair": 1}


def test_a_long_game_with_thousands_of_units_is_counted_exactly():
    def scene(first):
        return {(tag << 18) + 1: "Zergling" for tag in range(first, first + 500)}

    assert made({1: "Hatchery"}, *map(scene, range(1, 9002, 300))) == {"Zergling": 9500}
