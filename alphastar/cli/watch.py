"""`watch`."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from alphastar.cli.output import AsJson, emit
from alphastar.cli.replay_commands import on_its_build
from alphastar.errors import UsageError

if TYPE_CHECKING:
    from replays.format import Replay
    from replays.viewer.server import Site
    from replays.viewer.video import Shot

Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Write one self-contained page, and exit.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="To serve on, at 127.0.0.1. 0 is any free one.")]
Browser = Annotated[bool, typer.Option(help="Open the page in a browser, where there is one.")]

_VIDEO = "Video"


def load(path: Path) -> "Replay":
    from replays.format import read_replay
    from replays.info import is_ours

    if is_ours(path):
        return read_replay(path)

    from alphastar.training.games.recording import GLOSSARY
    from replays.sketch import sketch_replay

    return sketch_replay(path, GLOSSARY.unit_types)


def serve_site(site: "Site", port: int, browser: bool, as_json: bool) -> None:
    from replays.viewer.server import Server

    with Server(site, port) as server, suppress(KeyboardInterrupt):
        emit(as_json, {"url": server.url}, f"Open {server.url} in a browser. Ctrl-C stops the server.")
        sys.stdout.flush()
        if browser:
            server.open_in_browser()
        server.serve_forever()


def check_page_name(path: Path) -> None:
    """So that a slip of the arguments cannot write over a replay or a run's file."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path} does not name a page. End it in .html.")


def _loop(clock: str) -> float:
    from replays.viewer.analysis import LOOPS_PER_SECOND

    if not (found := re.fullmatch(r"(?:(\d+):)?(\d+(?:\.\d+)?)", clock)):
        raise UsageError(f"{clock!r} is not a time. Give minutes and seconds, such as 4:30.")
    return (60 * int(found[1] or 0) + float(found[2])) * LOOPS_PER_SECOND


def _first_in(folder: Path) -> Path:
    from replays.viewer.shelf import Shelf

    if not (files := Shelf(folder, load).files()):
        raise UsageError(f"{folder} holds no replays. `alphastar match --save-replays` saves some.")
    return folder / next(iter(files))


def _film(path: Path, replay: "Replay", shot: "Shot") -> float:
    from rich.console import Console
    from rich.progress import Progress

    from replays.viewer.video import write_video

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Filming", total=None)
        return write_video(
            path, replay, shot, lambda done, total: bar.update(task, completed=done, total=total)
        )


def _open_in_game(path: Path) -> None:
    from alphastar.sc2.install import Install
    from alphastar.sc2.replay_conversion import Screening
    from replays import format as ours
    from replays import sc2replay

    install = Install.find()
    if sys.platform == "linux" and not install.is_served:
        raise UsageError(
            f"The game at {install.root} has no window. Watch what `alphastar replays convert` writes."
        )
    if path.suffix == ours.SUFFIX and path.with_suffix(sc2replay.SUFFIX).is_file():
        path = path.with_suffix(sc2replay.SUFFIX)
    aside = " A served install has no window, so nothing will show." * install.is_served
    print(f"Playing {path} in the game.{aside} Ctrl-C stops it.", file=sys.stderr)
    on_its_build(path, lambda _, replay, process: Screening(process, install, replay, 1).play_in_real_time())


def watch(
    source: Annotated[Path, typer.Argument(help="A replay, ours or a .SC2Replay; or a run, or any folder.")],
    html: Html = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .mp4 or .gif, and exit.")
    ] = None,
    sc2: Annotated[bool, typer.Option("--sc2", help="Open a .SC2Replay in the game itself.")] = False,
    port: Port = 0,
    browser: Browser = True,
    start: Annotated[str | None, typer.Option(help="Such as 4:30.", rich_help_panel=_VIDEO)] = None,
    end: Annotated[str | None, typer.Option(help="Such as 5:10.", rich_help_panel=_VIDEO)] = None,
    speed: Annotated[
        float | None,
        typer.Option(
            min=0.25, max=256, help="By default 6 in fights, and 30 between.", rich_help_panel=_VIDEO
        ),
    ] = None,
    fog: Annotated[
        int | None,
        typer.Option(min=1, max=2, help="Show only what this player sees.", rich_help_panel=_VIDEO),
    ] = None,
    height: Annotated[
        int | None,
        typer.Option(
            min=180, max=2160, help="By default 720 pixels, or 540 for a GIF.", rich_help_panel=_VIDEO
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Watch a replay in the browser, or pick one from a run. Or save it as a page or a video."""
    from replays.files import write_atomically
    from replays.viewer.game_page import game_page
    from replays.viewer.server import NOT_FOUND, Response
    from replays.viewer.shelf import Shelf

    if video is None and any(option is not None for option in (start, end, speed, fog, height)):
        raise UsageError("--start, --end, --speed, --fog and --height are for --video.")
    if sc2 and (html or video):
        raise UsageError("--sc2 opens the game's own window, so it goes with neither --html nor --video.")
    if html:
        check_page_name(html)
    path = _first_in(source) if source.is_dir() else source
    if sc2:
        _open_in_game(path)
        emit(as_json, {"replay": str(path)})
    elif html or video:
        replay, lines = load(path), []
        if video:
            from replays.viewer.video import Shot

            shot = Shot(_loop(start or "0"), _loop(end) if end else None, speed, fog and fog - 1, height)
            lines.append(f"Wrote {video} ({_film(video, replay, shot):.1f} s) from {path}")
        if html:
            write_atomically(html, game_page(replay))
            lines.append(f"Wrote {html} from {path}")
        files = {"replay": path, "html": html, "video": video}
        emit(as_json, {name: str(file) for name, file in files.items() if file}, *lines)
    elif source.is_dir():
        serve_site(Shelf(source, load).answer, port, browser, as_json)
    else:
        page = Response(game_page(load(path)))
        serve_site(lambda address, _: page if address == "/" else NOT_FOUND, port, browser, as_json)
