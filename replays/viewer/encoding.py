"""Pictures into an MP4 or a GIF."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.filter import Graph
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace


def write_mp4(path: Path, frames: Iterable[av.VideoFrame], frames_per_second: int) -> None:
    _encode(path, "mp4", map(_as_hd_video, frames), frames_per_second)


def write_gif(
    path: Path, frames: Iterable[av.VideoFrame], samples: Iterable[av.VideoFrame], frames_per_second: int
) -> None:
    """Its colours are chosen from `samples`."""
    _encode(path, "gif", _in_palette(frames, _palette(samples)), frames_per_second)


def _palette(samples: Iterable[av.VideoFrame]) -> av.VideoFrame:
    pixels = np.concatenate([one.to_ndarray(format="rgb24") for one in samples], dtype=np.uint8)
    sheet = av.VideoFrame.from_ndarray(pixels)
    graph = Graph()
    source = graph.add_buffer(
        width=sheet.width, height=sheet.height, format=sheet.format, time_base=Fraction(1)
    )
    graph.link_nodes(source, graph.add("palettegen", "max_colors=128"), graph.add("buffersink")).configure()
    graph.vpush(sheet)
    graph.vpush(None)
    return graph.vpull()


def _in_palette(frames: Iterable[av.VideoFrame], palette: av.VideoFrame) -> Iterator[av.VideoFrame]:
    """One palette and no dither, so that what stands still costs nothing."""
    graph = None
    for index, frame in enumerate(frames):
        if graph is None:
            graph = Graph()
            pictures, colours = (
                graph.add_buffer(width=one.width, height=one.height, format=one.format, time_base=Fraction(1))
                for one in (frame, palette)
            )
            use = graph.add("paletteuse", "dither=none")
            pictures.link_to(use, 0, 0)
            colours.link_to(use, 0, 1)
            graph.link_nodes(use, graph.add("buffersink")).configure()
            palette.pts = 0
            colours.push(palette)
            colours.push(None)
        frame.pts = index
        pictures.push(frame)
        yield graph.vpull()


def _as_hd_video(frame: av.VideoFrame) -> av.VideoFrame:
    """In the colours and range that every player assumes."""
    return frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)


def _encode(path: Path, kind: str, frames: Iterable[av.VideoFrame], frames_per_second: int) -> None:
    is_gif = kind == "gif"
    with av.open(path, "w", kind, options={} if is_gif else {"movflags": "faststart"}) as container:
        stream = container.add_stream(
            "gif" if is_gif else "libx264",
            frames_per_second,
            {} if is_gif else {"crf": "20", "preset": "veryfast"},
        )
        assert isinstance(stream, av.VideoStream)
        for index, frame in enumerate(frames):
            if index == 0:
                stream.width, stream.height = frame.width, frame.height
                stream.pix_fmt = frame.format.name
                stream.codec_context.colorspace = frame.colorspace
                stream.codec_context.color_range = frame.color_range
            frame.pts, frame.time_base, frame.pict_type = (
                index,
                Fraction(1, frames_per_second),
                PictureType.NONE,
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
