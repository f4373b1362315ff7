"""Reads the stills that an FTP server leaves in a folder or under an S3 prefix.

It only reads: the files stay the agency's to delete.
"""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePosixPath

from plumewatch.errors import InputError
from plumewatch.ingest.camera_clock import CameraClock
from plumewatch.ingest.feed import Feed
from plumewatch.ingest.outcomes import FRAMES_SEEN
from plumewatch.media.capture_times import time_in_name, times_in_exif
from plumewatch.media.pictures import decode_preview
from plumewatch.media.stills import open_still
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.limits import MAX_REQUEST_BYTES
from plumewatch.runtime.store import Stored, open_store

_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp"}
# A folder's archive is not analysed. Its last minutes are, to give the views a past.
_FIRST_LOOK_S = 15 * 60
# An unreadable file that has not grown for this long is no longer being uploaded.
_UPLOAD_S = 60
_TOGETHER_S = 30
_BATCH_BYTES = 16 * 2**20


@dataclass(frozen=True)
class _Still:
    file: Stored
    picture: bytes
    stamped_s: float | None
    arrived_s: float


class WatchedFolder:
    """Any fault of the folder is its camera's problem, and so an InputError."""

    def __init__(self, location: str) -> None:
        self._location, self._store = location, open_store(location)

    def files(self) -> list[Stored]:
        """Oldest first."""
        if "://" not in self._location and not Path(self._location).is_dir():
            raise InputError(f"watch: {self._location} is not a folder")
        try:
            stills = list(filter(_is_still, self._store.list()))
        except Unavailable as error:
            raise InputError(f"watch: {error}") from None
        # A link such as latest.jpg is only another name for a still that is listed already.
        keys = {file.key for file in stills}
        distinct = (file for file in stills if file.target not in keys)
        return sorted(distinct, key=lambda file: file.modified_s)

    def read(self, file: Stored) -> bytes:
        if file.size > MAX_REQUEST_BYTES:
            raise InputError(f"it is over the limit of {MAX_REQUEST_BYTES // 2**20} MiB")
        try:
            picture = self._store.get(file.key)
        except (FileNotFoundError, Unavailable) as error:
            raise InputError(f"it cannot be read ({error})") from None
        if len(picture) != file.size:
            raise InputError("it is still being written")
        decode_preview(picture)
        return picture


class Watcher:
    def __init__(self, folder: WatchedFolder, feed: Feed) -> None:
        self._folder, self._feed = folder, feed
        saved = feed.checkpoint
        self._clock = CameraClock(
            saved.clock_offset_s if saved.HasField("clock_offset_s") else None,
            max((sight.seen_s for sight in saved.sights.values()), default=-math.inf),
        )
        self._done: set[Stored] | None = None
        self._failing_since_s: dict[Stored, float] = {}
        self._last_stamp_s: float | None = None
        self.listing_s = 0.0

    def poll(self) -> None:
        """A file that grows or is overwritten counts as a new one."""
        started_s = time.monotonic()
        files = self._folder.files()
        self.listing_s = time.monotonic() - started_s
        if self._feed.checkpoint.unreachable:
            self._feed.report("")
        if not files:
            return  # as when a share is briefly unmounted: its files must not come back as new
        if self._done is None:
            start_s = self._feed.checkpoint.watched_until_s or time.time() - _FIRST_LOOK_S
            self._done = {file for file in files if file.modified_s < start_s}
        present = set(files)
        # A job that tidies the folder moves files, and they keep their name, size and time.
        gone = {_unplaced(file) for file in self._done - present}
        self._done &= present
        if gone:
            self._done |= {file for file in files if _unplaced(file) in gone}
        waiting = [file for file in files if file not in self._done]
        self._failing_since_s = {
            f: s for f, s in self._failing_since_s.items() if f not in self._done and f in present
        }

        stills = self._read_batch(waiting, self._done)
        for time_s, still in sorted(self._dated(stills), key=lambda pair: pair[0]):
            time_s = still.arrived_s if still.stamped_s == self._last_stamp_s else time_s
            self._feed.take_still(still.picture, time_s)
            self._done.add(still.file)
            self._last_stamp_s = still.stamped_s
        if stills:
            checkpoint = self._feed.checkpoint
            unread = [file for file in waiting if file not in self._done]
            # An old file dated in the future must not make a restart skip all before that date.
            now_s = max(time.time(), waiting[-1].modified_s)
            arrived = [file for file in files if file.modified_s <= now_s]
            checkpoint.watched_until_s = (unread or arrived[-1:])[0].modified_s
            if self._clock.offset_s is not None:
                checkpoint.clock_offset_s = self._clock.offset_s
            self._feed.save()

    def _read_batch(self, waiting: list[Stored], done: set[Stored]) -> list[_Still]:
        stills: list[_Still] = []
        for file in waiting:
            stills += self._read(file, done)
            if sum(len(still.picture) for still in stills) >= _BATCH_BYTES:
                break
        return stills

    def _read(self, file: Stored, done: set[Stored]) -> list[_Still]:
        try:
            picture = self._folder.read(file)
        except InputError as error:
            since_s = self._failing_since_s.setdefault(file, time.monotonic())
            if time.monotonic() - since_s >= _UPLOAD_S:
                done.add(file)
                FRAMES_SEEN.labels("damaged").inc()
                self._feed.report(f"{file.key!r}: {error}")
            return []
        return [_Still(file, picture, _stamp(file, picture), min(file.modified_s, time.time()))]

    def _dated(self, stills: list[_Still]) -> Iterator[tuple[float, _Still]]:
        """Files that came together are dated together, since the clock may change between."""
        span_s = math.inf if self._clock.offset_s is None else _TOGETHER_S
        for _, group in groupby(
            stills, key=lambda s: (s.arrived_s - stills[0].arrived_s) // span_s
        ):
            together = list(group)
            if stamps := [(s.stamped_s, s.arrived_s) for s in together if s.stamped_s is not None]:
                self._clock.observe(*min(stamps, key=lambda pair: pair[1] - pair[0]))
            for still in together:
                stamp_s = still.stamped_s
                yield still.arrived_s if stamp_s is None else self._clock.true_time(stamp_s), still


def _stamp(file: Stored, picture: bytes) -> float | None:
    if (named_s := time_in_name(PurePosixPath(file.key).stem)) is not None:
        return named_s
    with suppress(InputError), open_still(picture) as still:
        return times_in_exif(still)[0]
    return None


def _unplaced(file: Stored) -> tuple[str, int, float]:
    return file.key.rpartition("/")[2], file.size, file.modified_s


def _is_still(file: Stored) -> bool:
    path = PurePosixPath(file.key)
    return path.suffix.lower() in _SUFFIXES and not any(p.startswith(".") for p in path.parts)
