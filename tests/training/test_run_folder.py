"""Reading a run that was copied, edited or damaged."""

import pytest

from alphastar.errors import UsageError
from alphastar.training.games.players import find_player
from alphastar.training.run.config_files import load_config
from alphastar.training.run.run_folder import VERSION, Manifest, RunFolder
from tests.damage import mutations, rounds, survivors


@pytest.fixture
def run(tmp_path):
    folder = RunFolder(tmp_path / "démo run")
    with folder.claim(Manifest(config=load_config("smoke"), context={"engine": "sim"}, goals=())):
        return folder


def test_a_manifest_saved_by_notepad_reads_the_same(run):
    before = run.manifest()
    run.manifest_path.write_text(run.manifest_path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert run.manifest() == before


@pytest.mark.parametrize(("version", "age"), [(VERSION + 1, "a newer"), (VERSION - 1, "an older")])
def test_a_run_of_another_version_is_not_called_damaged(run, version, age):
    run.manifest_path.write_text(f'{{"version": {version}}}')
    with pytest.raises(UsageError, match=f"démo run is a run of version {version}, from {age}"):
        run.manifest()


def test_a_misspelt_run_or_its_parent_suggests_it(run):
    for root in (run.root.with_name("demo run"), run.root.parent):
        with pytest.raises(UsageError, match=r"not a run.*Did you mean '.*démo run'"):
            RunFolder(root).manifest()


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("protoss-rush", "bot:protoss-rush"),
        ("BOT:Zerg-Teacher", "bot:zerg-teacher"),
        ("demo run:main", "démo run:main"),
    ],
)
def test_a_misspelt_player_suggests_the_right_one(run, monkeypatch, name, meant):
    monkeypatch.chdir(run.root.parent)
    with pytest.raises(UsageError, match=f"Did you mean '{meant}'"):
        find_player(name)


def test_stray_files_are_no_players(run):
    run.agent("").parent.mkdir()
    for name in ("main", "main-001", "._main", "main (1)", "main - Copy"):
        run.agent(name).touch()
    assert run.agent_names() == ["main", "main-001"]
    with pytest.raises(UsageError, match="Did you mean 'main'"):
        run.existing_agent("MAIN")


@rounds(200)
def test_a_damaged_manifest_is_refused_by_name(run, count):
    version, rest = run.manifest_path.read_bytes().split(b",", 1)
    contents = (version + b"," + damaged for damaged in mutations(rest, count))
    survivors(run.manifest_path, contents, lambda _: run.manifest(), UsageError)
