"""Reads the dead-letter topic, and sends its events back."""

from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition

from plumewatch.runtime.kafka_bus import KafkaBus
from plumewatch.runtime.kafka_cluster import TIMEOUT_MS, KafkaCluster
from plumewatch.runtime.messages import timestamp
from plumewatch.runtime.topics import DEAD_LETTERS, TOPICS
from plumewatch.v1.events_pb2 import DeadLetter


def waiting_letters(cluster: KafkaCluster, settle: bool = False) -> Iterator[DeadLetter]:
    """Oldest first. With `settle`, a letter waits no more once the caller asks for the next."""
    with cluster.faults():
        cluster.create_topics()
        with closing(cluster.consumer(DEAD_LETTERS.name)) as consumer:
            name = cluster.full_name(DEAD_LETTERS.name)
            partitions = [TopicPartition(name, n) for n in consumer.partitions_for_topic(name)]
            # Letters that die again meanwhile lie past these ends, and wait for the next time.
            for partition, end in consumer.end_offsets(partitions).items():
                yield from _read(consumer, partition, end, settle)


def replay(cluster: KafkaCluster) -> int:
    """Returns how many events went back to their topics."""
    count = 0
    with closing(KafkaBus(cluster)) as bus:
        for letter in waiting_letters(cluster, settle=True):
            bus.publish_bytes(letter.topic, letter.key, letter.payload)
            count += 1
    return count


def described(letter: DeadLetter) -> dict[str, Any]:
    """`event` is null for bytes that are not an event of their topic."""
    event = None
    with suppress(DecodeError, KeyError):
        message = TOPICS[letter.topic].event.FromString(letter.payload)
        event = MessageToDict(message, preserving_proto_field_name=True)
    when = timestamp(letter.time_s).ToJsonString()
    return {
        "time": when,
        "topic": letter.topic,
        "key": letter.key,
        "cause": letter.cause,
        "event": event,
    }


def _read(
    consumer: KafkaConsumer, partition: TopicPartition, end: int, settle: bool
) -> Iterator[DeadLetter]:
    consumer.assign([partition])
    while consumer.position(partition) < end:
        for record in consumer.poll(timeout_ms=TIMEOUT_MS, max_records=1).get(partition, []):
            yield DeadLetter.FromString(record.value)
            if settle:
                consumer.commit({partition: OffsetAndMetadata(record.offset + 1)}, TIMEOUT_MS)
