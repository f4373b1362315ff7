"""The cameras that this replica owns: those whose pushed frames the bus would send here."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from threading import Lock

import structlog

from plumewatch.errors import InputError
from plumewatch.ingest.feed import Feed
from plumewatch.ingest.outbox import Outbox
from plumewatch.ingest.patrol import read_references
from plumewatch.ingest.reader import Reader
from plumewatch.runtime.bus import Owns
from plumewatch.runtime.faults import NotFound, Unavailable
from plumewatch.runtime.metrics import gauge
from plumewatch.runtime.site import Camera
from plumewatch.runtime.store import MediaStore
from plumewatch.v1.events_pb2 import FrameEvent
from plumewatch.v1.ingest_pb2 import CameraCheckpoint

# Cameras that start together would give their keyframes in bursts ever after.
_STAGGER_S = 0.1
_SHARE_KEY = "cameras"
log = structlog.get_logger(__name__)
_OWNED = gauge("cameras", "Cameras that this replica owns.")
_LISTED = gauge("site_cameras", "Cameras in this replica's site file.")


class Cameras:
    def __init__(self, cameras: list[Camera], outbox: Outbox, local: MediaStore) -> None:
        """`local` is on this replica's own disk."""
        self._cameras = {camera.name: camera for camera in cameras}
        self._outbox, self._local = outbox, local
        self._references = {}
        for camera in cameras:
            try:
                camera.url_with_login()
                self._references[camera.name] = read_references(camera)
            except InputError as error:
                raise InputError(f"camera {camera.name}: {error}") from None
        self._mine: dict[str, Camera] = {}
        self._readers: dict[str, Reader] = {}
        self._feeds: dict[str, Feed] = {}
        self._lock, self._has_share = Lock(), False
        self.owns: Owns = lambda _: False
        _LISTED.set(len(cameras))

    def share(self, owns: Owns) -> None:
        with self._lock, suppress(Unavailable):
            self._has_share = True
            self._own(owns)
            self._local.put(_SHARE_KEY, " ".join(self._mine).encode())

    def resume_last_share(self) -> None:
        """For a start while the bus, which deals the cameras out, is down."""
        with self._lock, suppress(FileNotFoundError, Unavailable):
            if not self._has_share:
                self._own(set(self._local.get(_SHARE_KEY).decode().split()).__contains__)

    def take_pushed(self, event: FrameEvent) -> None:
        if event.camera not in self._cameras:
            raise NotFound(f"this replica's site file has no camera {event.camera}")
        picture = self._outbox.store.get(event.picture.key)
        self._feed(event.camera).take_still(picture, event.picture.time_s, event.view)

    def checkpoints(self) -> Iterator[tuple[Camera, CameraCheckpoint]]:
        for name, camera in self._mine.items():
            if camera.push and name not in self._feeds and not self._outbox.holdup:
                with suppress(Unavailable), self._outbox.attempt():
                    self._feed(name)
            if feed := self._feeds.get(name):
                yield camera, feed.snapshot
            elif self._outbox.holdup:
                yield camera, CameraCheckpoint()

    def close(self) -> None:
        with self._lock:
            readers, self._has_share = list(self._readers.values()), True
            self._own(lambda _: False)
        deadline = time.monotonic() + 3
        for reader in readers:
            reader.join(deadline - time.monotonic())

    def _own(self, owns: Owns) -> None:
        mine = {name: camera for name, camera in self._cameras.items() if owns(name)}
        for name in self._readers.keys() - mine.keys():
            self._readers.pop(name).stop()
        # A camera that was away has moved on from what its feed here remembers.
        for name in self._cameras.keys() - (mine.keys() & self._mine.keys()):
            self._feeds.pop(name, None)
        new = [each for each in mine.values() if not each.push and each.name not in self._readers]
        for place, camera in enumerate(new):
            delay_s = place * _STAGGER_S % camera.interval_s
            self._readers[camera.name] = Reader(camera, partial(self._feed, camera.name), delay_s)
            self._readers[camera.name].start()
        self.owns, self._mine = owns, mine
        _OWNED.set(len(mine))
        log.info("cameras owned", count=len(mine))

    def _feed(self, name: str) -> Feed:
        return self._feeds.get(name) or self._feeds.setdefault(
            name, Feed(self._cameras[name], self._references[name], self._outbox)
        )
