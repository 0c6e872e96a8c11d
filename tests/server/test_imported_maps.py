"""Real terrain on a served install, and an install as the source of a map."""

import os
import shutil

import numpy as np
import pytest

from alphastar.game.engine import GameSetup
from alphastar.game.observation import OBSERVATION
from alphastar.sc2.ids import Ids
from alphastar.sc2.observations import Observer
from alphastar.server.install import write_install
from alphastar.sim.engine import Sim
from alphastar.sim.maps import find_terrain
from alphastar.sim.maps.library import FOLDER_VARIABLE, read_map, write_map
from tests.ladder_maps import ladder_map
from tests.program import answer
from tests.server.clients import OPTIONS, api, computer, send
from tests.server.stage import assert_same, assert_same_map


def create(controller, path):
    game = {"local_map": {"map_path": path}, "player_setup": [{"type": "Participant"}, computer()]}
    return send(controller, create_game={**game, "random_seed": 4}).create_game


def join(controller):
    controller.ping()
    controller.join_game(api.RequestJoinGame(race="Zerg", options=OPTIONS))


@pytest.mark.parametrize("name", ["CactusValleyLE", "ThunderbirdLE"])
def test_a_ladder_map_is_served_under_its_name_and_reads_as_on_the_engine(
    controller, ladder_install, shared_data, name
):
    assert f"Imported/{name}.SC2Map" in controller.available_maps().local_map_paths
    create(controller, f"Imported/{name}.SC2Map")
    join(controller)
    info, served, sim = controller.game_info(), np.zeros(1, OBSERVATION)[0], Sim(1)
    assert info.map_name.replace(" ", "").startswith(name)
    Observer(info, Ids(), served).read(controller.observe().observation)
    sim.start(0, GameSetup(4, ladder_map(shared_data, name), 100, ("Zerg", "Protoss")))
    sim.run()
    assert_same(served, sim.observations[0])
    assert_same_map(served["map"], sim.observations[0]["map"])


def test_a_map_that_changes_or_goes_is_refused(controller, shared_data, tmp_path):
    path, whole = tmp_path / "mine.json", find_terrain(ladder_map(shared_data, "KairosJunctionLE"))
    write_map(path, whole)
    controller.save_map("Mine.SC2Map", f'{{"name": "Mine", "map": "{path}"}}'.encode())
    create(controller, "Mine.SC2Map")
    join(controller)
    controller.step(50)
    replay = {"replay_data": controller.save_replay(), "observed_player_id": 1, "options": OPTIONS}
    write_map(path, whole.model_copy(update={"resources": whole.resources[1:]}))
    assert "not the one" in send(controller, restart_game={}).restart_game.error_details
    reply = send(controller, start_replay=replay).start_replay
    assert reply.error == reply.InvalidMapData and "not the one" in reply.error_details
    write_map(path, whole)
    assert send(controller, start_replay=replay).status == api.in_replay
    path.unlink()
    reply = create(controller, "Mine.SC2Map")
    assert reply.error == reply.InvalidMapData and "There is no map" in reply.error_details


def test_a_map_is_taken_from_an_install(ladder_install, shared_data, tmp_path):
    variables = {**os.environ, "SC2PATH": str(ladder_install), FOLDER_VARIABLE: str(tmp_path)}
    (row,) = answer("maps", "import", "--from-install", "acropolisle", env=variables)
    assert (row["name"], row["title"]) == ("AcropolisLE", "Acropolis LE")
    assert row["digest"] == read_map(ladder_install.parent / "library/AcropolisLE.json").digest


def test_a_refreshed_install_drops_a_map_that_is_no_longer_imported(ladder_install, tmp_path, monkeypatch):
    library = shutil.copytree(ladder_install.parent / "library", tmp_path / "library")
    monkeypatch.setenv(FOLDER_VARIABLE, str(library))
    assert "Triton" in write_install(tmp_path / "game")
    (library / "Triton.json").unlink()
    (own := tmp_path / "game/Maps/Imported/Own.SC2Map").write_text('{"name": "Own", "map": "72x64"}')
    assert "Triton" not in write_install(tmp_path / "game")
    assert own.exists() and not own.with_stem("Triton").exists()
