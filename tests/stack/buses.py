"""Helpers for the tests of the bus."""

from contextlib import contextmanager
from threading import Event, Thread

from plumewatch.runtime.kafka_cluster import KafkaCluster
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.topics import KEYFRAMES
from plumewatch.v1.events_pb2 import KeyframeEvent


def cluster(kafka, prefix, **settings):
    settings = {"kafka_brokers": kafka.address, "kafka_partitions": 2, **settings}
    return KafkaCluster(Settings(kafka_prefix=prefix, **settings))


def once(items):
    """Kafka may repeat an event after a rebalance, which a busy machine brings on."""
    return list(dict.fromkeys(items))


def send(bus, view, *frames):
    for frame in frames:
        bus.publish(KEYFRAMES, view, KeyframeEvent(view=view, frame=frame))


@contextmanager
def consuming(bus, handle, on_share=None):
    stop = Event()
    consumer = Thread(target=bus.consume, args=(KEYFRAMES, handle, stop, on_share), daemon=True)
    consumer.start()
    try:
        yield
    finally:
        stop.set()
        consumer.join(120)
    assert not consumer.is_alive()
