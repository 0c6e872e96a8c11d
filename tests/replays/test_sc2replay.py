import json
from dataclasses import asdict, astuple
from pathlib import Path

import numpy as np
import pytest

from replays import sc2replay
from replays.build_order import COUNTED_MORPHS, COUNTED_TYPES
from replays.errors import ReplayError
from replays.mpq import Mpq
from replays.sc2replay import read_sc2replay

SHIPPED_ORDERS = Path(__file__).resolve().parents[2] / "alphastar" / "game" / "data" / "build_orders.json"
RUSSIAN = "awkward/4.10.3-russian-client.SC2Replay"


@pytest.fixture(scope="module")
def expected(shared_data):
    return json.loads((shared_data / "replays" / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def summaries(shared_data):
    folder = shared_data / "replays"
    paths = sorted(folder.glob("*/*.SC2Replay"))
    return {path.relative_to(folder).as_posix(): read_sc2replay(path) for path in paths}


@pytest.fixture
def russian_replay(shared_data):
    return shared_data / "replays" / RUSSIAN


def test_every_real_replay_gives_the_independently_computed_values(summaries, expected):
    assert len(summaries) == 56
    for name, summary in summaries.items():
        game = expected[name]
        assert astuple(summary)[:3] == (game["version"], game["map"], game["game_loops"]), name
        for read, player in zip(summary.players, game["players"], strict=True):
            assert (read.race, read.result, read.mmr) == (player["race"], player["result"], player["mmr"]), (
                name
            )
            assert read.starting_workers == player.get("starting_workers"), name
            assert [list(astuple(step)) for step in read.build_order] == player.get("build_order", []), name
            assert [asdict(sample) for sample in read.economy] == player.get("stats", []), name
            assert read.name is None


def test_the_counted_types_and_morphs_are_those_of_the_reference(expected):
    assert sorted(COUNTED_TYPES) == sorted(expected["_about"]["counted_types"])
    assert sorted(map(list, COUNTED_MORPHS)) == expected["_about"]["counted_morphs"]


def test_files_say_what_they_lack_and_whole_ones_say_nothing(summaries):
    phrases = {
        "1.4.0-wings-of-liberty-no-tracker": ["no tracker events"],
        "2.1.4-heart-of-the-swarm": ["too old to mark hallucinations"],
        "4.10.0-stripped-no-tracker": ["no tracker events"],
        "4.11.2-team-4v4-arcade": ["player count is 8", "no result for player 1, 2, 3, 4"],
        "4.2.1-coop": ["player count is 4", "no result for player 3, 4"],
        "5.0.11-team-2v2-vs-ai": ["not a 1v1"],
        "5.0.7-archon-mode": ["not a 1v1"],
    }
    for name, summary in summaries.items():
        for phrase, sentence in zip(phrases.get(Path(name).stem, []), summary.lacks, strict=True):
            assert phrase in sentence


def test_units_hold_the_build_order_and_only_the_players_own(summaries):
    players = [player for summary in summaries.values() for player in summary.players]
    for player in players:
        assert {step.name for step in player.build_order} <= set(player.units)
        assert player.race == "Zerg" or not any(name.startswith("Changeling") for name in player.units)
    idle = summaries["awkward/5.0.14-idle-player.SC2Replay"].players[1]
    # The Broodlings come out of the Hatchery as it falls.
    assert (idle.units, idle.upgrades) == (("Broodling", "Drone", "Hatchery", "Larva", "Overlord"), ())


def test_hallucinations_are_not_units(summaries):
    """Sentries in these games scout with Phoenixes, often with no Stargate built."""
    for summary in summaries.values():
        for player in summary.players:
            assert "Phoenix" not in player.units or "Stargate" in player.units
            assert "Colossus" not in player.units or "RoboticsBay" in player.units


def test_upgrades_are_research_and_not_decoration(summaries):
    upgrades = {name for summary in summaries.values() for p in summary.players for name in p.upgrades}
    assert {"WarpGateResearch", "Stimpack", "zerglingmovementspeed", "ProtossShieldsLevel1"} <= upgrades
    assert not [name for name in upgrades for word in ("Spray", "Skin", "Dance", "Heart") if word in name]


def test_races_are_translated_without_metadata_and_an_unknown_language_is_named(russian_replay, monkeypatch):
    read_file = Mpq.read_file
    monkeypatch.setattr(
        Mpq, "read_file", lambda mpq, name: b"" if "metadata" in name else read_file(mpq, name)
    )
    summary = read_sc2replay(russian_replay)
    assert (summary.version, summary.lacks) == ("4.10.3.76114", ())
    assert [(player.race, player.mmr) for player in summary.players] == [("Protoss", None), ("Terran", None)]

    monkeypatch.delitem(sc2replay._RUSSIAN_RACES, "Терраны")
    assert read_sc2replay(russian_replay).lacks == ("The file has no English name for the race Терраны.",)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda whole: b"", "is empty"),
        (lambda whole: b"<html>Not found</html>", "not a StarCraft II replay"),
        (lambda whole: whole.replace(b"StarCraft II", b"Heroes Storm", 1), "another Blizzard game"),
        (lambda whole: whole[:4] + np.random.default_rng(0).bytes(5000), "truncated or damaged"),
    ],
)
def test_foreign_files_are_refused(russian_replay, tmp_path, damage, cause):
    path = tmp_path / "game.SC2Replay"
    path.write_bytes(damage(russian_replay.read_bytes()))
    with pytest.raises(ReplayError, match=f"game.SC2Replay .*{cause}"):
        read_sc2replay(path)


def test_a_truncated_file_is_refused_wherever_it_ends(russian_replay, tmp_path):
    whole, path = russian_replay.read_bytes(), tmp_path / "game.SC2Replay"
    for length in np.linspace(4, len(whole) - 1, 60, dtype=int):
        path.write_bytes(whole[:length])
        with pytest.raises(ReplayError, match="truncated or damaged"):
            read_sc2replay(path)


def test_random_damage_is_refused_or_leaves_the_players_as_they_were(russian_replay, summaries, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "game.SC2Replay"
    refused = 0
    for _ in range(150):
        damaged = bytearray(russian_replay.read_bytes())
        damaged[rng.integers(len(damaged))] ^= 0xFF
        path.write_bytes(damaged)
        try:
            summary = read_sc2replay(path)
        except ReplayError:
            refused += 1
        else:
            assert summary.lacks or summary.players == summaries[RUSSIAN].players
    assert refused > 10


def test_the_size_limit_holds_on_disk_and_unpacked(shared_data, monkeypatch):
    path = shared_data / "replays" / "awkward" / "4.11.2-team-4v4-arcade.SC2Replay"
    for limit_bytes, size in ((300_000, "315,728"), (400_000, "602,346")):
        monkeypatch.setattr(sc2replay, "MAX_BYTES", limit_bytes)
        with pytest.raises(ReplayError, match=f"too large: it takes {size} bytes"):
            read_sc2replay(path)


def test_the_shipped_build_orders_are_what_the_reader_gives(summaries, expected):
    orders = [
        {
            "race": player.race,
            "opponent_race": opponent.race,
            "game_version": summary.version,
            "source": expected[name]["source"].partition("@")[0],
            "build_order": [step.name for step in player.build_order],
            "units": list(player.units),
            "upgrades": list(player.upgrades),
        }
        for name, summary in summaries.items()
        if name.startswith("ladder/")
        for player, opponent in (summary.players, summary.players[::-1])
    ]
    shipped = json.loads(SHIPPED_ORDERS.read_text(encoding="utf-8"))
    assert len(orders) == 84
    assert shipped["orders"] == orders
    assert all(order["source"] in shipped["credit"] for order in orders)
