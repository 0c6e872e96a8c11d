from types import SimpleNamespace

import pytest

from alphastar.errors import UsageError
from alphastar.protocol import messages
from alphastar.sc2.computer import BUILDS, DIFFICULTIES
from alphastar.sc2.install import Install


@pytest.fixture
def root(tmp_path):
    for folder in ("Versions/Base75689", "Versions/Base100000", "Versions/Shaders75689"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("Ladder2019Season2/AcropolisLE", "Ladder2019Season3/AcropolisLE", "Melee/Simple64"):
        path = tmp_path / "Maps" / f"{name}.SC2Map"
        path.parent.mkdir(parents=True)
        path.touch()
    return tmp_path


def test_sc2path_gives_the_builds_and_maps(root, monkeypatch):
    monkeypatch.setenv("SC2PATH", str(root))
    install = Install.find()
    assert install.builds == (75689, 100000) and install.map_names() == ["AcropolisLE", "Simple64"]
    assert install.find_map("acropolisle") == root / "Maps/Ladder2019Season3/AcropolisLE.SC2Map"
    with pytest.raises(UsageError, match="Did you mean 'AcropolisLE'"):
        install.find_map("Acropolis")


def test_a_map_is_found_with_or_without_its_count_of_players(root):
    (path := root / "Maps" / "(2)AcidPlantLE.SC2Map").touch()
    assert Install(root).find_map("AcidPlantLE") == Install(root).find_map(path.name) == path


def test_a_retail_client_is_found_where_it_last_ran(root, monkeypatch):
    (note := root / "Documents" / "StarCraft II" / "ExecuteInfo.txt").parent.mkdir(parents=True)
    note.write_bytes(f"executable = {root}\\Versions\\Base75689\\SC2_x64.exe\r\n\0".encode())
    monkeypatch.delenv("SC2PATH", raising=False)
    monkeypatch.setenv("HOME", str(root))
    monkeypatch.setattr("alphastar.sc2.install.sys", SimpleNamespace(platform="win32"))
    assert Install.find().root == root


def test_the_rules_hash_follows_the_active_data_version(root):
    (root / ".build.info").write_text("Branch!STRING:0|Active!DEC:1|Build Key!HEX:16\neu|0|aa\nus|1|b8\n")
    assert Install.find(root).rules_hash == "100000-B8"


def test_with_no_install_the_error_says_how_to_get_one(tmp_path):
    with pytest.raises(UsageError, match=r"s2client-proto.*alphastar serve --install DIR"):
        Install.find(tmp_path)


def test_the_computer_has_every_setting_of_the_protocol():
    assert list(DIFFICULTIES) == messages().Difficulty.keys() and list(BUILDS) == messages().AIBuild.keys()
