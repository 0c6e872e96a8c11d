import numpy as np
import pytest
import safetensors.numpy
import torch

from alphastar.errors import UsageError
from alphastar.game.statistic import Statistic
from alphastar.learning.optimiser import Checkpoint
from alphastar.model.agent import Agent
from alphastar.model.card import VERSION, read_card
from tests.agents import small_agent
from tests.damage import mutations, rounds, survivors


def test_an_agent_comes_back_from_its_file_unchanged(tmp_path):
    agent = small_agent(pointer="one_pass").revised(frames=7)
    agent.save(tmp_path / "a.agent")
    loaded = Agent.load(tmp_path / "a.agent")
    assert loaded.card == agent.card
    for name, tensor in loaded.network().state_dict().items():
        np.testing.assert_array_equal(tensor.cpu(), agent.weights[name])


def test_a_seed_decides_the_first_weights():
    first, again, other = (small_agent(seed).weights["join.0.weight"] for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda agent, data: data[: len(data) // 2], "damaged"),
        (lambda agent, data: b"", "not an agent file"),
        (lambda agent, data: safetensors.numpy.save(agent.weights), "not those of an alphastar agent"),
        (
            lambda agent, data: data.replace(b'"alphastar_agent":"%d"' % VERSION, b'"alphastar_agent":"9"'),
            "newer",
        ),
        (lambda agent, data: data.replace(b'\\"core_width\\":32', b'\\"core_width\\":33'), "do not fit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, spoil, message):
    agent, path = small_agent(), tmp_path / "a.agent"
    agent.save(path)
    path.write_bytes(spoil(agent, path.read_bytes()))
    with pytest.raises(UsageError, match=f"a.agent .*{message}"):
        Agent.load(path).network()


def test_an_agent_from_before_a_change_to_a_head_names_the_layer():
    agent = small_agent()
    network = agent.network()
    network.delay.logits[2] = torch.nn.Linear(3, 128)
    with pytest.raises(UsageError, match=r"such as 'delay\.logits\.2\.weight'.* code has changed"):
        agent.copy_into(network)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"race": "Orc"}, "no race 'Orc'"),
        ({"goals": (Statistic(("Grunt",)),)}, "no 'Grunt'"),
        ({"goals": (Statistic(("Zealot",) * 21),)}, "over 20 items"),
        ({"time_limit_loops": 2**31}, "time limit"),
        ({"functions": ()}, "lack no_op"),
        ({"model": {"core_width": 2048}}, "far larger than the file"),
        ({"model": {"core_layers": 10**9}}, "64 at most"),
    ],
)
def test_a_header_that_no_agent_has_is_refused_before_anything_is_built(tmp_path, fields, message):
    agent = small_agent()
    model = agent.card.model.model_copy(update=fields.get("model"))
    agent.revised(**fields | {"model": model}).save(tmp_path / "a.agent")
    with pytest.raises(UsageError, match=f"a.agent has a damaged header: .*{message}"):
        read_card(tmp_path / "a.agent")


@pytest.mark.parametrize(
    "sizes",
    [
        {"core_width": 256},
        {"unit_layers": 8, "unit_feed_forward": 4096},
        {"head_width": 256, "function_blocks": 8},
        {"critic_width": 256, "critic_blocks": 8},
        {"map_channels": (8, 128), "map_blocks": 2, "location_blocks": 2},
    ],
)
def test_the_bound_on_a_networks_weights_is_under_the_truth_and_near_it(sizes):
    agent = small_agent(**sizes)
    weights = sum(array.size for array in agent.weights.values())
    assert weights / 10 < agent.card.model.least_weights <= weights


def test_nobody_is_told_to_delete_a_newer_checkpoint(tmp_path):
    safetensors.numpy.save_file({}, tmp_path / "main.safetensors", {"alphastar_agent": "99"})
    with pytest.raises(UsageError, match="from a newer alphastar"):
        Checkpoint.load(tmp_path / "main.safetensors")


@rounds(100)
def test_a_damaged_header_is_refused_by_name_or_gives_a_network(tmp_path, count):
    small_agent().save(path := tmp_path / "a.agent")
    whole = path.read_bytes()
    contents = mutations(whole, count, within=8 + int.from_bytes(whole[:8], "little"), keep_length=True)
    survivors(path, contents, lambda path: Agent.load(path).network(), UsageError)
