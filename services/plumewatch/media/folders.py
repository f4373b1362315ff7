"""Folders of stills, and single stills."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from plumewatch.errors import InputError
from plumewatch.media.capture_times import time_in_name, times_in_exif
from plumewatch.media.frames import Frame, Report, Source
from plumewatch.media.pictures import decode_preview
from plumewatch.media.stills import looks_like_still, open_still
from plumewatch.media.timeline import Timeline

DEFAULT_INTERVAL_S = 60.0
MAX_STILL_BYTES = 2**30
_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif", ".avif"}


class StillSource(Source):
    def __init__(self, name: str, path: Path) -> None:
        super().__init__(name)
        self._frame = _read_still(path, 0, 0.0)
        self.duration_s = 0.0

    def _frames(self) -> Iterator[Frame]:
        yield self._frame


class FolderSource(Source):
    def __init__(self, name: str, folder: Path, interval_s: float | None, report: Report) -> None:
        super().__init__(name)
        self._report = report
        paths = sorted(filter(is_still, folder.iterdir()), key=natural_order)
        if not paths:
            raise InputError("the folder holds no stills (videos and subfolders are not searched)")
        times_s = None if interval_s else _capture_times(paths)
        if times_s is None:
            times_s = [n * (interval_s or DEFAULT_INTERVAL_S) for n in range(len(paths))]
            if not interval_s and len(paths) > 1:
                self.notes.append(
                    f"no times in EXIF or file names: taking the stills as {DEFAULT_INTERVAL_S:g} s"
                    " apart, in name order (set --interval to change that)"
                )
        start_s = min(times_s)
        self._stills = sorted(
            ((time_s - start_s, path) for time_s, path in zip(times_s, paths, strict=True)),
            key=lambda still: still[0],
        )
        self.duration_s = self._stills[-1][0]

    def _frames(self) -> Iterator[Frame]:
        timeline, usable = Timeline(), False
        for capture_s, path in self._stills:
            index, time_s = timeline.advance(capture_s)
            try:
                frame = _read_still(path, index, time_s)
            except InputError as error:
                self._report(f"skipped {path.name}: {error}")
                continue
            usable = True
            yield frame
        if not usable:
            raise InputError("none of the folder's stills can be read")


def _read_still(path: Path, index: int, time_s: float) -> Frame:
    try:
        if path.stat().st_size > MAX_STILL_BYTES:
            raise InputError(f"it is over the limit of {MAX_STILL_BYTES // 2**20} MiB for a still")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(error.strerror) from None
    return Frame(index, time_s, data, preview=decode_preview(data))


def is_still(path: Path) -> bool:
    """A file that is named as a still counts even when it is damaged, so that it is reported."""
    if path.name.startswith(".") or (path.exists() and not path.is_file()):
        return False
    if path.suffix.lower() in _SUFFIXES:
        return True
    with suppress(OSError), path.open("rb") as file:
        return looks_like_still(file.read(16))
    return False


def natural_order(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if n % 2 else part for n, part in enumerate(parts)], path.name


def _capture_times(paths: list[Path]) -> list[float] | None:
    taken, saved = zip(*map(_exif_times, paths), strict=True)
    named = [time_in_name(path.stem) for path in paths]
    if named.count(None) > max(len(paths) / 10, 1):
        named = []  # a counter after a date only sometimes reads as a time of day
    # The time of saving comes last: resizing a batch rewrites it.
    for times_s in (taken, named, saved):
        # A stopped clock gives one time for all.
        if len(set(times_s) - {None}) > max(len(paths) / 2, 1):
            return _fill_gaps(times_s)
    return None


def _exif_times(path: Path) -> tuple[float | None, float | None]:
    with suppress(InputError, OSError), path.open("rb") as file, open_still(file) as still:
        return times_in_exif(still)
    return None, None


def _fill_gaps(times_s: Sequence[float | None]) -> list[float]:
    """A still with no time of its own goes between its neighbours by name."""
    places = np.array([n for n, time_s in enumerate(times_s) if time_s is not None])
    known = np.array([time_s for time_s in times_s if time_s is not None])
    every = np.arange(len(times_s))
    beyond_ends = every - every.clip(places[0], places[-1])
    step_s = np.median(np.diff(np.sort(known)))
    return [float(time_s) for time_s in np.interp(every, places, known) + beyond_ends * step_s]
