"""A game's page as MP4 or GIF. A headless browser draws the frames, so it looks as the viewer does."""

import base64
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
from playwright.sync_api import Browser, Error, sync_playwright

from replays.errors import ReplayError
from replays.files import atomic_path
from replays.format import Replay
from replays.track import by_unit
from replays.viewer import analysis
from replays.viewer.encoding import write_gif, write_mp4
from replays.viewer.game_page import game_page

_LAYOUT_WIDTH, _LAYOUT_HEIGHT = 1280, 720
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")
_FIGHT_SPEED, _LULL_SPEED = 6, 30
_PALETTE_SAMPLES = 12


@dataclass(frozen=True)
class _Format:
    frames_per_second: int
    height: int
    most_seconds: int


_FORMATS = {".mp4": _Format(30, 720, 3600), ".gif": _Format(10, 540, 300)}


@dataclass(frozen=True)
class Shot:
    """With no `speed`, fights run slowly and the rest quickly. `fog` is the side whose view it is."""

    first_loop: float = 0
    last_loop: float | None = None
    speed: float | None = None
    fog: int | None = None
    height: int | None = None


@contextmanager
def headless_browser() -> Iterator[Browser]:
    """The system's Chromium, Chrome or Edge, or else Playwright's own."""
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=next(filter(None, map(shutil.which, _BROWSERS)), None), args=["--disable-gpu"]
            )
        except Error as error:
            raise OSError(
                "A video needs Chromium, Chrome or Edge, and none starts. Install one, or run "
                f"`playwright install --only-shell chromium`, which needs no root. "
                f"({error.message.splitlines()[0]})"
            ) from error
        yield browser  # It ends with Playwright, even where Ctrl-C has reached them first.


def plan_moments(replay: Replay, shot: Shot, frames_per_second: int) -> list[tuple[float, float]]:
    """Each video frame's game loop and speed."""
    end = int(replay.track.frames["loop"].max(initial=0))
    loop, last = shot.first_loop, end if shot.last_loop is None else min(shot.last_loop, end)
    if loop >= last:
        raise ReplayError(
            f"There is nothing to film: the start must come before the end, "
            f"and the game lasts {end / analysis.LOOPS_PER_SECOND:.0f} seconds."
        )
    fights = analysis.fights(analysis.deaths(replay, *by_unit(replay.track)))
    moments: list[tuple[float, float]] = []
    speed = 0.0
    while loop < last:
        is_fighting = any(fight.first_loop - 60 <= loop <= fight.last_loop for fight in fights)
        wanted = shot.speed or (_FIGHT_SPEED if is_fighting else _LULL_SPEED)
        speed += (wanted - speed) * (min(8 / frames_per_second, 1) if moments else 1)
        moments.append((loop, speed))
        loop += speed * analysis.LOOPS_PER_SECOND / frames_per_second
    return moments + [(last, speed)] * (frames_per_second if last == end else 1)


@contextmanager
def _camera(
    replay: Replay, fog: int | None, height: int
) -> Iterator[Callable[[tuple[float, float]], av.VideoFrame]]:
    """Gives a function from a moment to its picture."""
    with headless_browser() as browser:
        page = browser.new_page(
            viewport={"width": _LAYOUT_WIDTH, "height": _LAYOUT_HEIGHT},
            device_scale_factor=height / _LAYOUT_HEIGHT,
        )
        page.set_content(game_page(replay).decode())
        page.wait_for_selector("body[data-ready]")
        devtools, decoder = page.context.new_cdp_session(page), av.CodecContext.create("png", "r")
        clip = {
            "x": 0,
            "y": 0,
            "width": _LAYOUT_WIDTH,
            "height": _LAYOUT_HEIGHT,
            "scale": height / _LAYOUT_HEIGHT,
        }

        def picture(moment: tuple[float, float]) -> av.VideoFrame:
            page.evaluate("moment => viewer.still(...moment)", [*moment, fog])
            taken = devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True, "clip": clip})
            png = av.Packet(base64.b64decode(taken["data"]))
            png.is_keyframe = True  # Or the decoder would add it to the picture before.
            frame = decoder.decode(png)[0]
            # H.264 wants even sides.
            return frame.reformat(frame.width // 2 * 2, frame.height // 2 * 2, "bgra")

        yield picture


def write_video(
    path: Path, replay: Replay, shot: Shot, on_frame: Callable[[int, int], None] = lambda done, total: None
) -> float:
    """Write atomically, in the format that the suffix names. Returns the video's length in seconds."""
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        raise ReplayError(f"{path} names no kind of video. End it in {' or '.join(_FORMATS)}.")
    kind = _FORMATS[suffix]
    moments = plan_moments(replay, shot, kind.frames_per_second)
    seconds = len(moments) / kind.frames_per_second
    if seconds > kind.most_seconds:
        raise ReplayError(
            f"The video would last {seconds:.0f} seconds, and a {suffix} may last {kind.most_seconds}. "
            "Film a shorter part, or at a higher speed."
        )
    with atomic_path(path) as partial, _camera(replay, shot.fog, shot.height or kind.height) as picture:

        def film() -> Iterator[av.VideoFrame]:
            for done, moment in enumerate(moments, 1):
                yield picture(moment)
                on_frame(done, len(moments))

        if suffix == ".gif":
            samples = moments[:: -(-len(moments) // _PALETTE_SAMPLES)]
            write_gif(partial, film(), map(picture, samples), kind.frames_per_second)
        else:
            write_mp4(partial, film(), kind.frames_per_second)
    return seconds
