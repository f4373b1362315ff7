"""Keyframes that wait on local disk, a file each, for the bus or the store to come back."""

from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from threading import RLock

from google.protobuf.message import DecodeError

from plumewatch.ingest.outcomes import FRAMES_SEEN
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.metrics import gauge
from plumewatch.runtime.store import FolderStore
from plumewatch.v1.ingest_pb2 import Parcel

_SUFFIX = ".parcel"
_BYTES = gauge("spool_bytes", "Keyframes that wait on disk for the bus or the store.")
_LIMIT = gauge("spool_limit_bytes", "The most that the spool may hold.")


class Spool:
    """A keyframe is known by its view and its capture time. One that is lost counts as shed."""

    def __init__(self, folder: Path, limit_bytes: float) -> None:
        self._files, self._limit_bytes = FolderStore(folder), limit_bytes
        self._sizes = defaultdict[str, dict[float, int]](dict)
        self._view_bytes = Counter[str]()
        self._lock = RLock()
        _LIMIT.set(limit_bytes)
        for file in list(self._files.list()):
            view, _, name = file.key.rpartition("/")
            if name.endswith(_SUFFIX):
                self._enter(view, float(name.removesuffix(_SUFFIX)), file.size)
            elif name.endswith(".part"):  # left by a crash
                self._files.delete(file.key)

    def add(self, parcel: Parcel) -> None:
        """When it is full, the view that holds the most loses its oldest."""
        view, time_s = parcel.event.view, parcel.event.picture.time_s
        data = parcel.SerializeToString()
        with self._lock:
            try:
                self._files.put(_key(view, time_s), data)
            except Unavailable:
                FRAMES_SEEN.labels("shed").inc()
                return
            self._enter(view, time_s, len(data))
            while self._view_bytes.total() > self._limit_bytes:
                [(largest, _)] = self._view_bytes.most_common(1)
                self.remove(largest, min(self._sizes[largest]))
                FRAMES_SEEN.labels("shed").inc()

    def times(self, view: str) -> list[float]:
        """Oldest first."""
        with self._lock:
            return sorted(self._sizes[view])

    def waiting(self) -> list[tuple[str, float]]:
        with self._lock:
            return [(view, time_s) for view, sizes in self._sizes.items() for time_s in sizes]

    def read(self, view: str, time_s: float) -> Parcel | None:
        """None if it has gone."""
        with self._lock:
            if time_s not in self._sizes[view]:
                return None
            with suppress(FileNotFoundError, Unavailable, DecodeError):
                parcel = Parcel.FromString(self._files.get(_key(view, time_s)))
                if parcel.event.view == view:
                    return parcel
            self.remove(view, time_s)
            FRAMES_SEEN.labels("shed").inc()
            return None

    def remove(self, view: str, time_s: float) -> None:
        with self._lock:
            if time_s in self._sizes[view]:
                self._view_bytes[view] -= self._sizes[view].pop(time_s)
                _BYTES.set(self._view_bytes.total())
                with suppress(Unavailable):
                    self._files.delete(_key(view, time_s))

    def _enter(self, view: str, time_s: float, size: int) -> None:
        self._view_bytes[view] += size - self._sizes[view].get(time_s, 0)
        self._sizes[view][time_s] = size
        _BYTES.set(self._view_bytes.total())


def _key(view: str, time_s: float) -> str:
    return f"{view}/{time_s!r}{_SUFFIX}"
