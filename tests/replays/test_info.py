import shutil

import pytest

from replays import duplicates
from replays.archive import write_archive
from replays.errors import ReplayError
from replays.format import write_replay
from replays.info import find_replays, summarise


def test_our_replay_is_known_by_content_under_the_real_suffix(tmp_path, short_replay):
    write_replay(tmp_path / "game.SC2Replay", short_replay)
    assert summarise(tmp_path / "game.SC2Replay") == short_replay.summary


def test_a_real_replay_is_known_by_content_under_our_suffix(tmp_path, shared_data):
    path = tmp_path / "game.asreplay"
    shutil.copyfile(shared_data / "replays" / "awkward" / "4.10.0-api-agent-vs-ai.SC2Replay", path)
    summary = summarise(path)
    assert (summary.map, summary.game_loops) == ("New Repugnancy LE", 21586)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "Is a directory"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("gg"), "neither an alphastar replay nor a StarCraft II replay"),
        (lambda path: write_archive(path, "dataset", 1, {}, {}), "holds a dataset, not a replay"),
    ],
)
def test_anything_else_is_refused_by_name_and_cause(tmp_path, make, cause):
    make(tmp_path / "game.asreplay")
    with pytest.raises(ReplayError, match=f"game.asreplay .*{cause}"):
        summarise(tmp_path / "game.asreplay")


def test_replays_are_found_nested_in_any_case_sorted_and_once(tmp_path):
    contents = {
        "z.SC2Replay": "one",
        "season/late/b.sc2replay": "two",
        "season/late/copy.SC2Replay": "two",
        "folder.SC2Replay/a.SC2REPLAY": "three",
        "notes.txt": "four",
        "z.SC2Replay.bak": "five",
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    found = [path.relative_to(tmp_path).as_posix() for path in find_replays(tmp_path, ".SC2Replay")]
    assert found == ["folder.SC2Replay/a.SC2REPLAY", "season/late/b.sc2replay", "z.SC2Replay"]
    assert find_replays(tmp_path, ".asreplay") == []
    assert find_replays(tmp_path / "notes.txt", ".SC2Replay") == [tmp_path / "notes.txt"]


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(ReplayError, match="absent does not exist"):
        find_replays(tmp_path / "absent", ".SC2Replay")


def test_litter_is_passed_over_and_links_are_followed_without_looping(tmp_path):
    folder = tmp_path / "My Replays"
    names = ["été/Große Partie (2).SC2Replay", "._a.SC2Replay", ".Trash/b.SC2Replay", "__MACOSX/c.SC2Replay"]
    for name in [*names, "../disk/d.SC2Replay", "../beside/e.SC2Replay"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    links = {"disk": "../disk", "été/up": "..", "out": "..", "self.SC2Replay": "self.SC2Replay"}
    for name, target in (links | {"gone.SC2Replay": "nowhere"}).items():
        (folder / name).symlink_to(target)
    assert find_replays(folder, ".SC2Replay") == [folder / "disk/d.SC2Replay", folder / names[0]]


def test_two_files_of_one_game_count_once_and_the_longer_stays(tmp_path, shared_data, monkeypatch):
    first, other = sorted((shared_data / "replays" / "ladder").glob("*PvP*"))[:2]
    whole, loops = first.read_bytes(), summarise(first).game_loops
    # The header is not compressed, and the length follows its field's number and type, low bits first.
    at = whole.index(bytes([6, 9, 128 | loops % 64 * 2])) + 3
    (tmp_path / "a loser.SC2Replay").write_bytes(whole[:at] + bytes([whole[at] - 1]) + whole[at + 1 :])
    (tmp_path / "b winner.SC2Replay").write_bytes(whole)
    (tmp_path / "c other.SC2Replay").write_bytes(other.read_bytes())
    assert summarise(tmp_path / "a loser.SC2Replay").game_loops == loops - 64
    assert [path.stem for path in find_replays(tmp_path, ".SC2Replay")] == ["b winner", "c other"]
    monkeypatch.setattr(duplicates, "_OPENING_BYTES", 0)  # As if all three opened alike.
    assert [path.stem for path in find_replays(tmp_path, ".SC2Replay")] == ["b winner", "c other"]
