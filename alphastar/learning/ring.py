"""Averaging gradients among the parts of one learner, through torch.distributed.

A process may hold parts of several learners, so each has a group of its own and none uses torch's default.
"""

import socket
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed

# A part may have to wait while another's worker finishes some games.
_TIMEOUT = timedelta(minutes=30)


class RingBroken(Exception):
    """Another part has died."""


class Rendezvous:
    """Where the parts find each other. It listens on `host` alone, and torch would on every interface."""

    def __init__(self, host: str) -> None:
        listener = socket.create_server((host, 0))
        self._port = listener.getsockname()[1]
        self._store = distributed.TCPStore(
            host, self._port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
        )

    def address(self) -> tuple[str, int]:
        return self._store.host, self._port


@dataclass(frozen=True)
class Part:
    rank: int
    count: int
    host: str
    """This part's own address."""
    rendezvous: tuple[str, int]
    has_own_gpu: bool = False


class Ring:
    def __init__(self, part: Part) -> None:
        """Returns once all the parts have joined."""
        self._group: Any
        try:
            store = distributed.TCPStore(*part.rendezvous, timeout=_TIMEOUT)
            if part.has_own_gpu:
                self._group = distributed.ProcessGroupNCCL(store, part.rank, part.count)  # type: ignore[call-arg]
            else:
                gloo: Any = distributed.ProcessGroupGloo
                options = gloo._Options()
                options._devices, options._timeout = [gloo.create_device(hostname=part.host)], _TIMEOUT
                self._group = gloo(store, part.rank, part.count, options)
        except RuntimeError as error:
            raise RingBroken(str(error)) from None

    def average(self, gradients: Sequence[Tensor], frames: int) -> tuple[list[Tensor], int]:
        """The mean of all the parts' gradients, each weighed by its frames; and the frames in all."""
        flat = torch.cat([*(gradient.flatten() for gradient in gradients), gradients[0].new_ones(1)]) * frames
        try:
            self._group.allreduce([flat]).wait()
        except RuntimeError as error:
            raise RingBroken(str(error)) from None
        pieces = (flat[:-1] / flat[-1]).split([gradient.numel() for gradient in gradients])
        return [piece.view(like.shape) for piece, like in zip(pieces, gradients, strict=True)], int(flat[-1])
