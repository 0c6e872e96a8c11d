"""Workers as Ray actors, on a private Ray of this machine or on a cluster."""

import logging
import os
import pickle
import secrets
import socket
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any
from unittest import mock

from alphastar.errors import UsageError
from alphastar.game.vocabulary import VOCABULARY_HASH
from alphastar.runtime import usable_cores
from alphastar.sim.engine import Sim
from alphastar.training.run.config import WorkersConfig
from alphastar.training.workers.worker import Host, Worker, WorkerLost

_OBJECT_STORE_BYTES_PER_WORKER = 256 << 20
_CONNECT_TIMEOUT_S = 5
_MOST_LOSSES_IN_A_ROW = 4


def _check_in(rules: tuple[str, str]) -> str:
    """Runs on the worker. Games under other rules would be recorded as played under the run's."""
    import ray

    address = ray.util.get_node_ip_address()
    if rules != (Sim.rules_hash, VOCABULARY_HASH):
        raise UsageError(
            f"The node {address} has another version of alphastar. Install this one on every node."
        )
    return address


def _first_sentence(error: Exception) -> str:
    """With the last line too if it holds a traceback, as when a node cannot import alphastar."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    cause = f" {lines[-1]}" if any("Traceback" in line for line in lines) else ""
    return f"{lines[0].partition(': ')[0].rstrip('.')}.{cause}"


class _RayWorker(Worker):
    def __init__(self, cores: int, gpus: float, hides_gpus: bool) -> None:
        import ray

        self._class: Any = ray.remote(num_cpus=cores, num_gpus=gpus)(Host)
        self.gpus, self._hides_gpus, self._losses = gpus, hides_gpus, 0
        self._start()

    def __call__(self, method: str, *arguments: Any) -> Future:
        answer = self._actor.call_pickled.remote(pickle.dumps((method, *arguments), pickle.HIGHEST_PROTOCOL))
        is_work = method in ("run", "call") and arguments[0] is not _check_in
        return self._waiter.submit(self._receive, answer, is_work)

    def replace(self, reason: str) -> None:
        self._losses += 1
        if self._losses == _MOST_LOSSES_IN_A_ROW:
            raise UsageError(
                f"A worker died {self._losses} times in a row, with no work done: {reason} Check that every "
                "node has alphastar installed and memory to spare, and run the command again."
            )
        self.stop()
        self._start()

    def stop(self) -> None:
        import ray

        ray.kill(self._actor)  # First, so that the waiter is not left waiting.
        self._waiter.shutdown(cancel_futures=True)

    def _start(self) -> None:
        self._actor, self._waiter = self._class.remote(self._hides_gpus), ThreadPoolExecutor(1)
        self.address = self("run", _check_in, (Sim.rules_hash, VOCABULARY_HASH))

    def _receive(self, answer: Any, is_work: bool) -> Any:
        import ray

        try:
            content = ray.get(answer)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from error
        except ray.exceptions.RayError as error:
            raise WorkerLost(self, _first_sentence(error)) from error
        if is_work:
            self._losses = 0
        return pickle.loads(content)


def _start_private_ray(cores: int, workers: int) -> None:
    # Ray reads these as it is imported. Without the first, it listens on every interface.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["NCCL_SOCKET_IFNAME"] = "lo"
    # A token for this run alone. Given none, Ray would write one into the home folder.
    os.environ["RAY_AUTH_MODE"], os.environ["RAY_AUTH_TOKEN"] = "token", secrets.token_hex(32)
    import ray

    if ray._private.ray_constants.ENABLE_RAY_CLUSTER or ray.is_initialized():
        raise UsageError(
            "This program imported Ray before training did, so a private Ray would not be kept to loopback. "
            "Import it later, set workers.ray=false, or give workers.address a cluster."
        )
    # Even with no dashboard and no usage stats, Ray's API server probes cloud metadata addresses.
    with mock.patch("ray._private.node.Node.start_api_server"):
        ray.init(
            address="local",
            num_cpus=cores,
            include_dashboard=False,
            object_store_memory=workers * _OBJECT_STORE_BYTES_PER_WORKER,
            logging_level=logging.ERROR,
            log_to_driver=False,
        )


def _join_cluster(address: str) -> None:
    host, _, port = address.rpartition(":")
    if address != "auto" and not (host and "/" not in host and port.isdecimal() and int(port) < 1 << 16):
        raise UsageError(f"--ray takes the head node's HOST:PORT, or auto, and not {address!r}.")
    try:
        if address != "auto":  # Ray would go on trying for minutes.
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_TIMEOUT_S).close()
        import ray

        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError) as error:
        raise UsageError(
            f"Cannot join a Ray cluster at {address}: {str(error).rstrip('.')}. Run this command on one of "
            "its nodes, with the cluster's token."
        ) from error


def start_workers(config: WorkersConfig, cleanup: ExitStack) -> list[Worker]:
    """Those set aside for learners come first."""
    learning_cores = config.learners * config.learner_cores
    if config.address:
        _join_cluster(config.address)
    else:
        players = config.players_on(usable_cores())
        _start_private_ray(learning_cores + players, config.learners + players)
    import ray

    cleanup.callback(ray.shutdown)
    resources = ray.cluster_resources()
    players = config.players_on(int(resources.get("CPU", 0)))
    wanted = {
        "CPU": learning_cores + players,
        "GPU": config.learners * config.learner_gpus + players * config.gpus,
    }
    for kind, amount in wanted.items():
        if amount > resources.get(kind, 0) + 1e-6:
            raise UsageError(
                f"The settings under [workers] ask for {amount:g} {kind}s, and there are "
                f"{resources.get(kind, 0):g}. Lower them, or add nodes."
            )
    shapes = [(config.learner_cores, config.learner_gpus)] * config.learners + [(1, config.gpus)] * players
    workers = [_RayWorker(cores, gpus, bool(wanted["GPU"]) and not gpus) for cores, gpus in shapes]
    for worker in workers:
        cleanup.callback(worker.stop)
    return list(workers)
