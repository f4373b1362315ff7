"""Saves a scene as a camera would: H.264 video, or stills named by their time."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av

from plumewatch.errors import InputError
from plumewatch.simulator.scene import Scene
from plumewatch.vision.arrays import Image
from plumewatch.vision.encoding import jpeg
from plumewatch.vision.resizing import size_of

VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv")
_INTRA_EVERY_S = 2.0
_NOON = datetime(2025, 8, 1, 12, tzinfo=UTC)


def frame_times(duration_s: float, interval_s: float) -> list[float]:
    return [n * interval_s for n in range(max(round(duration_s / interval_s), 1))]


def write_video(images: Iterable[Image], path: Path, interval_s: float) -> None:
    """H.264, one frame every `interval_s`."""
    rest = iter(images)
    first = next(rest)
    if any(side % 2 for side in size_of(first)):
        raise InputError("H.264 needs an even width and height")
    rate = 1 / Fraction(interval_s).limit_denominator(1001)
    gop = max(round(_INTRA_EVERY_S * rate), 1)
    with av.open(path.absolute(), "w") as container:
        options = {"preset": "superfast", "crf": "23", "g": str(gop), "sc_threshold": "0"}
        stream = container.add_stream("libx264", rate, options=options)
        stream.width, stream.height = size_of(first)
        stream.thread_count = 1  # so that a seed gives the same file on any number of cores
        for image in chain([first], rest):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image)))
        container.mux(stream.encode())


def write_stills(scene: Scene, folder: Path, times_s: Iterable[float]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for time_s in times_s:
        moment = _NOON + timedelta(milliseconds=round(time_s * 1000))
        name = f"{moment:%Y%m%d_%H%M%S}_{moment.microsecond // 1000:03}.jpg"
        (folder / name).write_bytes(render_jpeg(scene, time_s))


def render_jpeg(scene: Scene, time_s: float) -> bytes:
    return jpeg(scene.render(time_s), 88)
