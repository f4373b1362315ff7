"""Reads one pulled or watched camera until stopped, whatever goes wrong."""

from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread

import structlog

from plumewatch.errors import InputError
from plumewatch.ingest.feed import Feed
from plumewatch.ingest.outcomes import FRAMES_SEEN
from plumewatch.ingest.watcher import WatchedFolder, Watcher
from plumewatch.media.frames import Source
from plumewatch.media.live import FIRST_RETRY_S, LONGEST_RETRY_S
from plumewatch.media.sources import open_source
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.site import Camera

_FOLDER_POLL_S, _BUCKET_POLL_S = 1.0, 5.0
log = structlog.get_logger(__name__)


class Reader(Thread):
    def __init__(self, camera: Camera, open_feed: Callable[[], Feed], delay_s: float) -> None:
        super().__init__(name=f"camera {camera.name}", daemon=True)
        self._camera, self._open_feed, self._delay_s = camera, open_feed, delay_s
        self._stopping = Event()
        self._source: Source | None = None

    def stop(self) -> None:
        self._stopping.set()
        if self._source:
            self._source.stop()

    def run(self) -> None:
        feed, pause_s, retry_s = None, self._delay_s, FIRST_RETRY_S
        while not self._stopping.wait(pause_s):
            try:
                feed = feed or self._open_feed()
                (self._pull if self._camera.url else self._watch)(feed)
                continue
            except (InputError, Unavailable) as error:
                problem = str(error)
            except Exception:
                log.exception("camera reader failed", camera=self._camera.name)
                problem = "an internal error: see the log"
            # Once stopped, the checkpoint belongs to the camera's next owner.
            if feed and not self._stopping.is_set():
                feed.report(problem, unreachable=True)
            pause_s, retry_s = retry_s, min(2 * retry_s, LONGEST_RETRY_S)

    def _pull(self, feed: Feed) -> None:
        def report(problem: str) -> None:
            feed.report(problem, unreachable=source.is_down)

        with open_source(self._camera.url_with_login(), self._camera.interval_s, report) as source:
            self._source = source
            if self._stopping.is_set():
                return
            for frame in source:
                FRAMES_SEEN.labels("shed").inc(source.dropped)
                source.dropped = 0
                feed.take(frame)

    def _watch(self, feed: Feed) -> None:
        watcher = Watcher(WatchedFolder(self._camera.watch), feed)
        pause_s = _BUCKET_POLL_S if "://" in self._camera.watch else _FOLDER_POLL_S
        while not self._stopping.is_set():
            with suppress(Unavailable):  # the files wait where they are
                watcher.poll()
            # A folder with years of files in it is listed less often.
            self._stopping.wait(max(pause_s, 10 * watcher.listing_s))
