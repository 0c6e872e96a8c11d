"""One smoke run, and every command that reads it."""

import os
import time

import numpy as np
import psutil
import pytest

from alphastar.game.kernel_cache import cache_root
from alphastar.model.agent import Agent
from replays.format import read_replay
from tests.program import run, settings, start
from tests.training.tiny import ALONE, ask, members, printed, results, training


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "my run"
    changes = "game.minutes=2.5", "workers.count=1", "imitation.frames=10_000", "league.frames=5000"
    return folder, ask("train", "smoke", "--out", folder, *settings(*changes))


@pytest.fixture
def folder(trained):
    return trained[0]


def test_a_run_ends_on_a_full_table_of_every_role_and_its_mixture(trained):
    folder, summary = trained
    payoff = ask("league", "payoff", folder)
    assert {name.split("-")[0] for name in payoff["players"]} == {
        "imitation",
        "main",
        "main_exploiter",
        "league_exploiter",
    }
    games, rates = np.array(payoff["games"]), np.array(payoff["win_rate"], float)
    assert (games + 2 * np.eye(len(games)) >= 2).all() and rates + rates.T == pytest.approx(1)
    assert payoff["engine"] == "sim" and payoff["players"] == summary["payoff"]["players"]
    for source in (folder, folder / "payoff.csv"):
        assert ask("league", "nash", source)["weights"] == pytest.approx(summary["nash"]["weights"], abs=1e-3)


@pytest.mark.parametrize("learner", ["main", "main_exploiter", "league_exploiter"])
def test_a_learners_last_snapshot_holds_what_it_learnt(folder, learner):
    def weights(name):
        return Agent.load(folder / "agents" / f"{name}.agent").weights["function.logits.weight"]

    last = max(path.stem for path in (folder / "agents").glob(f"{learner}-*"))
    source = members(folder)[learner].source
    assert (weights(last) != weights("imitation")).any() and (weights(learner) == weights(source)).all()
    # An exploiter whose snapshot fell due on its last update has started again.
    assert source == last or (learner != "main" and source == "imitation")


def test_no_evaluation_game_is_on_a_map_that_was_trained_on(folder):
    games = results(folder)
    taught = {read_replay(path).seed for path in (folder / "replays" / "teachers").iterdir()}
    trained_on = taught | {game.seed for game in games if not game.evaluation}
    assert len(trained_on) > len(taught) and max(game.seed for game in games if game.evaluation) < min(
        trained_on
    )


def test_listed_players_play_and_their_replays_can_be_read_and_decoded(folder, tmp_path):
    names = {player["name"] for player in ask("players", folder)}
    assert {f"{folder}:main", f"{folder}:imitation", f"{folder}:nash", "bot:protoss-rush"} <= names
    games = tmp_path / "games"
    series = ask("match", f"{folder}:nash", "bot:protoss-rush", "--games", 4, "--save-replays", games)
    listed = ask("replays", "info", games)
    own = [player for game in listed for player in game["players"] if player["name"].endswith(":nash")]
    assert [sum(player["result"] == result for player in own) for result in ("Win", "Tie", "Loss")] == [
        series[key] for key in ("wins", "draws", "losses")
    ]
    assert len(own) == 4 and series["interval"][0] <= series["win_rate"] <= series["interval"][1]
    rushes = [player for game in listed for player in game["players"] if player not in own]
    assert all(player["build_order"][0]["name"] == "Gateway" for player in rushes)
    assert np.isfinite(read_replay(min(games.iterdir())).thoughts["win_probability"]).any()
    assert ask("replays", "decode", games, "--out", tmp_path / "data")["games"] == 4
    few = settings("teachers.games=2", "imitation.frames=500", "evaluation.series_games=2")
    few += settings(f"datasets={tmp_path / 'data'}", "imitation.held_back_games=3")
    finished = run("imitate", "smoke", "--out", tmp_path / "run", *few)
    assert finished.returncode == 0 and "On 3 held-back games" in finished.stderr  # Half of 2 + 4.


def test_a_tournament_of_bots_shows_who_beats_whom_and_follows_from_its_seed():
    arguments = (
        "league",
        "tournament",
        "bot:protoss-rush",
        "bot:protoss-greedy",
        "bot:protoss-random",
        "--games",
        6,
    )
    table = ask(*arguments)
    assert table["games"][0] == [0, 6, 6] and table["win_rate"][0][1] > 0.8 and table["win_rate"][1][2] > 0.8
    assert ask(*arguments) == table


def test_on_ray_a_run_listens_on_loopback_only_and_resumes_after_a_kill(tmp_path):
    folder, home = tmp_path / "run", tmp_path / "home"
    home.mkdir()
    changes = ALONE, "start_from=random", "workers.count=2", "workers.span=2", "league.frames=1500"
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(cache_root().parent)}
    process = start(*training(folder, *changes, "workers.ray=true"), env=environment)
    while not (folder / "agents" / "main-001.agent").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.1)
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    addresses = {
        one.laddr.ip for member in family for one in member.net_connections() if one.status == "LISTEN"
    }
    # Ray's own two agents spend a minute trying to report its death before they exit.
    agents = [member for member in family if "agent" in "".join(member.cmdline()[:3]).lower()]
    with pytest.raises(SystemExit, match="Another process is training"):
        ask(*training(folder, *changes))
    process.kill()
    assert "token" not in process.communicate()[1] and not (home / ".ray").exists()
    _, survivors = psutil.wait_procs([member for member in family if member not in agents], timeout=10)
    assert [member for member in survivors if member.status() != psutil.STATUS_ZOMBIE] == []
    for agent in psutil.wait_procs(agents, timeout=0)[1]:
        agent.kill()
    assert addresses and addresses <= {"127.0.0.1", "::ffff:127.0.0.1"}
    assert ask(*training(folder, *changes))["nash"]["left_out"] == []
    assert Agent.load(folder / "agents" / "main.agent").card.frames >= 1500


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train smoek --out {new}", "Did you mean 'smoke'"),
        ("train smoke --out {new} --set league.frame=1", "'league.frame'. Did you mean 'frames'"),
        ("train smoke --out {new} --set datasets={new}", "holds no dataset"),
        ("train smoke --out {new} --set seed=-1", "seed = -1"),
        ("train smoke --out {new} --set game.maps=['tiny']", "no map 'tiny'"),
        ("train smoke --out {new} --replays {new}", "new"),
        ("train smoke --out {new} --replays {run}", "no .SC2Replay files"),
        ("train smoke --out {run} --set seed=1", "was started with seed = 0"),
        ("train smoke --out {run}/agents", "not a run"),
        ("train smoke --out {new} --engine sc2", "SC2PATH"),
        ("train smoke --out {new} --set league.learners.x.rival=bot:rsh", "no bot 'rsh'"),
        ("train smoke --out {new} --set start_from=bot:protoss-rush", "must name one agent"),
        ("train skirmish --out {new} --set game.maps=marines-27v30", "is Terran against Terran"),
        ("match {run}:champion bot:protoss-rush", "scheme=champion"),
        ("match {run}:zerg_nash bot:protoss-rush", "no Zerg player"),
        ("match {run}:mian bot:protoss-rush", "Did you mean 'main'"),
        ("match bot:protoss-rush bot:protos-air", "Did you mean 'bot:protoss-air'"),
        ("match {run} bot:protoss-rush", "is a folder"),
        ("match {run}/run.json bot:protoss-rush", "not an agent file"),
        ("match bot:protoss-rush sc2:easy", "--engine sc2"),
        ("match bot:protoss-rush bot:protoss-air --map 9x9", "no map '9x9'"),
        ("league payoff {new}", "not a run"),
        ("league tournament bot:protoss-rush", "two or more"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_nothing_behind(folder, tmp_path, monkeypatch, command, message):
    words = [word.format(run=folder, new=tmp_path / "new") for word in command.split()]
    monkeypatch.setenv("SC2PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=message):
        printed(*words)
    assert list(tmp_path.iterdir()) == []


def test_real_replays_are_listed_with_their_build_orders_and_a_bad_file_with_its_error(shared_data, tmp_path):
    good, bad = (
        shared_data / "replays/awkward/2.1.4-heart-of-the-swarm.SC2Replay",
        tmp_path / "half.SC2Replay",
    )
    bad.write_bytes(good.read_bytes()[:2000])
    (game,) = ask("replays", "info", good)
    assert (game["version"], game["map"], game["game_loops"]) == ("2.1.4.32283", "Catallena LE", 8569)
    assert game["players"][0]["build_order"][0] == {"loop": 1769, "name": "Gateway", "event": "started"}
    finished = run("replays", "info", bad, good)
    assert finished.returncode == 1 and "half.SC2Replay" in finished.stderr and "Catallena" in finished.stdout
