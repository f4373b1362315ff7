"""Stores and publishes keyframes, through the spool while that cannot be done."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock

import structlog

from plumewatch.ingest.spool import Spool
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.store import MediaStore
from plumewatch.runtime.topics import KEYFRAMES, LATE_AFTER_S, LATE_KEYFRAMES
from plumewatch.v1.ingest_pb2 import Parcel

_PROBE_S = 10
log = structlog.get_logger(__name__)


class Outbox:
    def __init__(
        self, store: MediaStore, bus: Bus, spool: Spool, clock: Callable[[], float] = time.time
    ) -> None:
        self.store, self._bus, self._spool, self._clock = store, bus, spool, clock
        self._turns = defaultdict[str, Lock](Lock)
        self._probed_s = -math.inf
        self.holdup = ""
        """Why nothing can be sent. While it stands, only `catch_up` waits on a server."""

    def send(self, parcel: Parcel) -> None:
        """For a frame that is safe elsewhere, and can be offered again after Unavailable."""
        self._deliver(parcel, is_late=False)

    def send_or_spool(self, parcel: Parcel) -> bool:
        """For a live camera, which cannot wait. Says whether it was sent."""
        if not self.holdup:
            with suppress(Unavailable), self.attempt():
                with self._turns[parcel.event.view]:
                    self._send_after_its_past(parcel)
                return True
        self._spool.add(parcel)
        return False

    def catch_up(self, stop: Event) -> None:
        """Empties the spool, live keyframes first. With none, it looks whether the store is up."""
        waiting = sorted(self._spool.waiting(), key=lambda each: (self._is_late(each[1]), each[1]))
        with suppress(Unavailable), self.attempt():
            if not waiting and (self.holdup or abs(self._clock() - self._probed_s) >= _PROBE_S):
                self.store.put("state/probe", b"up?")
                self._probed_s, self.holdup = self._clock(), ""
            for view, time_s in waiting:
                with self._turns[view]:
                    if not stop.is_set() and (parcel := self._spool.read(view, time_s)):
                        self._send_after_its_past(parcel)
                        self.holdup = ""

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A failure inside spares the other cameras the same wait."""
        try:
            yield
        except Unavailable as error:
            if not self.holdup:
                log.warning("keyframes are held up", cause=str(error))
            self.holdup = str(error) or "a back end is down"
            raise

    def _send_after_its_past(self, parcel: Parcel) -> None:
        """Judging it needs the pictures of its history, and live keyframes must stay in order."""
        event = parcel.event
        history = {picture.time_s for picture in event.history}
        for time_s in self._spool.times(event.view):
            is_needed = time_s in history or not self._is_late(time_s)
            if is_needed and time_s < event.picture.time_s:
                self._forward(self._spool.read(event.view, time_s))
        self._forward(parcel)

    def _forward(self, parcel: Parcel | None) -> None:
        if parcel:
            time_s = parcel.event.picture.time_s
            self._deliver(parcel, self._is_late(time_s))
            self._spool.remove(parcel.event.view, time_s)

    def _deliver(self, parcel: Parcel, is_late: bool) -> None:
        for key, data in parcel.media.items():
            self.store.put(key, data)
        self._bus.publish(LATE_KEYFRAMES if is_late else KEYFRAMES, parcel.event.view, parcel.event)

    def _is_late(self, time_s: float) -> bool:
        return self._clock() - time_s > LATE_AFTER_S
