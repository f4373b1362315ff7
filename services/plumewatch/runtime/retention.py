"""Keeps the media store within its age and size limits."""

import time
from threading import Event

import structlog

from plumewatch.runtime.metrics import counter, gauge, start_at_zero
from plumewatch.runtime.store import WORKING, ListableStore

log = structlog.get_logger(__name__)
_BYTES = gauge("media_bytes", "Size of the media store after the last sweep.", "part")
_EXPIRED = counter("media_expired", "Working files deleted.", "limit")
start_at_zero(_EXPIRED, ("age", "size"))
# Live analysis needs the last minutes, so evidence may not squeeze working media below this share.
_LEAST_WORKING_SHARE = 0.1
# When something else fills the disk, these last minutes are still kept.
_SPARED_S = 15 * 60
_SWEEP_S = 120


class Sweeper:
    def __init__(self, store: ListableStore, longest_s: float, most_bytes: float) -> None:
        self._store, self._limits = store, (longest_s, most_bytes)
        self._swept_s = time.monotonic()

    def sweep_if_due(self, stop: Event) -> None:
        """Every two minutes, and at once when the disk runs short."""
        if time.monotonic() - self._swept_s >= _SWEEP_S or self._store.shortfall() > 0:
            self._swept_s = time.monotonic()
            sweep(self._store, *self._limits, stop)


def sweep(store: ListableStore, longest_s: float, most_bytes: float, stop: Event) -> None:
    """Delete working media, oldest first, until the limits hold and the disk has room.

    Evidence is never deleted.
    """
    kept_bytes = sum(file.size for file in store.list("evidence"))
    room = max(most_bytes - kept_bytes, _LEAST_WORKING_SHARE * most_bytes)
    working = sorted(store.list(WORKING), key=lambda file: file.modified_s)
    working_bytes = sum(file.size for file in working)
    disk_room, now_s, early = working_bytes - store.shortfall(), time.time(), 0
    for file in working:
        is_old = now_s - file.modified_s > longest_s
        is_in_the_way = working_bytes > disk_room and now_s - file.modified_s > _SPARED_S
        if stop.is_set() or not (is_old or is_in_the_way or working_bytes > room):
            break
        store.delete(file.key)
        working_bytes -= file.size
        early += not is_old
        _EXPIRED.labels("age" if is_old else "size").inc()
    if early:
        log.warning("the media store is full, so working media expired early", files=early)
    _BYTES.labels("evidence").set(kept_bytes)
    _BYTES.labels(WORKING).set(working_bytes)
