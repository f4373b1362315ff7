"""The bus inside one process: a bounded queue for each topic. A dead letter is only logged."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from threading import Condition, Event

from google.protobuf.message import DecodeError

from plumewatch.runtime.bus import RETRY_S, Courier, Owns, log
from plumewatch.runtime.faults import Overloaded, Unavailable
from plumewatch.runtime.store import MediaStore
from plumewatch.runtime.topics import LATE_KEYFRAMES, TOPICS, E, Topic
from plumewatch.v1.events_pb2 import Backlog

# A backlog must fit in the late queue, or it would stand in the way of live keyframes.
_CAPACITY, _LATE_CAPACITY = 500, 20_000
_BACKLOG_KEY = "state/backlog"


class LocalBus:
    def __init__(self, store: MediaStore) -> None:
        """What is queued at `close` waits in `store` for the next start."""
        self._store = store
        self._queues = {name: deque[Backlog.Entry]() for name in TOPICS}
        self._changed = Condition()
        self._courier = Courier(set_aside=lambda _: None)
        with suppress(FileNotFoundError, DecodeError):
            for entry in Backlog.FromString(store.get(_BACKLOG_KEY)).entries:
                self._queues[entry.topic].append(entry)

    def publish(self, topic: Topic[E], key: str, event: E) -> None:
        capacity = _LATE_CAPACITY if topic.name == LATE_KEYFRAMES.name else _CAPACITY
        entry = Backlog.Entry(topic=topic.name, key=key, payload=event.SerializeToString())
        with self._changed:
            if len(self._queues[topic.name]) >= capacity:
                raise Overloaded(f"the queue of {topic.name} is full")
            self._queues[topic.name].append(entry)
            self._changed.notify_all()

    def consume(
        self,
        topic: Topic[E],
        handle: Callable[[E], None],
        stop: Event,
        on_share: Callable[[Owns], None] | None = None,
    ) -> None:
        if on_share:
            on_share(lambda _: True)
        queue = self._queues[topic.name]
        while not stop.is_set():
            with self._changed:
                if not self._changed.wait_for(lambda: queue, timeout=0.2):
                    continue
            if self._courier.deliver(topic, queue[0].key, queue[0].payload, handle):
                with self._changed:
                    queue.popleft()
            else:
                stop.wait(RETRY_S)

    def check(self) -> None:
        self._courier.check()

    def close(self) -> None:
        with self._changed:
            entries = [entry for queue in self._queues.values() for entry in queue]
        try:
            self._store.put(_BACKLOG_KEY, Backlog(entries=entries).SerializeToString())
        except Unavailable as error:
            log.error("queued events could not be kept", count=len(entries), cause=str(error))
