import numpy as np
import pytest
import safetensors.numpy

from alphastar.errors import UsageError
from alphastar.model.agent import Agent
from tests.agents import small_agent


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
        (lambda agent, data: data.replace(b'"alphastar_agent":"1"', b'"alphastar_agent":"2"'), "newer"),
        (lambda agent, data: data.replace(b'\\"core_width\\":32', b'\\"core_width\\":33'), "do not fit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, spoil, message):
    agent, path = small_agent(), tmp_path / "a.agent"
    agent.save(path)
    path.write_bytes(spoil(agent, path.read_bytes()))
    with pytest.raises(UsageError, match=message):
        Agent.load(path).network()
