import itertools

import numpy as np
import pytest
import torch

from alphastar.game.action import HEADS, USES_HEAD
from alphastar.game.masks import CELL_NEEDS, TARGET_NEEDS, can_select
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import FUNCTIONS, UNITS
from alphastar.model.draws import Chooser, head_log_probs
from alphastar.model.features import Features
from alphastar.model.map_encoder import group_by_size
from tests.agents import midgame, midgame_features, small_agent
from tests.model import reference

SIDES = np.tile(np.arange(8), 12)


@pytest.fixture(params=["recurrent", "one_pass"])
def network(request):
    return small_agent(pointer=request.param).network().cpu().requires_grad_(False)


def run(network, features, given, lengths=None, **options):
    lengths = np.ones(len(features), int) if lengths is None else np.array(lengths)
    output = network(features, lengths, network.core.initial_state(len(lengths)), given, **options)
    return output, head_log_probs(output.draws, len(features))


def sample(network, features, seed=0, **options):
    return run(network, features, torch.Generator().manual_seed(seed), **options)


def test_scoring_a_sample_gives_the_probability_that_it_was_drawn_with(network):
    features = midgame_features(network.config, SIDES)
    output, drawn = sample(network, features, temperature=0.8)
    _, scored = run(network, features, output.actions, temperature=0.8)
    assert USES_HEAD[output.actions["function"]].any(0).all()
    torch.testing.assert_close(scored, drawn)


def with_gradients(network, log_probs):
    weights = [weight for name, weight in network.named_parameters() if not name.startswith("critic.")]
    gradients = torch.autograd.grad(log_probs.sum(), weights, materialize_grads=True)
    return log_probs.detach(), torch.cat([gradient.ravel() for gradient in gradients])


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("bf16", 0.03)])
def test_scores_and_gradients_are_those_of_the_plain_reference(network, monkeypatch, precision, tolerance):
    monkeypatch.setenv("ALPHASTAR_PRECISION", precision)
    monkeypatch.setattr("alphastar.model.precision._FEWEST_PRODUCTS", 0)
    features, lengths = midgame_features(network.config, SIDES), np.array([20, 1, 40, 35])
    features.frames["outstanding_functions"][::2, 1] = FUNCTIONS["Build_Pylon_pt"]
    actions = sample(network, features)[0].actions
    assert USES_HEAD[actions["function"]].any(0).all() and actions["count"].max() > 3
    network.requires_grad_(True)
    scores, gradient = with_gradients(network, run(network, features, actions, lengths)[1])
    plain_scores, plain_gradient = with_gradients(
        network, reference.score(network, features, lengths, actions)
    )
    torch.testing.assert_close(scores, plain_scores, atol=tolerance, rtol=tolerance)
    assert (gradient - plain_gradient).norm() < tolerance * plain_gradient.norm()
    assert ((scores - plain_scores).abs().max() > 2e-4) == (precision == "bf16")


def test_a_sequence_scores_the_same_whole_as_step_by_step(network):
    features = midgame_features(network.config, [0, 1, 2, 3, 4])
    state, generator, actions, stepwise = (
        network.core.initial_state(1),
        torch.Generator().manual_seed(0),
        [],
        [],
    )
    for step in range(5):
        output = network(features.span(step, step + 1), np.ones(1, int), state, generator)
        state = output.state
        actions.append(output.actions)
        stepwise.append(head_log_probs(output.draws, 1))
    # A shorter sequence beside it must not disturb it.
    both = Features.join([features, features.span(0, 2)])
    output, whole = run(network, both, np.concatenate(actions + actions[:2]), lengths=[5, 2])
    torch.testing.assert_close(whole, torch.cat(stepwise + stepwise[:2]), atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(output.state[:1], state, atol=1e-4, rtol=1e-4)
    _, forgetful = run(network, features, np.concatenate(actions))
    assert not torch.allclose(forgetful[1:], whole[1:5], atol=1e-3)


def test_a_larger_map_or_a_larger_army_in_the_batch_changes_nothing(network):
    alone = midgame_features(network.config, [0] * 40)
    output, expected = sample(network, alone)
    other = midgame_features(network.config, [6, 7])
    assert other.cells.shape[1:] > alone.cells.shape[1:]
    actions = np.concatenate([output.actions, sample(network, other)[0].actions])
    _, padded = run(network, Features.join([alone, other]), actions)
    torch.testing.assert_close(padded[:40], expected, atol=1e-4, rtol=1e-4)


def test_a_few_large_maps_among_many_small_ones_are_encoded_apart_to_the_same_effect(network):
    small, large = midgame_features(network.config, [0] * 100), midgame_features(network.config, [6, 7] * 3)
    (first, expected), (second, expected_large) = sample(network, small), sample(network, large)
    mixed = Features.join([small.span(0, 50), large, small.span(50, 100)])
    groups = [(frames.tolist(), *size) for frames, *size in group_by_size(mixed.cells, 4)]
    assert groups == [
        ([*range(50), *range(56, 106)], *small.cells.shape[1:]),
        ([*range(50, 56)], *large.cells.shape[1:]),
    ]
    _, scored = run(network, mixed, np.concatenate([first.actions[:50], second.actions, first.actions[50:]]))
    expected = torch.cat([expected[:50], expected_large, expected[50:]])
    torch.testing.assert_close(scored, expected, atol=1e-4, rtol=1e-4)


def test_a_unit_outside_the_playable_area_counts_at_its_edge(network):
    features = midgame_features(network.config, [6] * 40)
    features.cells[:, 16:] = features.cells[:, :, 16:] = 0
    output, _ = sample(network, features)
    scores = []
    for place in (15, 17):
        features.entities["row"] = features.entities["column"] = place
        scores.append(run(network, features, output.actions)[1])
    torch.testing.assert_close(*scores)


def test_arguments_that_a_function_does_not_take_count_for_nothing(network):
    features = midgame_features(network.config, SIDES)
    output, expected = sample(network, features)
    uses = dict(zip(HEADS, USES_HEAD[output.actions["function"]].T, strict=True))
    spoiled = output.actions.copy()
    for head, field, junk in [
        ("location", "x", 33),
        ("target", "target", 3),
        ("repeat", "repeat", 3),
        ("queued", "queued", 1),
    ]:
        spoiled[field][~uses[head]] = junk
    torch.testing.assert_close(run(network, features, spoiled)[1], expected)
    assert (expected[torch.from_numpy(~USES_HEAD[output.actions["function"]])] == 0).all()


def test_samples_keep_to_the_masks(network):
    features = midgame_features(network.config, np.tile(SIDES, 4))
    for frame, action in enumerate(sample(network, features)[0].actions):
        function, entities = action["function"], features.span(frame, frame + 1).entities
        assert features.frames["legal"][frame, function] and action["delay"] >= network.config.min_delay
        for entity in entities[action["selected"][: action["count"]]]:
            assert can_select(function, entity["type"], entity["fitness"])
        if TARGET_NEEDS[function]:
            assert entities[action["target"]]["fitness"] & TARGET_NEEDS[function]
        if CELL_NEEDS[function]:
            assert features.cells[frame, int(action["y"] // 4), int(action["x"] // 4)] & CELL_NEEDS[function]


def test_mining_workers_and_minerals_skip_the_transformer_but_can_be_chosen(network):
    features = midgame_features(network.config, [0] * 64)
    features.frames["legal"] = np.array(FUNCTIONS.names) == "Harvest_Gather_unit"
    actions, entities = sample(network, features)[0].actions, features.span(0, 1).entities
    workers, targets = entities[actions["selected"][:, 0]], entities[actions["target"]]
    minerals = targets[UNIT_RULES["kind"][targets["type"]] == Kind.MINERAL]
    assert (workers["type"] == UNITS["Probe"]).all() and workers["attended"].mean() < 0.5
    assert len(minerals) and not minerals["attended"].any()


def test_the_probabilities_of_all_selections_add_up_to_one(network):
    features = midgame_features(network.config, [0])
    movers = np.flatnonzero(features.entities["type"] == UNITS["Probe"])[:3]
    features.entities["fitness"][np.setdiff1d(np.arange(len(features.entities)), movers)] = 0
    if network.config.pointer == "recurrent":
        selections = [order for size in (1, 2, 3) for order in itertools.permutations(movers, size)]
    else:
        selections = [group for size in range(4) for group in itertools.combinations(movers, size)]
    actions = np.repeat(sample(network, features)[0].actions, len(selections))
    actions["function"] = FUNCTIONS["Stop_quick"]
    for action, selection in zip(actions, selections, strict=True):
        action["count"], action["selected"][: len(selection)] = len(selection), selection
    _, log_probs = run(network, Features.join([features] * len(selections)), actions)
    assert log_probs[:, HEADS.index("selected")].exp().sum() == pytest.approx(1, abs=1e-4)


def test_only_the_critic_sees_the_opponent(network):
    torch.nn.init.normal_(network.critic.values.weight)
    features = midgame_features(network.config, SIDES)
    output, before = sample(network, features)
    values = network.critic(output.core, features.frames)
    assert features.frames["opponent_state"][0].tolist() == features.frames["state"][1].tolist()
    features.frames["opponent_state"] = 0
    output, after = run(network, features, output.actions)
    torch.testing.assert_close(after, before)
    assert not torch.allclose(network.critic(output.core, features.frames), values)


def test_every_weight_is_trained_by_some_loss(network):
    network.requires_grad_(True)
    torch.nn.init.normal_(network.critic.values.weight)
    features = midgame_features(network.config, SIDES)
    features.frames["outstanding_functions"] = FUNCTIONS["Build_Pylon_pt"]
    output, log_probs = run(network, features, sample(network, features)[0].actions, lengths=[8] * 12)
    (log_probs.sum() + network.critic(output.core, features.frames).sum()).backward()
    assert [
        name for name, weight in network.named_parameters() if weight.grad is None or not weight.grad.any()
    ] == []


def test_a_side_with_nothing_in_view_can_only_wait(network):
    arena = midgame()
    counts = arena.engine.observations["unit_count"]
    kept, counts[0] = counts[0], 0
    try:
        features = midgame_features(network.config, [0])
    finally:
        counts[0] = kept
    output, log_probs = sample(network, features)
    assert FUNCTIONS.names[output.actions["function"][0]] == "no_op" and log_probs.isfinite().all()


def test_draws_follow_their_probabilities_and_never_an_illegal_option():
    rows = 40_000
    logits = torch.tensor([0.1, 0.9, 0.3, 0.6, 0.9]).log().expand(rows, -1)
    legal = np.broadcast_to([True, False, True, True, False], (rows, 5))
    choices = Chooser(torch.Generator().manual_seed(0)).choose(
        "function", np.arange(rows), logits, legal, np.zeros(rows, int)
    )
    counts = np.bincount(choices, minlength=5)
    assert counts / rows == pytest.approx([0.1, 0, 0.3, 0.6, 0], abs=0.01) and counts[1] == counts[4] == 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_cuda_scores_as_the_cpu_does(network):
    features = midgame_features(network.config, SIDES)
    output, expected = sample(network, features)
    torch.testing.assert_close(
        run(network.cuda(), features, output.actions)[1].cpu(), expected, atol=1e-2, rtol=1e-2
    )
    assert sample(network, features)[1].isfinite().all()
