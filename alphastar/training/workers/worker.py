"""The two ends of one worker: the handle that a run holds, and what lives on the worker itself."""

import os
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import torch

from alphastar.runtime import HeapTrimmer, keep_freed_memory, release_freed_memory


class Worker(ABC):
    address: Future[str]
    """That of its machine, once it is up."""
    gpus: float = 0

    @abstractmethod
    def __call__(self, method: str, *arguments: Any) -> Future:
        """Call a method of its Host. A worker does its calls one at a time, in order."""

    @abstractmethod
    def replace(self, reason: str) -> None:
        """Give up its process with all that it holds, and ask for a new one."""


class WorkerLost(Exception):
    """The worker's process or machine has died."""

    def __init__(self, worker: Worker, reason: str) -> None:
        super().__init__(reason)
        self.worker, self.reason = worker, reason


class Host:
    def __init__(self, hides_gpus: bool = False) -> None:
        if hides_gpus:
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
        keep_freed_memory()
        torch.set_num_threads(1)
        self._objects: dict[str, Any] = {}
        self._trimmer = HeapTrimmer()

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)

    def place(self, name: str, factory: Callable[..., Any], *arguments: Any) -> None:
        self.remove(name)
        self._objects[name] = factory(*arguments)

    def call(self, name: str, method: str, *arguments: Any) -> Any:
        self._trimmer.trim_if_due()
        return getattr(self._objects[name], method)(*arguments)

    def remove(self, name: str) -> None:
        if hasattr(held := self._objects.pop(name, None), "close"):
            held.close()

    def clear(self) -> None:
        for name in list(self._objects):
            self.remove(name)
        release_freed_memory()

    def call_pickled(self, request: bytes) -> bytes:
        """Ray would hand over views of its object store, where one kept unroll pins all that came with it."""
        method, *arguments = pickle.loads(request)
        return pickle.dumps(getattr(self, method)(*arguments), pickle.HIGHEST_PROTOCOL)
