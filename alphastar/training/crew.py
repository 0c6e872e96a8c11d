"""Workers that hold plain objects and run plain functions, as threads or as Ray actors."""

import logging
import os
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar
from unittest import mock

import torch

from alphastar.runtime import keep_freed_memory, release_freed_memory, usable_cores
from alphastar.training.cancellation import obey
from alphastar.training.config import WorkersConfig

Job = TypeVar("Job")
Product = TypeVar("Product")

_OBJECT_STORE_BYTES_PER_WORKER = 128 << 20


class Host:
    """What lives on one worker."""

    def __init__(self) -> None:
        keep_freed_memory()
        torch.set_num_threads(1)
        self._objects: dict[str, Any] = {}

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)

    def place(self, name: str, factory: Callable[..., Any], *arguments: Any) -> None:
        self._objects[name] = factory(*arguments)

    def call(self, name: str, method: str, *arguments: Any) -> Any:
        return getattr(self._objects[name], method)(*arguments)

    def clear(self) -> None:
        for held in self._objects.values():
            if hasattr(held, "close"):
                held.close()
        self._objects.clear()
        release_freed_memory()

    def call_pickled(self, request: bytes) -> bytes:
        """Ray would hand over views of its object store, where one kept unroll pins all that came with it."""
        method, *arguments = pickle.loads(request)
        return pickle.dumps(getattr(self, method)(*arguments), pickle.HIGHEST_PROTOCOL)


Worker = Callable[..., Future]
"""Takes the name of a Host method and its arguments. Each worker does its calls one at a time, in order."""


class Crew:
    def __init__(self, workers: list[Worker]) -> None:
        self.workers = workers

    def clear(self) -> None:
        """Close and forget every object that the workers hold."""
        for future in [worker("clear") for worker in self.workers]:
            future.result()

    def map(self, function: Callable[[Job], Product], jobs: Iterable[Job]) -> Iterator[Product]:
        """The products, in the order in which they are finished."""
        remaining, idle = iter(jobs), list(self.workers)
        busy: dict[Future, Worker] = {}
        while True:
            while idle and (job := next(remaining, None)) is not None:
                worker = idle.pop()
                busy[worker("run", function, job)] = worker
            if not busy:
                return
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                idle.append(busy.pop(future))
                yield future.result()


def _thread_worker(cleanup: ExitStack) -> Worker:
    stop = threading.Event()
    thread = ThreadPoolExecutor(1, initializer=obey, initargs=(stop,))
    host = thread.submit(Host).result()
    cleanup.callback(host.clear)
    cleanup.callback(thread.shutdown, cancel_futures=True)
    cleanup.callback(stop.set)
    return lambda method, *arguments: thread.submit(getattr(host, method), *arguments)


def _ray_workers(count: int, cleanup: ExitStack) -> list[Worker]:
    # Ray reads these as it is imported. Without the first, it listens on every interface.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES"] = "1"  # All workers share the GPU.
    import ray

    # Even with no dashboard and no usage stats, Ray's API server probes cloud metadata addresses.
    with mock.patch("ray._private.node.Node.start_api_server"):
        ray.init(
            address="local",
            num_cpus=count,
            include_dashboard=False,
            object_store_memory=max(count, 2) * _OBJECT_STORE_BYTES_PER_WORKER,
            logging_level=logging.ERROR,
            log_to_driver=False,
        )
    cleanup.callback(ray.shutdown)

    def worker(actor: Any) -> Worker:
        waiter = cleanup.enter_context(ThreadPoolExecutor(1))

        def submit(*request: Any) -> Future:
            answer = actor.call_pickled.remote(pickle.dumps(request, pickle.HIGHEST_PROTOCOL))
            return waiter.submit(lambda: pickle.loads(ray.get(answer)))

        cleanup.callback(ray.kill, actor)  # First, so that the waiter is not left waiting.
        return submit

    return [worker(ray.remote(num_cpus=1)(Host).remote()) for _ in range(count)]


@contextmanager
def hire(config: WorkersConfig) -> Iterator[Crew]:
    count = config.count or usable_cores()
    with ExitStack() as cleanup:
        yield Crew(
            _ray_workers(count, cleanup) if config.ray else [_thread_worker(cleanup) for _ in range(count)]
        )
