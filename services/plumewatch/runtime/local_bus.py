"""The bus inside one process: a bounded queue for each topic. A dead letter is only logged."""

import time
from collections import defaultdict, deque
from collections.abc import Callable
from pathlib import Path
from threading import Condition, Event

from plumewatch.runtime.bus import EVENTS, LAG, RETRY_S, Courier, Owns
from plumewatch.runtime.faults import Overloaded
from plumewatch.runtime.journal import Journal
from plumewatch.runtime.topics import E, Topic

CAPACITY, KEY_CAPACITY = 20_000, 500
MOST_CRASHES = 5


class _Queue:
    """Events' ids, in a line for each key. The key that has had the least time goes next.

    Plain turns would starve a view that spends each of its own on passing a keyframe on as late.
    """

    def __init__(self) -> None:
        self.lines: dict[str, deque[int]] = {}
        self.size = 0
        self._spent_s: dict[str, float] = {}
        self._least_s = 0.0

    def append(self, key: str, event_id: int) -> None:
        self.lines.setdefault(key, deque()).append(event_id)
        self._spent_s.setdefault(key, self._least_s)  # a key saves up no time while it is idle
        self.size += 1

    def take_turn(self) -> tuple[str, int]:
        """The event stays in its line."""
        key = min(self.lines, key=self._spent_s.__getitem__)
        self._least_s = self._spent_s[key]
        self._spent_s = {
            each: spent_s
            for each, spent_s in self._spent_s.items()
            if each in self.lines or spent_s > self._least_s
        }
        return key, self.lines[key][0]

    def charge(self, key: str, span_s: float) -> None:
        self._spent_s[key] = self._spent_s.get(key, self._least_s) + span_s

    def first(self, key: str) -> int | None:
        return self.lines[key][0] if key in self.lines else None

    def pop(self, key: str) -> int:
        event_id = self.lines[key].popleft()
        if not self.lines[key]:
            del self.lines[key]
        self.size -= 1
        if not self.size:
            self._spent_s.clear()
        return event_id


class LocalBus:
    def __init__(self, path: Path, clock: Callable[[], float] = time.monotonic) -> None:
        """An event stays in the file at `path` from its publishing to the end of its handling."""
        self._journal, self._clock = Journal(path), clock
        self._queues = defaultdict[str, _Queue](_Queue)
        self._changed = Condition()
        self._courier = Courier(set_aside=lambda _: None)
        for event_id, topic, key in self._journal.waiting():
            self._queues[topic].append(key, event_id)

    def publish(self, topic: Topic[E], key: str, event: E) -> None:
        payload = event.SerializeToString()
        with self._changed:
            queue = self._queues[topic.name]
            self._make_room(topic, queue, key)
            added = self._journal.add(topic.name, key, time.time(), payload, not topic.expendable)
            queue.append(key, added)
            LAG.labels(topic.name).set(queue.size)
            self._changed.notify_all()

    def consume(
        self,
        topic: Topic[E],
        handle: Callable[[E], None],
        stop: Event,
        on_share: Callable[[Owns], None] | None = None,
    ) -> None:
        self._courier.begin(topic)
        if on_share:
            on_share(lambda _: True)
        while not stop.is_set():
            with self._changed:
                queue = self._queues[topic.name]
                LAG.labels(topic.name).set(queue.size)
                if not queue.size:
                    self._courier.forget(topic)
                    self._changed.wait(0.2)
                    continue
                key, event_id = queue.take_turn()
                published_s, payload, crashes = self._journal.begin(event_id)
            handler = handle if crashes < MOST_CRASHES else _give_up
            started_s = self._clock()
            is_done = self._courier.deliver(topic, key, payload, published_s, handler)
            with self._changed:
                queue.charge(key, self._clock() - started_s if is_done else RETRY_S)
                if not is_done:
                    self._journal.put_back(event_id)
                elif queue.first(key) == event_id:  # unless it was shed meanwhile
                    self._journal.settle(queue.pop(key))
            if not is_done:
                stop.wait(RETRY_S)

    def check(self) -> None:
        self._courier.check()

    def close(self) -> None:
        with self._changed:
            self._journal.close()

    def _make_room(self, topic: Topic[E], queue: _Queue, key: str) -> None:
        if not topic.expendable:
            if queue.size >= CAPACITY or len(queue.lines.get(key, ())) >= KEY_CAPACITY:
                raise Overloaded(f"the queue of {topic.name} is full")
        elif queue.size >= CAPACITY:
            longest = max(queue.lines, key=lambda each: len(queue.lines[each]))
            self._journal.settle(queue.pop(longest))
            EVENTS.labels(topic.name, "shed").inc()


def _give_up(_: object) -> None:
    raise RuntimeError(f"the process has died {MOST_CRASHES} times with this event in hand")
