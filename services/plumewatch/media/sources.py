"""Opens whatever the user named: a video, a folder of stills, one still or a camera."""

import io
import math
import os
import re
from pathlib import Path

from plumewatch.errors import InputError
from plumewatch.media.folders import FolderSource, StillSource
from plumewatch.media.frames import Report, Source
from plumewatch.media.live import Camera, LiveSource
from plumewatch.media.rtsp_camera import RtspCamera
from plumewatch.media.stills import looks_like_still
from plumewatch.media.urls import CameraUrl, parse_url
from plumewatch.media.video import VideoSource

__all__ = ["Source", "open_source", "open_video", "source_name"]

# A bare MJPEG recording starts exactly as a still does.
_MJPEG_SUFFIXES = (".mjpg", ".mjpeg")


def source_name(source: str) -> str:
    """The argument as given, less any password. Use it to name a source that failed to open."""
    url = parse_url(source)
    if url:
        return url.name
    # A mistyped URL is taken for a path, and still holds its password.
    return source if os.path.lexists(source) else re.sub(r":.+@", ":***@", source)


def open_source(source: str, interval_s: float | None, report: Report) -> Source:
    """`interval_s` is the time between a folder's stills, or between a camera's snapshots."""
    if interval_s is not None and not 0 < interval_s < math.inf:
        raise InputError("the interval must be a positive number of seconds")
    if not source:
        raise InputError("the name is empty")
    if url := parse_url(source):
        return LiveSource(url, _camera(url, interval_s), report)
    try:
        return _open_path(source, interval_s, report)
    except OSError as error:
        raise InputError((error.strerror or "it cannot be read").lower()) from None


def open_video(data: bytes, report: Report) -> Source:
    """A video that was uploaded."""
    return VideoSource("upload", io.BytesIO(data), report)


def _camera(url: CameraUrl, interval_s: float | None) -> Camera:
    if url.scheme in ("rtsp", "rtsps"):
        return RtspCamera(url)
    if url.scheme in ("http", "https"):
        from plumewatch.media.http_camera import HttpCamera  # slow to import

        return HttpCamera(url, interval_s)
    raise InputError("a camera's URL starts with rtsp://, rtsps://, http:// or https://")


def _open_path(source: str, interval_s: float | None, report: Report) -> Source:
    path = Path(source)
    if path.is_dir():
        return FolderSource(source, path, interval_s, report)
    if path.exists() and not path.is_file():
        raise InputError("it is a pipe or a device, not a file")
    with path.open("rb") as file:
        if looks_like_still(file.read(16)) and path.suffix.lower() not in _MJPEG_SUFFIXES:
            return StillSource(source, path)
        # By descriptor, so that FFmpeg sees no name and judges by content alone.
        return VideoSource(source, os.fdopen(os.dup(file.fileno()), "rb"), report)
