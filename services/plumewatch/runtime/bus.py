"""How services pass events: at least once, and in order for each key."""

import time
from collections.abc import Callable
from threading import Event
from typing import Protocol

import structlog

from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.metrics import counter, gauge, start_at_zero, timer
from plumewatch.runtime.topics import E, Topic
from plumewatch.v1.events_pb2 import DeadLetter

Owns = Callable[[str], bool]
"""Whether events with a key come to this replica."""

RETRY_S = 1.0
_STUCK_AFTER_TRIES = 3
log = structlog.get_logger(__name__)
EVENTS = counter("events", "Events consumed, by outcome.", "topic", "outcome")
LAG = gauge("consumer_lag", "Events that wait in this replica's partitions.", "topic")
_AGE = gauge(
    "event_age_seconds", "How long ago the event in hand was published; 0 when idle.", "topic"
)
_WAIT = timer("event_wait_seconds", "From publishing an event to the end of its handling.", "topic")
_SECONDS = timer("event_seconds", "Time to handle an event.", "topic")


class Bus(Protocol):
    def publish(self, topic: Topic[E], key: str, event: E) -> None:
        """Returns once the bus has the event. Raises Unavailable if it may not."""

    def consume(
        self,
        topic: Topic[E],
        handle: Callable[[E], None],
        stop: Event,
        on_share: Callable[[Owns], None] | None = None,
    ) -> None:
        """Handle events until `stop`. `on_share` hears each change in this replica's share.

        When `handle` raises Unavailable, it gets the same event again. When it raises anything
        else, the event is set aside and the next one follows.
        """

    def check(self) -> None:
        """Raises Unavailable unless events can flow."""

    def close(self) -> None: ...


class Courier:
    """Hands a bus's events to their handlers, and deals with each kind of failure."""

    def __init__(self, set_aside: Callable[[DeadLetter], None]) -> None:
        self._set_aside = set_aside
        self._failures: dict[str, tuple[int, str]] = {}
        self._in_hand_s: dict[str, float] = {}

    def begin(self, topic: Topic[E]) -> None:
        def age_s() -> float:
            now_s = time.time()
            return now_s - self._in_hand_s.get(topic.name, now_s)

        _AGE.labels(topic.name).set_function(age_s)
        start_at_zero(EVENTS, [topic.name], ("handled", "retried", "dead", "shed"))
        for metric in (LAG, _SECONDS, _WAIT):
            start_at_zero(metric, [topic.name])

    def deliver(
        self,
        topic: Topic[E],
        key: str,
        payload: bytes,
        published_s: float,
        handle: Callable[[E], None],
    ) -> bool:
        """One attempt at one event. False means that it must be tried again."""
        self._in_hand_s[topic.name] = published_s
        try:
            with _SECONDS.labels(topic.name).time():
                handle(topic.event.FromString(payload))
            outcome = "handled"
        except Unavailable as error:
            count, _ = self._failures.get(topic.name, (0, ""))
            self._failures[topic.name] = count + 1, str(error)
            EVENTS.labels(topic.name, "retried").inc()
            return False
        except Exception as error:
            log.exception("event set aside", topic=topic.name, key=key)
            letter = DeadLetter(topic=topic.name, key=key, payload=payload, time_s=time.time())
            letter.cause = f"{type(error).__name__}: {error}"[:1000]
            self._set_aside(letter)
            outcome = "dead"
        self.forget(topic)
        EVENTS.labels(topic.name, outcome).inc()
        _WAIT.labels(topic.name).observe(max(0, time.time() - published_s))
        return True

    def forget(self, topic: Topic[E]) -> None:
        self._failures.pop(topic.name, None)
        self._in_hand_s.pop(topic.name, None)

    def check(self) -> None:
        """A back end may answer its probe and still refuse the work, as with a missing right."""
        for topic, (count, cause) in list(self._failures.items()):
            if count >= _STUCK_AFTER_TRIES:
                raise Unavailable(f"{topic} is stuck: {cause}")
