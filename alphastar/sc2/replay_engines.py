"""Engines for a long queue of replays: each of the right build, and relaunched when it fails or has aged."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TypeVar

from alphastar.sc2.install import Install
from alphastar.sc2.process import DEADLINE_S, EngineFault, GameProcess, Refusal, relaunching

Value = TypeVar("Value")

JOBS_PER_LAUNCH = 25
"""The real game leaks memory with each replay."""

_ATTEMPTS = 3


class LaunchFault(EngineFault):
    """The build does not start, as when the install lacks the data version."""


@dataclass(frozen=True, order=True)
class Version:
    """0 and "" stand for the install's own."""

    build: int = 0
    data_version: str = ""


class _Held(threading.local):
    """A thread's engine."""

    process: GameProcess | None = None
    version = Version()
    jobs = 0


class ReplayEngines:
    """One engine for each thread that calls `run`. Give it jobs sorted by version."""

    def __init__(self, install: Install, deadline_s: float = DEADLINE_S) -> None:
        self._install, self._deadline_s = install, deadline_s
        self._held = _Held()
        self._processes: dict[int, GameProcess] = {}
        self._launch_faults: dict[Version, str] = {}
        self._is_stopped = False

    def run(self, version: Version, job: Callable[[GameProcess], Value]) -> Value:
        """Try the job on a fresh engine after each fault. Raises the last fault, or a Refusal at once."""
        for _ in range(_ATTEMPTS - 1):
            try:
                return self._attempt(version, job)
            except (Refusal, LaunchFault):
                raise
            except EngineFault:
                continue
        return self._attempt(version, job)

    def stop(self) -> None:
        """From any thread: make the jobs in hand, and any later ones, fail at once."""
        self._is_stopped = True
        for process in list(self._processes.values()):
            process.kill()

    def close(self) -> None:
        """Once no job is running."""
        for process in self._processes.values():
            process.close()

    def _attempt(self, version: Version, job: Callable[[GameProcess], Value]) -> Value:
        held = self._held
        if held.version != version or held.jobs >= JOBS_PER_LAUNCH:
            self._retire()
        if held.process is None:
            held.process, held.version, held.jobs = self._launch(version), version, 0
        held.jobs += 1
        try:
            return job(held.process)
        except EngineFault as fault:
            if not isinstance(fault, Refusal):
                self._retire()
            raise

    def _retire(self) -> None:
        if self._held.process is not None:
            self._held.process.close()
            self._held.process = None

    def _launch(self, version: Version) -> GameProcess:
        fault = self._launch_faults.get(version, "")
        build, data_version = version.build, version.data_version or None
        for attempt in range(0 if fault else _ATTEMPTS):
            if self._is_stopped:
                break
            try:
                with relaunching if attempt else nullcontext():
                    return GameProcess(self._install, build, data_version, self._deadline_s, self._note)
            except EngineFault as error:
                fault = str(error)
        self._launch_faults[version] = fault
        raise LaunchFault(fault)

    def _note(self, process: GameProcess) -> None:
        self._processes[threading.get_ident()] = process
        if self._is_stopped:
            process.kill()
