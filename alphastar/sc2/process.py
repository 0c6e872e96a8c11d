"""One running copy of the game, launched and driven by pysc2."""

import contextlib
import math
import os
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self
from unittest import mock

import psutil

from alphastar.addresses import LOOPBACK
from alphastar.protocol import Message, messages
from alphastar.sc2.install import Install
from alphastar.sc2.warden import entrust, kill_tree

DEADLINE_S = 120.0
"""Room for the slowest calls, a launch and the loading of a map, on a busy machine."""

relaunching = threading.Lock()
"""On Linux, engines that start at the same moment can fail, so second tries take turns."""

_QUOTED_LINES, _QUOTED_BYTES = 3, 400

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
    """The parts of pysc2 that work on a current Python."""
    for stem in ("sc2api", "debug"):
        messages(stem)
    from absl import flags, logging
    from pysc2 import run_configs
    from pysc2.lib import remote_controller, sc_process

    flags.FLAGS.mark_as_parsed()
    logging.set_verbosity(logging.FATAL)  # Whatever it would log, it also raises.
    return SimpleNamespace(
        run_configs=run_configs, remote_controller=remote_controller, sc_process=sc_process
    )


def known_data_version(game_version: str) -> str:
    """Of a version such as 4.0.2.59877, or "". Replays name their own only from 4.1 on."""
    known = load_pysc2().run_configs.lib.VERSIONS.get(".".join(game_version.split(".")[:3]))
    return known.data_version if known else ""


def _bypass_proxy() -> None:
    """pysc2's websocket library would look for the game on the far side of any `http_proxy`."""
    hosts = os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))
    if not {"*", LOOPBACK} & set(hosts.split(",")):
        os.environ["no_proxy"] = f"{hosts},{LOOPBACK}".lstrip(",")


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


def _start(config: Any, log: Path, full_screen: bool) -> Any:
    """pysc2 would let the game write on our terminal, and into the output of `--json`."""
    with _configuring, log.open("ab") as file:
        popen = partial(subprocess.Popen, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
        with mock.patch.object(load_pysc2().sc_process, "subprocess", SimpleNamespace(Popen=popen)):
            return config.start(want_rgb=False, connect=False, full_screen=full_screen)


def _last_words(log: Path) -> str:
    with contextlib.suppress(OSError):
        text = log.read_bytes()[-_QUOTED_BYTES:].decode(errors="replace")
        if lines := [line.strip() for line in text.splitlines() if line.strip()]:
            return f" [its log ends: {' | '.join(lines[-_QUOTED_LINES:])}]"
    return ""


@contextlib.contextmanager
def _as_faults(doing: str, log: Path) -> Iterator[None]:
    """pysc2 and its websocket library raise a dozen types between them, with no common base."""
    try:
        yield
    except load_pysc2().remote_controller.RequestError as error:
        raise Refusal(f"{doing}: {error}") from error
    except Exception as error:
        raise EngineFault(f"{doing}: {str(error) or type(error).__name__}{_last_words(log)}") from error


def _hang_up(remote: Any, process: psutil.Process) -> None:
    kill_tree(process)  # First, or the socket's closing handshake would wait on a frozen engine.
    remote.close()


class _Controller:
    """pysc2's RemoteController, whose methods here raise nothing but EngineFault."""

    def __init__(self, remote: Any, log: Path) -> None:
        self._remote, self._log = remote, log

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._remote, name)
        return _as_faults(name, self._log)(member) if callable(member) else member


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
        full_screen: bool = False,
    ) -> None:
        """`on_spawn` is called before the long wait for a connection, so that another thread may `kill`."""
        pysc2 = load_pysc2()
        cleanup = contextlib.ExitStack()
        self._close = weakref.finalize(self, cleanup.close)
        folder = tempfile.mkdtemp(prefix="alphastar-sc2-")
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        entrust(folder)
        log = Path(folder, "game.log")
        _bypass_proxy()
        try:
            with _as_faults("launch", log):
                config = _run_config(install)
                # pysc2's own table of versions stops at 5.0.9, and a replay may name any.
                version = {"build_version": build or install.builds[-1], "data_version": data_version}
                config.version, config.tmp_dir = config.version._replace(**version), folder
                launched = _start(config, log, full_screen)
                self._adopt(launched, folder, cleanup)
                if on_spawn:
                    on_spawn(self)
                remote = pysc2.remote_controller.RemoteController(
                    launched.host, launched.port, launched, math.ceil(deadline_s)
                )
        except BaseException:
            self.close()
            raise
        cleanup.callback(_hang_up, remote, self._process)
        self.controller: Any = _Controller(remote, log)
        self.port: int = launched.port

    def _adopt(self, launched: Any, folder: str, cleanup: contextlib.ExitStack) -> None:
        cleanup.callback(launched.close)
        if (pid := launched.pid) is None:
            raise RuntimeError("the game exited at once")
        self._process = psutil.Process(pid)
        cleanup.callback(kill_tree, self._process)
        entrust(folder, pid)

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
