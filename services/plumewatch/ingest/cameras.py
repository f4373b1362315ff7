"""The cameras that this replica owns: those whose pushed frames the bus would send here."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread

import structlog

from plumewatch.errors import InputError
from plumewatch.ingest.feed import FRAMES_SEEN, Feed
from plumewatch.ingest.patrol import read_references
from plumewatch.ingest.watcher import WatchedFolder, Watcher
from plumewatch.media.frames import Source
from plumewatch.media.live import FIRST_RETRY_S, LONGEST_RETRY_S
from plumewatch.media.sources import open_source
from plumewatch.runtime.bus import Bus, Owns
from plumewatch.runtime.faults import NotFound, Unavailable
from plumewatch.runtime.metrics import gauge
from plumewatch.runtime.site import Camera
from plumewatch.runtime.store import MediaStore
from plumewatch.v1.events_pb2 import FrameEvent

_FOLDER_POLL_S, _BUCKET_POLL_S = 1.0, 5.0
log = structlog.get_logger(__name__)
_OWNED = gauge("cameras", "Cameras that this replica owns.")


class Cameras:
    def __init__(self, cameras: list[Camera], store: MediaStore, bus: Bus) -> None:
        self._cameras = {camera.name: camera for camera in cameras}
        self._store, self._bus = store, bus
        self._references = {}
        for camera in cameras:
            try:
                camera.url_with_login()
                self._references[camera.name] = read_references(camera)
            except InputError as error:
                raise InputError(f"camera {camera.name}: {error}") from None
        self._readers: dict[str, _Reader] = {}
        self._pushed: dict[str, Feed] = {}
        self.owns: Owns = lambda _: False

    def share(self, owns: Owns) -> None:
        self.owns = owns
        mine = {name: camera for name, camera in self._cameras.items() if owns(name)}
        for name in self._readers.keys() - mine.keys():
            self._readers.pop(name).stop()
        self._pushed = {name: feed for name, feed in self._pushed.items() if name in mine}
        for name, camera in mine.items():
            if not camera.push and name not in self._readers:
                self._readers[name] = _Reader(camera, self._open_feed)
                self._readers[name].start()
        _OWNED.set(len(mine))
        log.info("cameras owned", count=len(mine))

    def take_pushed(self, event: FrameEvent) -> None:
        if event.camera not in self._cameras:
            raise NotFound(f"this replica's site file has no camera {event.camera}")
        if event.camera not in self._pushed:
            self._pushed[event.camera] = self._open_feed(self._cameras[event.camera])
        picture = self._store.get(event.picture.key)
        self._pushed[event.camera].take_still(picture, event.picture.time_s, event.view)

    def close(self) -> None:
        readers = list(self._readers.values())
        self.share(lambda _: False)
        deadline = time.monotonic() + 3
        for reader in readers:
            reader.join(deadline - time.monotonic())

    def _open_feed(self, camera: Camera) -> Feed:
        return Feed(camera, self._references[camera.name], self._store, self._bus)


class _Reader(Thread):
    """Reads one pulled or watched camera until stopped, whatever goes wrong."""

    def __init__(self, camera: Camera, open_feed: Callable[[Camera], Feed]) -> None:
        super().__init__(name=f"camera {camera.name}", daemon=True)
        self._camera, self._open_feed = camera, open_feed
        self._stopping = Event()
        self._source: Source | None = None

    def stop(self) -> None:
        self._stopping.set()
        if self._source:
            self._source.stop()

    def run(self) -> None:
        feed, retry_s = None, FIRST_RETRY_S
        while not self._stopping.is_set():
            try:
                feed = feed or self._open_feed(self._camera)
                (self._pull if self._camera.url else self._watch)(feed)
                continue
            except (InputError, Unavailable) as error:
                problem = str(error)
            except Exception:
                log.exception("camera reader failed", camera=self._camera.name)
                problem = "an internal error: see the log"
            # Once stopped, the checkpoint belongs to the camera's next owner.
            if feed and not self._stopping.is_set():
                feed.report(problem)
            self._stopping.wait(retry_s)
            retry_s = min(2 * retry_s, LONGEST_RETRY_S)

    def _pull(self, feed: Feed) -> None:
        url = self._camera.url_with_login()
        with open_source(url, self._camera.interval_s, feed.report) as self._source:
            if self._stopping.is_set():
                return
            for frame in self._source:
                try:
                    feed.take(frame)
                except Unavailable:
                    # A live camera cannot wait. Its next frame takes this one's place.
                    FRAMES_SEEN.labels("shed").inc()

    def _watch(self, feed: Feed) -> None:
        watcher = Watcher(WatchedFolder(self._camera.watch), feed)
        pause_s = _BUCKET_POLL_S if "://" in self._camera.watch else _FOLDER_POLL_S
        while not self._stopping.is_set():
            with suppress(Unavailable):  # the files wait where they are
                watcher.poll()
            # A folder with years of files in it is listed less often.
            self._stopping.wait(max(pause_s, 10 * watcher.listing_s))
