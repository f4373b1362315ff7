"""The bus inside one process: a bounded queue for each topic. A dead letter is only logged."""

import queue
import time
from collections.abc import Callable
from threading import Event

from plumewatch.runtime.bus import RETRY_S, Owns, deliver, log
from plumewatch.runtime.faults import Overloaded
from plumewatch.runtime.topics import TOPICS, E, Topic


class LocalBus:
    def __init__(self, capacity: int = 256) -> None:
        self._queues = {name: queue.Queue[tuple[str, bytes]](capacity) for name in TOPICS}

    def publish(self, topic: Topic[E], key: str, event: E) -> None:
        try:
            self._queues[topic.name].put_nowait((key, event.SerializeToString()))
        except queue.Full:
            raise Overloaded(f"the queue of {topic.name} is full") from None

    def consume(
        self,
        topic: Topic[E],
        handle: Callable[[E], None],
        stop: Event,
        on_share: Callable[[Owns], None] | None = None,
    ) -> None:
        """After `stop` it empties the queue, which no later process could."""
        if on_share:
            on_share(lambda _: True)
        waiting = self._queues[topic.name]
        while not (stop.is_set() and waiting.empty()):
            try:
                key, payload = waiting.get(timeout=0.1)
            except queue.Empty:
                continue
            while not deliver(topic, key, payload, handle, set_aside=lambda _: None):
                time.sleep(RETRY_S)
            waiting.task_done()

    def check(self) -> None:
        """Queues do not fail."""

    def close(self) -> None:
        for name, waiting in self._queues.items():
            if waiting.unfinished_tasks:
                log.warning("events left unhandled", topic=name, count=waiting.unfinished_tasks)
