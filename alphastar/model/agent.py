"""An agent as plain data, which can be saved or sent to a worker. Its file is safetensors."""

import threading
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch

from alphastar.errors import UsageError
from alphastar.model.card import AgentCard, read_header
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


def _checksum(weights: dict[str, np.ndarray]) -> str:
    checksum = 0
    for name in sorted(weights):
        checksum = zlib.crc32(weights[name].tobytes(), checksum)
    return f"{checksum:08x}"


@dataclass(frozen=True, eq=False)
class Agent:
    card: AgentCard
    weights: dict[str, np.ndarray]
    source: str = "The agent"
    """Its file, for messages."""

    @classmethod
    def untrained(cls, card: AgentCard, seed: int) -> "Agent":
        return cls(card, _weights_of(_new_network(card, seed)))

    @classmethod
    def load(cls, path: Path) -> "Agent":
        card, metadata = read_header(path)
        try:
            agent = cls(card, safetensors.numpy.load_file(path), str(path))
        except (AttributeError, KeyError, TypeError) as error:
            raise UsageError(f"{path} is damaged: it has weights of a type that NumPy lacks.") from error
        if _checksum(agent.weights) != metadata.get("crc32") or not agent.is_finite:
            raise UsageError(f"{path} is damaged: its weights fail their check. Restore it from a copy.")
        return agent

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(array).all() for array in self.weights.values())

    def save(self, path: Path) -> None:
        if not self.is_finite:
            raise UsageError(f"{path} was left as it is, since the new weights hold a NaN or an infinity.")
        metadata = self.card.to_metadata() | {"crc32": _checksum(self.weights)}
        with atomic_path(path) as temporary:
            temporary.write_bytes(safetensors.numpy.save(self.weights, metadata))

    def network(self) -> Network:
        """A new network with these weights, on the GPU if there is one."""
        network = _new_network(self.card, 0).to(best_device())
        self.copy_into(network)
        return network

    def copy_into(self, network: Network) -> None:
        try:
            network.load_state_dict({name: torch.tensor(array) for name, array in self.weights.items()})
        except RuntimeError as error:
            own, wanted = (
                {(name, tuple(array.shape)) for name, array in weights.items()}
                for weights in (self.weights, network.state_dict())
            )
            misfit, _ = min(own ^ wanted)
            raise UsageError(
                f"{self.source} has weights that do not fit this network, such as {misfit!r:.80}. "
                "Its header is damaged, or the network's code has changed since it was saved."
            ) from error

    def halved(self) -> "Agent":
        """With 16-bit weights, for a smaller file. The network still computes as it did."""
        return replace(self, weights={name: array.astype(np.float16) for name, array in self.weights.items()})

    def revised(self, **fields: Any) -> "Agent":
        """The same weights, with these fields of the card changed."""
        return replace(self, card=self.card.model_copy(update=fields))

    def trained(self, network: Network, frames: int) -> "Agent":
        return replace(self.revised(frames=frames), weights=_weights_of(network))
