"""One running copy of the game, launched and driven by pysc2."""

import contextlib
import math
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from functools import cache
from types import SimpleNamespace
from typing import Any, Self

import psutil

from alphastar.errors import UsageError
from alphastar.sc2.ids import Message
from alphastar.sc2.install import Install
from alphastar.sc2.protocol import messages
from alphastar.sc2.warden import entrust, kill_tree

DEADLINE_S = 120.0
"""Room for the slowest calls, a launch and the loading of a map, on a busy machine."""

_configuring = threading.Lock()


class EngineFault(Exception):
    """The engine did not start, died, missed a deadline or broke the protocol."""


class Refusal(EngineFault):
    """The engine is well, and turned a request down."""


def interface_options() -> Message:
    """For play and for decoding alike. Nothing is cropped, so coordinates are the map's own."""
    return messages().InterfaceOptions(
        raw=True,
        score=True,
        raw_affects_selection=True,
        show_cloaked=True,
        show_burrowed_shadows=True,
        show_placeholders=True,
    )


@cache
def load_pysc2() -> SimpleNamespace:
    """The parts of pysc2 that work on a current Python. Raises UsageError if it is absent."""
    for stem in ("sc2api", "debug"):
        messages(stem)
    try:
        from absl import flags, logging
        from pysc2 import run_configs
        from pysc2.lib import remote_controller
    except ImportError as error:
        raise UsageError(f"The real game needs pysc2 ({error}). Run `pip install pysc2==4.0.0`.") from error
    flags.FLAGS.mark_as_parsed()
    logging.set_verbosity(logging.FATAL)  # Whatever it would log, it also raises.
    return SimpleNamespace(run_configs=run_configs, remote_controller=remote_controller)


def _run_config(install: Install) -> Any:
    """pysc2 reads the root from the environment, and leaks the game's old libraries into it."""
    with _configuring:
        before = {name: os.environ.get(name) for name in ("SC2PATH", "LD_LIBRARY_PATH")}
        os.environ["SC2PATH"] = str(install.root)
        try:
            return load_pysc2().run_configs.get()
        finally:
            for name, value in before.items():
                os.environ[name] = value or ""
                if value is None:
                    del os.environ[name]


@contextlib.contextmanager
def _as_faults(doing: str) -> Iterator[None]:
    """pysc2 and its websocket library raise a dozen types between them, with no common base."""
    refused = load_pysc2().remote_controller.RequestError
    try:
        yield
    except Exception as error:
        kind = Refusal if isinstance(error, refused) else EngineFault
        raise kind(f"{doing}: {str(error) or type(error).__name__}") from error


def _hang_up(remote: Any, process: psutil.Process) -> None:
    kill_tree(process)  # First, or the socket's closing handshake would wait on a frozen engine.
    remote.close()


class _Controller:
    """pysc2's RemoteController, whose methods here raise nothing but EngineFault."""

    def __init__(self, remote: Any) -> None:
        self._remote = remote

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._remote, name)
        return _as_faults(name)(member) if callable(member) else member


class GameProcess:
    """A launched engine. Each call on `controller` answers within `deadline_s` or raises EngineFault.

    After a fault other than a Refusal, close it: the real game aborts if a request follows a late one.
    """

    def __init__(
        self,
        install: Install,
        build: int | None = None,
        data_version: str | None = None,
        deadline_s: float = DEADLINE_S,
        on_spawn: Callable[["GameProcess"], None] | None = None,
    ) -> None:
        """`on_spawn` is called before the long wait for a connection, so that another thread may `kill`."""
        pysc2 = load_pysc2()
        cleanup = contextlib.ExitStack()
        self._close = weakref.finalize(self, cleanup.close)
        try:
            with _as_faults("launch"):
                launched = self._spawn(install, build or install.builds[-1], data_version, cleanup)
                if on_spawn:
                    on_spawn(self)
                remote = pysc2.remote_controller.RemoteController(
                    launched.host, launched.port, launched, math.ceil(deadline_s)
                )
        except BaseException:
            self.close()
            raise
        cleanup.callback(_hang_up, remote, self._process)
        self.controller: Any = _Controller(remote)

    def _spawn(
        self, install: Install, build: int, data_version: str | None, cleanup: contextlib.ExitStack
    ) -> Any:
        config = _run_config(install)
        # pysc2's own table of versions stops at 5.0.9, and a replay may name any.
        config.version = config.version._replace(build_version=build, data_version=data_version)
        config.tmp_dir = tempfile.mkdtemp(prefix="alphastar-sc2-")
        cleanup.callback(shutil.rmtree, config.tmp_dir, ignore_errors=True)
        entrust(config.tmp_dir)
        launched = config.start(want_rgb=False, connect=False)
        cleanup.callback(launched.close)
        if launched.pid is None:
            raise RuntimeError("the game exited at once")
        self._process = psutil.Process(launched.pid)
        cleanup.callback(kill_tree, self._process)
        entrust(config.tmp_dir, self.pid)
        return launched

    @property
    def pid(self) -> int:
        return self._process.pid

    def memory_bytes(self) -> int:
        """Resident, or 0 once it is dead."""
        try:
            return self._process.memory_info().rss
        except psutil.Error:
            return 0

    def kill(self) -> None:
        """From any thread. A call in flight fails at once."""
        kill_tree(self._process)

    def close(self) -> None:
        """Kill it, and free its port and its temporary folder."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
