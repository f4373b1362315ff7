"""The bus on Kafka. It connects when first used, and again after any fault."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from threading import Event, Lock

from kafka import (
    ConsumerRebalanceListener,
    KafkaAdminClient,
    KafkaConsumer,
    KafkaProducer,
    OffsetAndMetadata,
    TopicPartition,
)
from kafka.errors import CommitFailedError, KafkaError, RebalanceInProgressError
from kafka.partitioner.default import murmur2
from kafka.structs import MemberState

from plumewatch.runtime.bus import LAG, RETRY_S, Courier, Owns
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.kafka_cluster import TIMEOUT_MS, KafkaCluster
from plumewatch.runtime.kafka_turns import Turns
from plumewatch.runtime.metrics import gauge
from plumewatch.runtime.topics import DEAD_LETTERS, E, Topic

_LAG_S = 2
_LONGEST_REBALANCE_S = 20
_PARTITIONS = gauge("partitions", "Partitions that this replica consumes.", "topic")


class KafkaBus:
    def __init__(self, cluster: KafkaCluster) -> None:
        self._cluster = cluster
        self._connecting = Lock()
        self._producer: KafkaProducer | None = None
        self._admin: KafkaAdminClient | None = None
        self._stalled: dict[str, str] = {}
        self._courier = Courier(lambda letter: self.publish(DEAD_LETTERS, letter.key, letter))

    def publish(self, topic: Topic[E], key: str, event: E) -> None:
        self.publish_bytes(topic.name, key, event.SerializeToString())

    def publish_bytes(self, topic: str, key: str, payload: bytes) -> None:
        with self._cluster.faults():
            sent = self._connect().send(self._cluster.full_name(topic), payload, key.encode())
            sent.get(timeout=2 * TIMEOUT_MS / 1000)

    def consume(
        self,
        topic: Topic[E],
        handle: Callable[[E], None],
        stop: Event,
        on_share: Callable[[Owns], None] | None = None,
    ) -> None:
        self._courier.begin(topic)
        self._stalled[topic.name] = f"joining the consumers of {topic.name}"
        while not stop.is_set():
            try:
                with self._cluster.faults():
                    self._connect()
                    consumer = self._cluster.consumer(topic.name)
                    try:
                        self._follow(consumer, topic, handle, stop, on_share)
                    finally:
                        consumer.close(autocommit=False, timeout_ms=2000)
            except Unavailable as error:
                self._stalled[topic.name] = str(error)
                stop.wait(RETRY_S)

    def check(self) -> None:
        with self._cluster.faults():
            self._connect()
            self._admin = self._admin or self._cluster.admin()
            self._admin.describe_cluster()
        for cause in list(self._stalled.values()):
            raise Unavailable(cause)
        self._courier.check()

    def close(self) -> None:
        if self._producer:
            with suppress(KafkaError):
                self._producer.close(timeout=2)
        if self._admin:
            self._admin.close()

    def _connect(self) -> KafkaProducer:
        with self._connecting:
            if self._producer is None:
                self._cluster.create_topics()
                self._producer = self._cluster.producer()
            return self._producer

    def _follow(
        self,
        consumer: KafkaConsumer,
        topic: Topic[E],
        handle: Callable[[E], None],
        stop: Event,
        on_share: Callable[[Owns], None] | None,
    ) -> None:
        name, share, turns = self._cluster.full_name(topic.name), _Share(), Turns(consumer)
        consumer.subscribe([name], listener=share)
        known, measured_s, unsettled_s = None, 0.0, None
        while not stop.is_set():
            batches = turns.poll()
            is_member = consumer.group_metadata().state == MemberState.STABLE
            unsettled_s = None if is_member else unsettled_s or time.monotonic()
            # When a broker's return changes the metadata, kafka-python may leave its rejoin half
            # done, for good and with no error. A new consumer starts clean.
            if unsettled_s and time.monotonic() - unsettled_s > _LONGEST_REBALANCE_S:
                raise TimeoutError(f"could not join the consumers of {topic.name}")
            if share.partitions is not known:
                known = share.partitions
                self._stalled.pop(topic.name, None)
                self._courier.forget(topic)
                _PARTITIONS.labels(topic.name).set(len(known or ()))
                if on_share:
                    on_share(partial(_owns, known or (), len(consumer.partitions_for_topic(name))))
            if time.monotonic() - measured_s >= _LAG_S:
                measured_s = time.monotonic()
                with suppress(KafkaError):
                    LAG.labels(topic.name).set(_lag(consumer))
            for partition, [record] in batches.items():
                key = (record.key or b"").decode(errors="replace")
                with turns.taken_by(partition):
                    is_done = self._courier.deliver(
                        topic, key, record.value or b"", record.timestamp / 1000, handle
                    )
                if is_done:
                    # If the partition has moved, its new owner repeats the event, harmlessly.
                    with suppress(CommitFailedError, RebalanceInProgressError):
                        done = {partition: OffsetAndMetadata(record.offset + 1)}
                        consumer.commit(done, timeout_ms=TIMEOUT_MS)
                else:
                    if partition in consumer.assignment():
                        consumer.seek(partition, record.offset)
                    stop.wait(RETRY_S)


class _Share(ConsumerRebalanceListener):  # type: ignore[misc]
    """Changes only when Kafka gives a new one, so cameras are kept through an outage."""

    partitions: set[int] | None = None

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self.partitions = {partition.partition for partition in assigned}

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        pass

    def on_partitions_lost(self, lost: Collection[TopicPartition]) -> None:
        pass


def _lag(consumer: KafkaConsumer) -> int:
    """As of the last fetch."""
    lag = 0
    for partition in consumer.assignment():
        end = consumer.highwater(partition)
        position = None if end is None else consumer.position(partition, timeout_ms=100)
        lag += 0 if position is None else max(0, end - position)
    return lag


def _owns(partitions: Collection[int], count: int, key: str) -> bool:
    """The rule by which every Kafka producer picks a key's partition."""
    return (murmur2(key.encode()) & 0x7FFFFFFF) % count in partitions
