import pytest

from alphastar.errors import UsageError
from alphastar.training.datasets.provenance import claim_places


def claim(folder, out, **contents):
    """Decodes what it may, in pretence. Returns those files' names, and why the others were refused."""
    folder.mkdir(exist_ok=True)
    for name, content in contents.items():
        (folder / f"{name}.SC2Replay").write_text(content)
    free, refused = claim_places(sorted(folder.iterdir()), folder, out)
    for path in free:
        if path.read_text() != "half":
            (out / f"{path.stem}.player2.asdata").touch()
    return [path.stem for path in free], {one.replay.stem: one.reason for one in refused}


def test_another_game_of_the_same_name_and_a_renamed_game_are_told_from_work_already_done(tmp_path):
    out = tmp_path / "data"
    assert claim(tmp_path / "mine", out, a="one", b="two") == (["a", "b"], {})
    assert claim(tmp_path / "mine", out) == (["a", "b"], {})
    assert claim(tmp_path / "friend", out, a="three", c="two", d="four") == (
        ["d"],
        {"a": "another game has its name in the dataset", "c": "in the dataset under another name"},
    )


def test_a_half_copied_file_does_not_keep_its_place_from_the_whole_one(tmp_path):
    claim(tmp_path / "mine", tmp_path / "data", a="half")
    assert claim(tmp_path / "mine", tmp_path / "data", a="whole") == (["a"], {})


def test_a_damaged_list_is_named(tmp_path):
    (tmp_path / "sources.json").write_text('{"version": 2}')
    with pytest.raises(UsageError, match=r"sources\.json is damaged, or from a newer"):
        claim(tmp_path / "mine", tmp_path, a="one")
