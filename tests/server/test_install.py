import json
import subprocess
import sys

import portpicker
import psutil
import pytest
import typer
from typer.testing import CliRunner

from alphastar.cli.serve import serve
from alphastar.errors import UsageError
from alphastar.sc2.install import Install
from alphastar.server.install import BINARY, write_install
from alphastar.sim.roster import RULES_HASH


def test_serve_writes_an_install_and_refreshes_it(tmp_path, monkeypatch):
    monkeypatch.setenv("ALPHASTAR_MAPS", str(tmp_path / "none"))
    app, folder = typer.Typer(), tmp_path / "a new" / "folder"
    app.command()(serve)
    for _ in range(2):
        printed = json.loads(CliRunner().invoke(app, ["--install", str(folder), "--json"]).stdout)
        assert printed == {
            "path": str(folder),
            "maps": ["SimSmall", "SimMedium", "SimLarge", "SimLadder"],
            "rules_hash": f"served-{RULES_HASH}",
        }


@pytest.mark.parametrize("occupant", [BINARY, "notes.txt"])
def test_a_real_install_or_a_foreign_folder_is_left_alone(tmp_path, occupant):
    (tmp_path / occupant).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / occupant).write_bytes(b"\x7fELF")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(UsageError, match="new or empty folder"):
        write_install(tmp_path)
    assert sorted(tmp_path.rglob("*")) == before and not Install(tmp_path).is_served


def test_it_listens_on_loopback_whatever_it_is_told(served_install):
    from pysc2.lib.remote_controller import RemoteController

    port = portpicker.pick_unused_port()
    flags = ["-listen", "0.0.0.0", "-port", str(port), "-displayMode", "0", "-verbose"]
    with subprocess.Popen([served_install / BINARY, *flags]) as process:
        try:
            assert RemoteController("127.0.0.1", port, timeout_seconds=60).available_maps().local_map_paths
            sockets = psutil.Process(process.pid).net_connections()
            assert [one.laddr for one in sockets if one.status == "LISTEN"] == [("127.0.0.1", port)]
        finally:
            process.terminate()


def test_the_server_imports_neither_torch_nor_ray():
    script = "import sys, alphastar.server.__main__; sys.exit('torch' in sys.modules or 'ray' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
