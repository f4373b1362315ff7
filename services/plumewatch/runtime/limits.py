"""Limits on a request's size and time, and on what is held at once, for HTTP and gRPC alike."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import Lock

from plumewatch.runtime.access import Permission
from plumewatch.runtime.faults import Overloaded, TooLarge

MAX_REQUEST_BYTES = 64 * 2**20
CALLS_AT_ONCE = 32
"""For each gRPC method that sets no limit of its own, and each route that takes footage."""
PUSHES_AT_ONCE = 8
"""For one camera over HTTP, so that uploads piling up on its slow link shut out no other."""
UPLOADS = (Permission.PUSH, Permission.INFER)
"""The permissions whose requests carry footage."""
_SMALL_BYTES, _PUBLIC_BYTES = 2**20, 2**14


class Room:
    """Refuses what does not fit, rather than making it wait."""

    def __init__(self, size: int, refusal: str) -> None:
        self._free, self._refusal, self._lock = size, refusal, Lock()

    @contextmanager
    def holding(self, amount: int = 1) -> Iterator[None]:
        with self._lock:
            if amount > self._free:
                raise Overloaded(f"{self._refusal}; try again")
            self._free -= amount
        try:
            yield
        finally:
            with self._lock:
                self._free += amount


class Uploads:
    """Pushed frames have a room apart from footage to analyse, which may stay for minutes."""

    def __init__(self, mebibytes: int) -> None:
        refusal = f"this server holds {mebibytes} MiB of large uploads at once"
        self._rooms: dict[Permission | None, Room] = {
            permission: Room(mebibytes * 2**20, refusal) for permission in UPLOADS
        }

    def holding(
        self, permission: Permission | None, size: int, held: int = 0
    ) -> AbstractContextManager[None]:
        """Room for a request to grow from `held` bytes to `size`."""
        most = _PUBLIC_BYTES if permission is Permission.PUBLIC else _SMALL_BYTES
        most = MAX_REQUEST_BYTES if permission in UPLOADS else most
        if size > most:
            limit = f"{most >> 20} MiB" if most >> 20 else f"{most >> 10} KiB"
            raise TooLarge(f"this request may be at most {limit}")
        # The first MiB is free, so that large uploads never shut out a camera's usual frame.
        extra = size - max(held, _SMALL_BYTES)
        return self._rooms[permission].holding(extra) if extra > 0 else nullcontext()


def seconds_to_send(permission: Permission | None) -> float:
    return 300 if permission in UPLOADS else 30
