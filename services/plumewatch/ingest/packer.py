"""The store as one camera's screeners see it: what they put goes out with the next event."""

from contextlib import suppress

from plumewatch.ingest.outbox import Outbox
from plumewatch.runtime.faults import Unavailable
from plumewatch.v1.events_pb2 import KeyframeEvent
from plumewatch.v1.ingest_pb2 import Parcel


class Packer:
    def __init__(self, outbox: Outbox, is_live: bool) -> None:
        """A live camera cannot wait for a server, so for it nothing raises Unavailable."""
        self._outbox, self._is_live = outbox, is_live
        self._media: dict[str, bytes] = {}

    def put(self, key: str, data: bytes) -> None:
        self._media[key] = data

    def get(self, key: str) -> bytes:
        if not self._is_live:
            return self._outbox.store.get(key)
        if not self._outbox.holdup:
            with suppress(Unavailable), self._outbox.attempt():
                return self._outbox.store.get(key)
        raise FileNotFoundError(key)  # better to go on without a past

    def delete(self, key: str) -> None:
        self._media.pop(key, None)

    def send(self, event: KeyframeEvent) -> bool:
        """Says whether it was published, as against spooled."""
        parcel, self._media = Parcel(event=event, media=self._media), {}
        if self._is_live:
            return self._outbox.send_or_spool(parcel)
        self._outbox.send(parcel)
        return True
