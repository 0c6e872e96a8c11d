import pytest

from alphastar.training.datasets.human_replays import SideFilter, decode_real_replays
from alphastar.training.datasets.remote_decoding import decode_on_crew
from alphastar.training.run.config import WorkersConfig
from alphastar.training.run.progress import Reporter
from alphastar.training.workers.crew import hire
from tests.server.fixtures import served_install  # noqa: F401
from tests.training.tiny import ask


@pytest.mark.slow
def test_replays_sent_to_workers_give_the_same_dataset_and_are_decoded_once(
    served_install,  # noqa: F811
    tmp_path,
    monkeypatch,
):
    monkeypatch.setenv("SC2PATH", str(served_install))
    folder, here, afar = tmp_path / "replays", tmp_path / "here", tmp_path / "afar"
    ask(
        "match",
        "bot:protoss-rush",
        "sc2:very-easy",
        "--games",
        1,
        "--engine",
        "sc2",
        "--save-replays",
        folder / "a",
    )
    (folder / "half.SC2Replay").write_bytes(b"MPQ")
    paths = sorted(folder.rglob("*.SC2Replay"))
    expected = decode_real_replays(paths, folder, here, SideFilter())
    with hire(WorkersConfig(ray=False, count=2)) as crew:
        first, again = (decode_on_crew(crew, paths, folder, afar, SideFilter(), Reporter()) for _ in range(2))
    assert (first.skipped, first.new_frames) == (expected.skipped, expected.new_frames) and first.new_frames
    assert (again.paths, again.new_frames) == (first.paths, 0)
    assert [path.read_bytes() for path in first.paths] == [path.read_bytes() for path in expected.paths]
