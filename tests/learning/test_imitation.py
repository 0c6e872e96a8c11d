"""From a game's replay to a dataset, and from a dataset to a network."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from alphastar.bots.styles import STYLES
from alphastar.bots.teacher import Teacher
from alphastar.errors import UsageError
from alphastar.game.commands import to_commands
from alphastar.game.engine import GameSetup
from alphastar.learning.config import ImitationConfig
from alphastar.learning.dataset import Demonstration
from alphastar.learning.imitation import Imitator
from alphastar.learning.optimiser import Checkpoint
from alphastar.learning.streams import WindowReader, Windows, endless_batches
from alphastar.learning.syllabus import Syllabus
from alphastar.model.features import Features, featurise
from alphastar.sim.engine import Sim
from alphastar.training.datasets.decoding import decode_replay, demonstration_of
from alphastar.training.games.arena import Arena, Entrant
from replays.format import write_replay
from tests.agents import small_agent

AGENT = small_agent(pointer="one_pass")


class Witness(Teacher):
    """A teacher that keeps what a network in its first seat would have been shown."""

    def __init__(self, seed):
        super().__init__(2, Sim.supported, np.random.default_rng(seed), stray_rate=0.05)
        self.features, self.commands, self.strayed = [], [], []

    def decide(self, observations, seats, sides):
        decisions = super().decide(observations, seats, sides)
        if sides[0] == 0:
            self.features.append(
                featurise(observations, seats, sides[:1], Sim.supported, AGENT.card.model, sides[:1] ^ 1)
            )
            self.commands.append(to_commands(observations, sides, decisions.actions)[0])
            self.strayed.append(decisions.strayed[0])
        return decisions


def record(seed):
    arena, witness = Arena(Sim(1)), Witness(seed)
    entrants = tuple(Entrant(name, witness, STYLES[name].statistic) for name in ("timing", "rush"))
    arena.start(0, GameSetup(seed, "small", 5000), entrants, record=True)
    while not (outcomes := arena.step()):
        pass
    return outcomes[0].replay, witness


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    for seed in range(24):
        write_replay(folder / f"{seed}.asreplay", record(seed)[0])
        decode_replay(folder / f"{seed}.asreplay", folder / f"{seed}.asdata")
    return sorted(folder.glob("*.asdata"))


def test_a_dataset_shows_the_network_exactly_what_the_player_saw(dataset):
    game, (_, witness) = Demonstration.load(dataset[0]), record(0)
    read = Windows.join(list(WindowReader(AGENT.card, 7).read(game, 0, game.goals[0])))
    seen = Features.join(witness.features)
    for name in ("frames", "planes", "cells", "entities"):
        assert np.array_equal(getattr(read.features, name), getattr(seen, name)), name
    assert read.actions["function"].tolist() == [command["function"] for command in witness.commands]
    assert read.actions["x"].tolist() == [command["x"] for command in witness.commands]
    assert (~read.is_label).tolist() == witness.strayed and any(witness.strayed)


def test_a_replay_under_other_rules_or_with_other_commands_is_refused():
    replay, _ = record(0)
    with pytest.raises(UsageError, match="other rules"):
        demonstration_of(replace(replay, rules_hash="0"), "a game")
    decisions = replay.decisions.copy()
    decisions["repeat"] = 3
    with pytest.raises(UsageError, match="does not play out"):
        demonstration_of(replace(replay, decisions=decisions), "a game")


def test_each_row_of_a_batch_goes_on_where_it_left_off(dataset):
    config = ImitationConfig(sequence_length=16)
    batches, previous, beginnings = (
        endless_batches(Syllabus.of(dataset, "Protoss"), 3, AGENT.card, config, np.random.default_rng(0)),
        None,
        0,
    )
    for _, batch in zip(range(40), batches, strict=False):
        ends = batch.lengths.cumsum()
        loops = batch.features.frames["loop"]
        assert ((loops[ends - batch.lengths] == 0) == batch.is_first).all()
        if previous is not None:
            assert (loops[ends - batch.lengths] == previous)[~batch.is_first].all()
        previous, beginnings = (
            loops[ends - 1] + batch.actions["delay"][ends - 1],
            beginnings + batch.is_first.sum(),
        )
    assert beginnings > 6


def test_every_side_shows_its_z_in_turn_and_those_that_hide_it_are_drawn_by_merit(dataset):
    games = [Demonstration.load(path) for path in dataset[:2]]
    wins = sum(game.scores[0] for game in games)  # The first side always has the same z.
    syllabus = Syllabus.of(dataset[:2], "Protoss")
    assert syllabus.merits.tolist() == [(wins + 1) / 4, (3 - wins) / 4] * 2

    config = ImitationConfig(merit_power=2, keep_build_order=1)
    lessons = replace(syllabus, merits=np.array([0.25, 0.75] * 2)).lessons(config, np.random.default_rng(0))
    shown, hidden = [], []
    for _, side, goal in islice(lessons, 400):
        (shown if goal["order"].any() else hidden).append(side)
    assert len(shown) / 400 == pytest.approx(0.6, abs=0.07) and np.mean(shown) == pytest.approx(0.5, abs=0.01)
    assert np.mean(hidden) == pytest.approx(0.9, abs=0.06)


def test_imitation_learns_every_head_on_a_held_back_game(dataset):
    config = ImitationConfig(frames=40_000, sequences=16, learning_rate=5e-3)
    imitator = Imitator(Checkpoint(AGENT, {}), dataset[1:], config, seed=0, cores=2)
    before = imitator.evaluate(dataset[:1])
    while imitator.frames < config.frames:
        imitator.update()
    after = imitator.evaluate(dataset[:1])
    imitator.close()
    assert len(after) == 7 and all(after[head].loss < 0.9 * before[head].loss for head in after)
    assert after["function"].accuracy > 0.7 and after["delay"].accuracy > 0.95
