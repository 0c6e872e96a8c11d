"""A two-node Ray cluster on loopback, whose nodes cannot reach the run's folder."""

import contextlib
import os
import secrets
import socket
import sys
import tempfile
import time
from unittest import mock

import psutil
import pytest

from league.errors import LeagueError
from tests.program import start
from tests.training.tiny import ALONE, ask, measurements, members, results, training

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Ray runs several nodes only on Linux")

# Each process finds its own working folder here, so a worker that touched the run's files would miss them.
OUT = "/proc/self/cwd/run"


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    (tmp_path / "nodes").mkdir()
    monkeypatch.chdir(tmp_path / "nodes")
    with tempfile.TemporaryDirectory() as short_path, mock.patch.dict(os.environ):
        os.environ.update(
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # Loopback only.
            RAY_USAGE_STATS_ENABLED="0",
            RAY_AUTH_TOKEN=secrets.token_hex(32),
            RAY_TMPDIR=short_path,
        )
        from ray._private import ray_constants
        from ray.cluster_utils import Cluster

        assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before it could be kept to loopback"
        cluster = Cluster()
        try:
            # Ray's API server would probe cloud metadata addresses.
            with mock.patch("ray._private.node.Node.start_api_server"):
                cluster.add_node(
                    num_cpus=1, include_dashboard=False, no_monitor=True, include_log_monitor=False
                )
            yield cluster
        finally:
            cluster.shutdown()


def workers_of(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    found = []
    for child in raylet.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [child] if "".join(child.cmdline()).startswith("ray::Host") else []
    return found


def listening():
    addresses = set()
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            addresses |= {one.laddr.ip for one in process.net_connections() if one.status == "LISTEN"}
    return addresses


@pytest.mark.parametrize(
    ("span", "cores", "frames"), [(1, 1, 3500), pytest.param(2, 2, 6000, marks=pytest.mark.slow)]
)
def test_training_goes_on_when_a_worker_dies_and_when_a_node_dies(cluster, tmp_path, span, cores, frames):
    node, folder = cluster.add_node(num_cpus=cores), tmp_path / "run"
    changes = "workers.count=0", f"workers.span={span}", "evaluation.saved_replays=1"
    changes += (
        f"league.frames={frames}",
        "league.population.league_exploiter=0",
        "league.rules={snapshot_steps=2000, forced_snapshot_steps=2000}",
    )
    process = start(*training(OUT, *changes), "--ray", cluster.address, cwd=tmp_path)

    def train_on(games):
        """Until so many more training games are recorded."""
        first = None
        while True:
            assert process.poll() is None, process.communicate()
            with contextlib.suppress(LeagueError):
                count = sum(not game.evaluation for game in results(folder))
                if count >= (first := count if first is None else first) + games:
                    return count
            time.sleep(0.1)

    try:
        train_on(24)
        addresses, recorded = listening(), results(folder)
        victim = workers_of(node)[0]
        victim.kill()
        train_on(16)
        # Until its successor is up, the run is held still, so that it does not end first.
        psutil.Process(process.pid).suspend()
        while len([worker for worker in workers_of(node) if worker != victim]) < cores:
            time.sleep(0.1)
        psutil.Process(process.pid).resume()
        before_node_died = train_on(8)
        cluster.remove_node(node, allow_graceful=False)
        _, log = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == 0 and "Traceback" not in log, log
    assert log.count("A worker was lost") >= 2
    assert sum(not game.evaluation for game in results(folder)) > before_node_died + 24
    assert results(folder)[: len(recorded)] == recorded and members(folder)["main"].steps >= frames
    assert measurements(folder, "league")[-1].values["workers"] == 1
    assert ask("league", "nash", folder)["left_out"] == []
    assert len(list(folder.glob("replays/*/*"))) == 4 + 2 and not any((tmp_path / "nodes").iterdir())
    assert addresses and addresses <= {"127.0.0.1", "::ffff:127.0.0.1"}


def test_an_address_where_no_cluster_listens_is_refused_at_once(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        for given, message in ((address, "Cannot join a Ray cluster"), ("head", "HOST:PORT")):
            with pytest.raises(SystemExit, match=message):
                ask(*training(tmp_path / "run", ALONE), "--ray", given)
    assert not any(tmp_path.iterdir())
