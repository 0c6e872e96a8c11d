"""A user's replays decide what the teachers build."""

import shutil

import numpy as np
import pytest

from alphastar.bots.styles import STYLES
from alphastar.errors import UsageError
from alphastar.game.statistic import Statistic
from alphastar.learning.dataset import Demonstration
from alphastar.sim.engine import Sim
from alphastar.training.games.fixtures import Conditions, saving_replays, series
from alphastar.training.games.goals import Goals, goals_from_replays, project_all, splice
from alphastar.training.games.matches import Job, play_job
from alphastar.training.games.players import TEACHER
from alphastar.training.games.venue import Venue
from alphastar.training.stages import beginnings
from replays.info import summarise
from tests.training.tiny import printed, training


def test_every_protoss_side_gives_its_true_order_and_other_files_are_accounted_for(shared_data, tmp_path):
    folder = shutil.copytree(
        shared_data / "replays" / "ladder", tmp_path / "mine", copy_function=shutil.copyfile
    )
    folder.chmod(0o755)
    (folder / "half.SC2Replay").write_bytes(b"MPQ")
    goals = goals_from_replays(folder, "Protoss")
    assert (len(goals.statistics), goals.origin) == (28, "21 of 43 replays")
    assert goals.skipped[0] == "21 with no Protoss player" and "half.SC2Replay" in goals.skipped[1]
    assert any("ShieldBattery" in statistic.order for statistic in goals.statistics)


def test_a_splice_goes_on_with_what_the_second_order_has_besides():
    first = Statistic(("Gateway", "Forge", "Gateway", "PhotonCannon"), upgrades=("Charge",))
    second = Statistic(("Gateway", "Nexus", "Gateway", "Gateway", "Zealot"), ("Stalker",))
    assert splice(first, second, 3) == Statistic(
        ("Gateway", "Forge", "Gateway", "Nexus", "Gateway", "Zealot"), ("Stalker",)
    )
    assert len(splice(Statistic(("Zealot",) * 20), Statistic(("Adept",) * 20), 15).order) == 20


def test_replays_with_no_protoss_are_refused(shared_data):
    with pytest.raises(UsageError, match="1 with no Protoss player"):
        goals_from_replays(shared_data / "replays" / "ladder" / "4.9.3-TvT-04.SC2Replay", "Protoss")


def test_other_build_orders_give_other_games(shared_data, tmp_path):
    goals, _ = project_all(
        goals_from_replays(shared_data / "replays" / "ladder", "Protoss").statistics, Sim.supported
    )

    def share_with_a_stargate(wanted):
        pool = tuple(goal for goal in goals if ("Stargate" in goal.order) == wanted)
        fixtures = series(TEACHER, TEACHER, 12, Conditions(("small",), 7000, pool), np.random.default_rng(0))
        fixtures = saving_replays(fixtures, tmp_path)
        play_job(Job(fixtures, Venue()))
        return np.mean(
            [("Stargate" in side.units) for game in fixtures for side in summarise(game.replay_path).players]
        )

    assert share_with_a_stargate(True) > 0.7 and share_with_a_stargate(False) == 0


def test_teachers_play_spliced_orders_and_a_specialists_own_beside_the_users(tmp_path, monkeypatch):
    mine = Statistic(("Gateway", "Zealot") * 10), Statistic(("Forge", "Nexus") * 10)
    monkeypatch.setattr(beginnings, "default_goals", lambda race, maps: Goals(mine, "the user"))
    changes = "teachers={games=12, spliced_share=1}", "league.specialists=fort-fast", "game.minutes=0.1"
    printed("imitate", *training(tmp_path, *changes)[1:])
    games = map(Demonstration.load, (tmp_path / "dataset").glob("*.asdata"))
    played = {Statistic.from_record(goal).order for game in games for goal in game.goals}
    forts = {order for order in played if "PhotonCannon" in order}
    assert forts == {STYLES["fort-fast"].statistic.order}
    assert any({"Zealot", "Nexus"} <= set(order) for order in played - forts)
