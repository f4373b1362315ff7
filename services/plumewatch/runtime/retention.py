"""Keeps the media store within its age and size limits."""

import time
from threading import Event

import structlog

from plumewatch.runtime.metrics import counter, gauge
from plumewatch.runtime.store import WORKING, ListableStore

log = structlog.get_logger(__name__)
_BYTES = gauge("media_bytes", "Size of the media store after the last sweep.", "part")
_EXPIRED = counter("media_expired", "Working files deleted.", "limit")
# Live analysis needs the last minutes, so evidence may not squeeze working media below this share.
_LEAST_WORKING_SHARE = 0.1


def sweep(store: ListableStore, longest_s: float, most_bytes: float, stop: Event) -> None:
    """Delete working media, oldest first, until both limits hold. Evidence is never deleted."""
    kept_bytes = sum(file.size for file in store.list("evidence"))
    room = max(most_bytes - kept_bytes, _LEAST_WORKING_SHARE * most_bytes)
    working = sorted(store.list(WORKING), key=lambda file: file.modified_s)
    working_bytes = sum(file.size for file in working)
    expiry_s, early = time.time() - longest_s, 0
    for file in working:
        is_old = file.modified_s < expiry_s
        if stop.is_set() or not (is_old or working_bytes > room):
            break
        store.delete(file.key)
        working_bytes -= file.size
        early += not is_old
        _EXPIRED.labels("age" if is_old else "size").inc()
    if early:
        log.warning("the media store is full, so working media expired early", files=early)
    _BYTES.labels("evidence").set(kept_bytes)
    _BYTES.labels(WORKING).set(working_bytes)
