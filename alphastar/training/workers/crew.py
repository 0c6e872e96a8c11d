"""Workers that hold plain objects and run plain functions, as threads or as Ray actors."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from alphastar.addresses import LOOPBACK
from alphastar.runtime import usable_cores
from alphastar.training.run.config import WorkersConfig
from alphastar.training.workers.cancellation import obey
from alphastar.training.workers.worker import Host, Worker, WorkerLost

Job = TypeVar("Job")
Product = TypeVar("Product")

_PATIENCE_S = 30


class Crew:
    """The first `set_aside` workers are for learners, and play none of the league's games."""

    def __init__(self, workers: list[Worker], set_aside: int, say: Callable[[str], None]) -> None:
        self.workers, self._set_aside, self._say = workers, set_aside, say

    def available(self) -> list[Worker]:
        """Those that are up. The successor of a lost one may wait long for room on the cluster."""
        return [worker for worker in self.workers if self._is_up(worker)]

    def for_learning(self) -> list[Worker]:
        """Any worker will do while none of those set aside is up."""
        available = self.available()
        return [worker for worker in self.workers[: self._set_aside] if worker in available] or available

    def for_playing(self) -> list[Worker]:
        return [
            worker for worker in self.workers[self._set_aside :] if self._is_up(worker)
        ] or self.available()

    def replace(self, worker: Worker, reason: str) -> None:
        worker.replace(reason)
        self._say(f"A worker was lost, and another will take its place when there is room: {reason}")

    def wait(self, futures: Collection[Future], known: Collection[Worker]) -> None:
        """Until one of the calls is answered, or a worker comes up that is not among those `known` to be."""
        if not futures:
            self._say("Waiting for a worker to come up.")
        arrivals = [worker.address for worker in set(self.workers).difference(known)]
        wait([*futures, *arrivals], return_when=FIRST_COMPLETED)

    def muster(self) -> None:
        """Give the workers time to come up."""
        wait([worker.address for worker in self.workers], _PATIENCE_S)

    def clear(self) -> None:
        """Close and forget every object that the workers hold."""
        for future in [worker("clear") for worker in self.available()]:
            try:
                future.result()
            except WorkerLost as loss:
                self.replace(loss.worker, loss.reason)

    def map(self, function: Callable[[Job], Product], jobs: Iterable[Job]) -> Iterator[Product]:
        """The products, in the order in which they are finished. A lost worker's job is done again."""
        remaining, waiting = iter(jobs), deque[Job]()
        busy: dict[Worker, tuple[Future, Job]] = {}

        def has_job() -> bool:
            if not waiting and (job := next(remaining, None)) is not None:
                waiting.append(job)
            return bool(waiting)

        while busy or has_job():
            if not busy and not self.available():
                self.muster()
            available = self.available()
            for worker in available:
                if worker not in busy and has_job():
                    busy[worker] = worker("run", function, waiting[0]), waiting.popleft()
            self.wait([future for future, _ in busy.values()], available)
            for worker in [worker for worker, (future, _) in busy.items() if future.done()]:
                future, job = busy.pop(worker)
                try:
                    yield future.result()
                except WorkerLost as loss:
                    self.replace(worker, loss.reason)
                    waiting.append(job)

    def _is_up(self, worker: Worker) -> bool:
        try:
            return worker.address.done() and bool(worker.address.result())
        except WorkerLost as loss:
            self.replace(worker, loss.reason)
            return False


class _ThreadWorker(Worker):
    def __init__(self, cleanup: ExitStack) -> None:
        stop = threading.Event()
        self._thread = ThreadPoolExecutor(1, initializer=obey, initargs=(stop,))
        self._host = self._thread.submit(Host).result()
        self.address = Future()
        self.address.set_result(LOOPBACK)
        cleanup.callback(self._host.clear)
        cleanup.callback(self._thread.shutdown, cancel_futures=True)
        cleanup.callback(stop.set)

    def __call__(self, method: str, *arguments: Any) -> Future:
        return self._thread.submit(getattr(self._host, method), *arguments)

    def replace(self, reason: str) -> None:
        raise RuntimeError(reason)  # A thread does not die alone, so this is a fault of ours.


@contextmanager
def hire(config: WorkersConfig, say: Callable[[str], None] = lambda message: None) -> Iterator[Crew]:
    with ExitStack() as cleanup:
        if config.ray or config.address:
            from alphastar.training.workers.ray_workers import start_workers

            workers = start_workers(config, cleanup)
        else:
            count = config.learners + config.players_on(usable_cores())
            workers = [_ThreadWorker(cleanup) for _ in range(count)]
        yield Crew(workers, config.learners, say)
