"""Shares a busy consumer's time evenly between its partitions."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka import KafkaConsumer, TopicPartition

TURN_S = 2.0
_POLL_MS = 500
# No partition stays paused while the consumer has time to spare.
_BRIEF_POLL_MS = 10


class Turns:
    """Left alone, the library drains a whole fetch of one partition while the others go stale."""

    def __init__(self, consumer: KafkaConsumer) -> None:
        self._consumer = consumer
        self._spent_s = defaultdict[TopicPartition, float](float)

    def poll(self) -> dict[TopicPartition, list[Any]]:
        """At most one event, so that a slow handler never holds any that have moved elsewhere."""
        paused = self._consumer.paused()
        batches: dict[TopicPartition, list[Any]] = self._consumer.poll(
            timeout_ms=_BRIEF_POLL_MS if paused else _POLL_MS, max_records=1
        )
        if not batches:
            # Each has had its turn, or wants none.
            self._spent_s.clear()
            self._consumer.resume(*self._consumer.paused())
        return batches

    @contextmanager
    def taken_by(self, partition: TopicPartition) -> Iterator[None]:
        started_s = time.monotonic()
        yield
        self._spent_s[partition] += time.monotonic() - started_s
        if self._spent_s[partition] >= TURN_S and partition in self._consumer.assignment():
            self._consumer.pause(partition)
