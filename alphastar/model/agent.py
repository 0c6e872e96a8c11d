"""An agent as plain data, which can be saved or sent to a worker. Its file is safetensors."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch

from alphastar.errors import UsageError
from alphastar.model.card import AgentCard, read_card
from alphastar.model.network import Network
from league.files import atomic_path

_SEEDING = threading.Lock()  # Layers draw their first weights from torch's one global generator.


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _new_network(card: AgentCard, seed: int) -> Network:
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return Network(card.model)


def _weights_of(network: Network) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}


@dataclass(frozen=True, eq=False)
class Agent:
    card: AgentCard
    weights: dict[str, np.ndarray]

    @classmethod
    def untrained(cls, card: AgentCard, seed: int) -> "Agent":
        return cls(card, _weights_of(_new_network(card, seed)))

    @classmethod
    def load(cls, path: Path) -> "Agent":
        return cls(read_card(path), safetensors.numpy.load_file(path))

    def save(self, path: Path) -> None:
        with atomic_path(path) as temporary:
            temporary.write_bytes(safetensors.numpy.save(self.weights, self.card.to_metadata()))

    def network(self) -> Network:
        """A new network with these weights, on the GPU if there is one."""
        network = _new_network(self.card, 0).to(best_device())
        self.copy_into(network)
        return network

    def copy_into(self, network: Network) -> None:
        try:
            network.load_state_dict({name: torch.tensor(array) for name, array in self.weights.items()})
        except RuntimeError as error:
            raise UsageError(
                "The agent's weights do not fit the sizes in its header; the file is damaged."
            ) from error

    def revised(self, **fields: Any) -> "Agent":
        """The same weights, with these fields of the card changed."""
        return replace(self, card=self.card.model_copy(update=fields))

    def trained(self, network: Network, frames: int) -> "Agent":
        return replace(self.revised(frames=frames), weights=_weights_of(network))
