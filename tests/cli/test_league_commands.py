"""The `league` commands, on runs whose results are written by hand."""

import numpy as np
import pytest

from alphastar.training.games.players import find_player
from alphastar.training.run.config_files import load_config
from alphastar.training.run.run_folder import Manifest, RunFolder
from league.league import League
from league.members import Role
from league.store import GameResult, ResultStore
from tests.agents import small_agent
from tests.training.tiny import ask, printed


def write_run(root, snapshots, wins, zerg=()):
    """`wins(i, j)` is out of 10 for the later player i, or None. Player 0 is the imitation agent."""
    folder, config = RunFolder(root), load_config("smoke", ["league.races=Zerg"] if zerg else [])
    agent, names = small_agent().revised(time_limit_loops=200), ["imitation"]
    with (
        folder.claim(Manifest(config=config, context={"engine": "sim"}, goals=())),
        ResultStore(folder.store_path, {"engine": "sim"}) as store,
        store.transaction(),
    ):
        league = League(store, config.league.rules)
        league.add_frozen("imitation", race="Protoss")
        league.add_learner("main", Role.MAIN, "imitation", "Protoss")
        for steps in range(snapshots):
            names.append(league.next_snapshot_name("main"))
            league.add_snapshot("main", steps, np.random.default_rng(0))
        for name in zerg:
            league.add_frozen(name, race="Zerg")
        for name in ["main", *names[:5], *zerg]:
            agent.revised(race="Zerg" if name in zerg else "Protoss").save(folder.agent(name))
        names += zerg
        for later, earlier in zip(*np.tril_indices(len(names), -1), strict=True):
            if (won := wins(later, earlier)) is not None:
                store.record(GameResult(names[later], names[earlier], game < won, 0, 1) for game in range(10))
    return root


def ring(later, earlier):
    """Players 1 to 3 beat player 0, and one another in a ring."""
    return 2 if (later, earlier) == (3, 1) else 8


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return write_run(
        tmp_path_factory.mktemp("runs") / "ring", 4, lambda *pair: None if pair[0] == 4 else ring(*pair)
    )


def test_a_player_with_unplayed_pairs_is_left_out_by_name(run, capsys):
    mixture = ask("league", "nash", run)
    assert mixture["left_out"] == ["main-004"]
    assert mixture["weights"] == pytest.approx({"imitation": 0} | {f"main-00{n}": 1 / 3 for n in (1, 2, 3)})
    assert "main-004" in printed("league", "nash", run)
    assert len(find_player(f"{run}:nash").members) == 3 and "main-004" in capsys.readouterr().err
    assert ask("league", "payoff", run)["win_rate"][4] == [None] * 4 + [0.5]


def test_a_csv_with_an_unplayed_pair_needs_a_player_left_out(run, tmp_path):
    printed("league", "payoff", run, "--csv", csv := tmp_path / "table.csv")
    with pytest.raises(SystemExit, match="'main-004' have not played"):
        ask("league", "nash", csv)
    assert ask("league", "nash", csv, "--without", "main-004")["weights"] == pytest.approx(
        ask("league", "nash", run)["weights"]
    )
    with pytest.raises(SystemExit, match="Did you mean 'main-004'"):
        ask("league", "nash", csv, "--without", "mian-004")


def test_a_team_says_what_the_cut_costs_and_can_play(run):
    team = ask("league", "nash", run, "--top", 2)
    # A third of one and two thirds of the one that beats it lose 0.6 / 3 to the best reply.
    assert sorted(team["weights"].values()) == pytest.approx([0, 0, 1 / 3, 2 / 3])
    assert team["cost"] == pytest.approx(0.2) and "wins 60.0%" in printed("league", "nash", run, "--top", 2)
    assert {path.stem for path in find_player(f"{run}:top2").members} == set(team["team"])
    assert ask("league", "nash", run, "--top", 5)["cost"] == 0


def test_ratings_report_elo_cycles_and_forgetting(run):
    ratings = ask("league", "ratings", run)
    assert ratings["elo"] == pytest.approx({"imitation": 0} | {f"main-00{n}": 241 for n in (1, 2, 3)}, abs=2)
    assert ratings["cycles"]["count"] == 1 and ratings["forgetting"] == {"main": pytest.approx(0.6)}
    assert "main-001 > main-003 > main-002 > main-001" in printed("league", "ratings", run)


def test_in_a_mixed_league_each_race_has_its_own_mixture(tmp_path):
    run = write_run(tmp_path / "run", 2, ring, zerg=["zerg_imitation"])
    assert ask("league", "nash", run)["weights"]["zerg_imitation"] == pytest.approx(1 / 3)
    own, listed = find_player(f"{run}:nash"), {one["name"]: one["race"] for one in ask("players", run)}
    shares = dict(zip((path.stem for path in own.members), own.shares, strict=True))
    assert shares == pytest.approx({"main-001": 1 / 3, "main-002": 2 / 3})
    assert ask("league", "nash", run, "--race", "protoss")["weights"] == pytest.approx(
        {"imitation": 0} | shares
    )
    assert (
        find_player(f"{run}:zerg_nash").race
        == listed[f"{run}:zerg_nash"]
        == listed[f"{run}:zerg_imitation"]
        == "Zerg"
    )


def test_a_table_of_200_players_fits_a_screen(tmp_path):
    run = write_run(
        tmp_path / "run", 199, lambda later, earlier: 7 if later - earlier < 9 or later == 199 else None
    )
    lines = printed("league", "payoff", run).splitlines()
    assert len(lines) < 50 and max(map(len, lines)) <= 80 and lines[1].split()[1] == "main-199"
    assert len(ask("league", "payoff", run)["players"]) == 200
    assert len(ask("league", "payoff", run, "--only", "main-01?", "--only", "imitation")["players"]) == 11


def test_relative_performance_plays_the_leaders_of_two_runs(run, tmp_path):
    other = write_run(tmp_path / "other", 1, ring)
    result = ask("league", "relative", run, other, "--games", 2, "--players", 3)
    assert (result["games"], result["win_rate"]) == (12, 0.5)
    assert set(result["first_weights"]) == {f"{run}:main-00{n}" for n in (1, 2, 3)}
