"""`.SC2Replay` files into datasets, on the served engine."""

import json
import shutil
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import psutil
import pytest

from alphastar.bots.styles import STYLES
from alphastar.bots.teacher import Teacher
from alphastar.cli.replay_commands import decode
from alphastar.errors import UsageError
from alphastar.game.action import MAX_DELAY
from alphastar.game.commands import to_commands
from alphastar.game.engine import Computer, GameSetup
from alphastar.game.observation import OBSERVATION
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import NO_OP
from alphastar.learning import dataset
from alphastar.learning.config import ImitationConfig
from alphastar.learning.dataset import Demonstration
from alphastar.learning.streams import endless_batches
from alphastar.learning.syllabus import Syllabus
from alphastar.sc2 import replay_engines
from alphastar.sc2.actions import to_messages
from alphastar.sc2.engine import Sc2
from alphastar.sc2.install import Install
from alphastar.sc2.process import EngineFault
from alphastar.sc2.replay_engines import ReplayEngines, Version
from alphastar.sim.engine import Sim
from alphastar.training.datasets.decoding import decode_own_replays
from alphastar.training.datasets.human_replays import NO_BUILD, decode_human_replays
from alphastar.training.games.arena import Arena, Entrant
from replays.format import read_replay, write_replay
from tests.agents import small_agent
from tests.sc2.fake_engine import LIVE_TAG, write_fake_install
from tests.server.fixtures import served_install  # noqa: F401

LOOPS = 2500


@dataclass
class Witness:
    """Keeps what a teacher saw and ordered, by loop."""

    teacher: Teacher
    orders: dict = field(default_factory=dict)

    def begin(self, side, seat):
        self.teacher.begin(side, seat)

    def decide(self, observations, seats, sides):
        decisions = self.teacher.decide(observations, seats, sides)
        (command,), seen = to_commands(observations, sides, decisions.actions), observations[sides[0]]
        if command["function"] != NO_OP:
            self.orders[int(seen["loop"])] = command, seen["units"][: seen["unit_count"]].copy()
        return decisions


@pytest.fixture(scope="module")
def install(served_install):  # noqa: F811
    return Install.find(served_install)


@pytest.fixture(scope="module")
def played(install, tmp_path_factory):
    """A folder with a game that a teacher played through the API, the teacher's orders, and its z."""
    folder, engine = tmp_path_factory.mktemp("replays"), Sc2(1, install)
    arena, witness = Arena(engine), Witness(Teacher(2, Sim.supported, np.random.default_rng(0)))
    goal = STYLES["timing"].statistic
    setup = GameSetup(1, "SimSmall", LOOPS, computer=Computer("Easy"))
    try:
        arena.start(0, setup, (Entrant("teacher", witness, goal), Entrant("ai", None, goal)), record=True)
        while not (outcomes := arena.step()):
            pass
        (path := folder / "game.SC2Replay").write_bytes(engine.native_replay(0))
    finally:
        engine.close()
    # The time limit left it undecided.
    replay = read_replay(path)
    players = map(lambda one, result: replace(one, result=result), replay.summary.players, ("Win", "Loss"))
    write_replay(path, replace(replay, summary=replace(replay.summary, players=tuple(players))))
    return folder, witness.orders, outcomes[0].built[0]


@pytest.fixture(scope="module")
def decoded(played, install, tmp_path_factory):
    out = tmp_path_factory.mktemp("dataset")
    return out, decode_human_replays(played[0], out, "protoss", install=install, workers=1)


def observations_of(game):
    observations = np.zeros(len(game.steps), OBSERVATION)
    game.restore(np.arange(len(game.steps)), observations)
    return observations


def test_a_game_gives_back_its_actions_with_the_states_before_them(played, decoded):
    (_, orders, built), (_, report) = played, decoded
    assert [path.name for path in report.paths] == ["game.player1.asdata", "game.player2.asdata"]
    game = Demonstration.load(report.paths[0])
    observations, loops = observations_of(game), game.steps["loop"]
    acted = np.flatnonzero(game.actions["function"] != NO_OP)
    assert loops[acted].tolist() == list(orders) and len(orders) > 15
    commands = to_commands(observations, acted, game.actions.take(acted))
    for step, command, (given, units) in zip(acted, commands, orders.values(), strict=True):
        assert to_messages(command) == to_messages(given)
        assert np.array_equal(observations["units"][step, : observations["unit_count"][step]], units)
    assert np.array_equal(loops + game.actions["delay"], [*loops[1:], LOOPS])
    assert game.actions["delay"].max() <= MAX_DELAY and not game.steps["strayed"].any()
    assert Statistic.from_record(game.goals[0]).order == built.order != ()
    assert game.scores.tolist() == Demonstration.load(report.paths[1]).scores.tolist() == [1, 0]


def test_a_second_run_keeps_the_files_and_needs_no_engine(played, decoded, tmp_path, monkeypatch):
    monkeypatch.setenv("SC2PATH", str(tmp_path))
    out, first = decoded
    again = decode_human_replays(played[0], out)
    assert (again.paths, again.new_frames, again.skipped) == (first.paths, 0, {})
    assert decode_human_replays(played[0], out, result="loss").paths == first.paths[1:]
    assert decode_human_replays(played[0], out, "Zerg").skipped == {"no Zerg player": 1}


def test_any_block_size_gives_the_same_batches(played, decoded, install, tmp_path, monkeypatch):
    def batches(paths):
        card, config = small_agent().card, ImitationConfig(sequence_length=8)
        return list(
            islice(
                endless_batches(Syllabus.of(paths, card.race), 3, card, config, np.random.default_rng(0)), 30
            )
        )

    usual = batches(decoded[1].paths)
    monkeypatch.setattr(dataset, "BLOCK_STEPS", 7)
    packed = decode_human_replays(played[0], tmp_path, install=install, workers=2).paths
    game = Demonstration.load(packed[0])
    assert game.scenes.blocks.nbytes < game.steps["unit_count"].sum() * dataset.UNIT.itemsize / 4
    for one, other in zip(usual, batches(packed), strict=True):
        assert len(one.lengths) == 3 and one.lengths.all()
        for name in ("frames", "planes", "cells", "entities"):
            assert np.array_equal(getattr(one.features, name), getattr(other.features, name)), name
    game.scenes.blocks[:8] = 0
    with pytest.raises(UsageError, match="damaged"):
        observations_of(game)


def test_an_engine_is_relaunched_when_it_dies_or_has_aged(install, monkeypatch):
    monkeypatch.setattr(replay_engines, "JOBS_PER_LAUNCH", 2)
    engines, pids, mishaps = ReplayEngines(install), [], ["kill"]

    def job(process):
        pids.append(process.pid)
        if mishaps:
            getattr(psutil.Process(process.pid), mishaps.pop())()
        process.controller.ping()

    try:
        for _ in range(3):
            engines.run(Version(), job)
        engines.stop()
        with pytest.raises(EngineFault):
            engines.run(Version(), job)
    finally:
        engines.close()
    assert [pids.index(pid) for pid in pids] == [0, 1, 1, 3, 3]
    assert not any(map(psutil.pid_exists, pids))


@pytest.mark.slow
def test_a_frozen_engine_costs_only_its_deadline(install):
    engines, pids = ReplayEngines(install, deadline_s=30), []

    def job(process):
        if not pids:
            psutil.Process(process.pid).suspend()
        pids.append(process.pid)
        process.controller.ping()

    try:
        engines.run(Version(), job)
    finally:
        engines.close()
    assert len(set(pids)) == 2


def test_real_replays_are_skipped_for_the_right_reasons(shared_data, install, tmp_path):
    folder = shared_data / "replays" / "awkward"
    report = decode_human_replays(folder, tmp_path, install=install)
    assert not report.paths and report.skipped == {NO_BUILD: 9, "not a 1v1": 4, "too short": 1}
    report = decode_human_replays(folder, tmp_path, "Protoss", min_mmr=3500, install=install)
    assert [one.replay.stem for one in report.passed_over if one.reason == NO_BUILD] == [
        "4.10.3-russian-client",
        "5.0.14-idle-player",
    ]


def test_a_real_install_is_launched_at_the_replays_own_version(shared_data, tmp_path):
    binary = tmp_path / "game" / "Versions" / "Base76114" / "SC2_x64"
    binary.parent.mkdir(parents=True)
    binary.write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/launches"\nsleep 0.3\n')
    binary.chmod(0o755)
    install = Install.find(tmp_path / "game")
    report = decode_human_replays(shared_data / "replays" / "awkward", tmp_path, install=install, workers=1)
    assert report.skipped["its build does not launch"] == 1 and report.skipped[NO_BUILD] == 8
    launches = (tmp_path / "launches").read_text().splitlines()
    assert len(launches) == 3 and "-dataVersion CDB276D311F707C29BA664B7754A7293" in launches[0]


def test_a_replay_that_names_no_data_version_gets_that_of_its_patch(shared_data, tmp_path):
    binary = tmp_path / "game" / "Versions" / "Base59587" / "SC2_x64"
    binary.parent.mkdir(parents=True)
    binary.write_text('#!/bin/sh\necho "$@"\n')
    binary.chmod(0o755)
    replay = shared_data / "replays" / "ladder" / "4.0.0-ZvZ-01.SC2Replay"
    (skip,) = decode_human_replays(
        replay, tmp_path, install=Install.find(tmp_path / "game"), deadline_s=4
    ).passed_over
    assert "-dataVersion 9B4FD995C61664831192B7DA46F8C1A1" in skip.detail


def decode_scripted(shared_data, tmp_path, **script):
    install = write_fake_install(tmp_path / "game", orders=[120, 210, 230], end_loop=205, winner=1, **script)
    replay = shared_data / "replays" / "awkward" / "4.10.0-api-agent-vs-ai.SC2Replay"
    return decode_human_replays(replay, tmp_path, result="win", install=install)


@pytest.mark.parametrize(
    ("ending", "loops"), [("step fails", [0, 120]), ("empty shell", [0, 120]), ("overshoot", [0, 120, 210])]
)
def test_a_replay_survives_an_irregular_ending_and_a_changed_tag(shared_data, tmp_path, ending, loops):
    (path,) = decode_scripted(shared_data, tmp_path, ending=ending).paths
    game = Demonstration.load(path)
    assert game.steps["loop"].tolist() == loops and not game.steps["strayed"].any()
    assert observations_of(game)["units"]["tag"][1, game.actions["target"][1]] == LIVE_TAG


@pytest.mark.parametrize(("fault", "cause"), [("no fog", "no fog of war"), ("untimed actions", "too old")])
def test_a_replay_that_would_give_wrong_labels_is_skipped(shared_data, tmp_path, fault, cause):
    (skip,) = decode_scripted(shared_data, tmp_path, fault=fault).passed_over
    assert cause in skip.detail


def test_a_served_replay_under_our_own_suffix_is_refused(played, tmp_path):
    path = shutil.copy(played[0] / "game.SC2Replay", tmp_path / "game.asreplay")
    (skip,) = decode_own_replays([path], tmp_path, tmp_path, workers=1).passed_over
    assert "suffix .SC2Replay" in skip.detail


def test_the_command_takes_both_kinds_and_fails_if_it_keeps_none(played, decoded, tmp_path, capsys):
    folder, out = shutil.copytree(played[0], tmp_path / "in"), shutil.copytree(decoded[0], tmp_path / "out")
    (folder / "torn.SC2Replay").write_bytes(b"MPQ\x1b")
    (folder / "torn.asreplay").write_bytes(b"nothing")
    decode(folder, out, as_json=True)
    report = json.loads(capsys.readouterr().out)
    assert (report["games"], report["files"], report["skipped"]) == (1, 2, {"damaged, or not a replay": 2})
    with pytest.raises(UsageError, match="No replay in"):
        decode(folder, out, race="terran")
    assert "Skipped 1: no Terran player" in capsys.readouterr().out
