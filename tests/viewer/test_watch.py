"""`alphastar watch`: the server, the list, and the files that it writes."""

import http.client
import json
import signal
from urllib.parse import urlsplit

import av
import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from alphastar.cli.watch import load
from replays.format import write_replay
from replays.viewer.shelf import Shelf
from tests import program
from tests.viewer.games import skirmish

MARKUP = "<img src=x>"


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "run"
    write_replay(folder / "matches/0001 & 主#.asreplay", skirmish(names=("main", MARKUP)))
    write_replay(folder / "matches/0002.asreplay", skirmish(names=("exploiter", "main")))
    (folder / "torn.asreplay").write_bytes((folder / "matches/0002.asreplay").read_bytes()[:300])
    (folder / "run.json").write_text("{}")
    write_replay(tmp_path / "outside.asreplay", skirmish())
    (folder / "link.asreplay").symlink_to(tmp_path / "outside.asreplay")
    return folder


def get(url, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_a_runs_list_is_searched_and_opens_a_game(run, serve, visit):
    page = visit(serve(Shelf(run, load).answer))
    expect(page.locator("#count")).to_have_text("3 games")
    expect(page.locator("#games")).to_contain_text("torn.asreplay is truncated or damaged")
    page.get_by_label("Search").fill("ROACH img")
    expect(page.locator("#count")).to_have_text("1 of 3 games")
    page.get_by_text(MARKUP).click()
    expect(page.locator("#score1 h1")).to_have_text(MARKUP)
    write_replay(run / "matches/0003.asreplay", skirmish())
    page.get_by_role("link", name="Games").click()
    expect(page.locator("#count")).to_have_text("4 games")


def test_only_the_folders_replays_are_served_and_only_by_a_local_name(run, serve):
    url = serve(Shelf(run, load).answer)
    assert get(url, "/watch?file=matches/0002.asreplay", Host="localhost:9")[0] == 200
    for file in ("../outside.asreplay", run.parent / "outside.asreplay", "link.asreplay", "run.json"):
        assert get(url, f"/watch?file={file}")[0] == 404
    assert get(url, "/run.json")[0] == 404 and get(url, "/", Host="rebound.invalid")[0] == 403
    assert [get(url, path, **{"Sec-Fetch-Site": "cross-site"})[0] for path in ("/", "/replays")] == [200, 403]
    status, text = get(url, "/watch?file=torn.asreplay")
    assert status == 422 and "is truncated or damaged" in text


def test_the_program_prints_its_address_binds_to_loopback_and_stops_cleanly(run):
    with program.start("watch", run / "matches/0002.asreplay", "--no-browser", "--json") as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert {one.laddr.ip for one in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
            assert get(url, "/")[0] == 200
            taken = program.run("watch", run, "--no-browser", "--port", urlsplit(url).port)
            assert "Choose another" in taken.stderr
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=20) == ("", "") and server.returncode == 0


def test_html_is_one_file_that_plays(run, tmp_path, visit):
    (run / "torn.asreplay").unlink()
    written = program.answer("watch", run, "--html", tmp_path / "talk/game.html")
    assert written["replay"].endswith("0002.asreplay") and len(list((tmp_path / "talk").iterdir())) == 1
    expect(visit((tmp_path / "talk/game.html").as_uri()).locator("#score0 h1")).to_have_text("exploiter")


@pytest.mark.usefixtures("browser")
@pytest.mark.parametrize(("suffix", "frame_count"), [("gif", 6), ("MP4", 16)])
def test_a_video_shows_the_game_moving(run, tmp_path, suffix, frame_count):
    path = tmp_path / f"clip.{suffix}"
    clip = "--start", "0:10", "--end", "29.9", "--speed", 40, "--height", 270
    program.answer("watch", run / "matches/0002.asreplay", "--video", path, *clip)
    with av.open(path) as video:
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in video.decode()], int)
    assert frames.shape == (frame_count, 270, 480, 3)
    for side_colour in ((0x56, 0xB4, 0xE9), (0xF5, 0xA6, 0x23)):
        assert (np.abs(frames - side_colour).max(-1) < 40).any((1, 2)).all()
    assert np.abs(np.median(frames[:, 150:200, 60:90], (1, 2)) - (0x12, 0x18, 0x23)).max() < 8  # A panel.
    stage = frames[:, 30:210, 100:380]
    assert np.abs(stage[-1] - stage[0]).max() > 60


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["torn.asreplay"], "truncated or damaged"),
        (["run.json"], "neither an alphastar replay nor"),
        (["absent"], "No such file"),
        (["matches", "--html", "matches/0002.asreplay"], "End it in .html"),
        (["matches", "--video", "clip.avi"], "End it in .mp4 or .gif"),
        (["matches", "--video", "clip.gif", "--start", "soon"], "not a time"),
        (["matches", "--video", "clip.gif", "--speed", "0.25"], "a .gif may last 300"),
        (["matches", "--speed", "2"], "are for --video"),
    ],
)
def test_bad_input_gets_a_message_and_writes_nothing(run, arguments, cause):
    before = set(run.rglob("*"))
    finished = program.run("watch", *arguments, cwd=run)
    assert finished.returncode == 1 and cause in finished.stderr and "Traceback" not in finished.stderr
    assert set(run.rglob("*")) == before
