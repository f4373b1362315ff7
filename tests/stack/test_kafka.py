"""What Kafka adds to the bus's contract."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from kafka.structs import MemberState

from plumewatch.runtime import kafka_bus, kafka_turns
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.kafka_bus import KafkaBus
from plumewatch.runtime.kafka_cluster import KafkaCluster
from plumewatch.runtime.topics import KEYFRAMES, TOPICS
from plumewatch.v1.events_pb2 import KeyframeEvent
from tests.stack.buses import cluster, consuming, once, send
from tests.stack.deployments import PLUMEWATCH
from tests.stack.processes import eventually


@pytest.fixture
def bus(kafka, unique):
    with closing(KafkaBus(cluster(kafka, unique))) as bus:
        yield bus


def test_replicas_that_start_together_all_create_the_topics(kafka, unique):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: cluster(kafka, unique).create_topics(), range(3)))
    cluster(kafka, unique, kafka_partitions=5).create_topics()
    with closing(cluster(kafka, unique).admin()) as admin:
        assert {f"{unique}.{name}" for name in TOPICS} <= set(admin.list_topics())
        assert len(admin.describe_topics([f"{unique}.keyframes"])[0]["partitions"]) == 2


def test_two_consumers_split_the_keys_and_each_knows_its_own(bus):
    seen, shares, views = ([], []), ([], []), [f"camera-{n}" for n in range(12)]

    def owned(member):
        return {view for view in views if shares[member] and shares[member][-1](view)}

    with (
        consuming(bus, seen[0].append, shares[0].append),
        consuming(bus, seen[1].append, shares[1].append),
    ):
        eventually(lambda: owned(0) and owned(1) and owned(0) ^ owned(1) == set(views))
        for view in views:
            send(bus, view, 0)
        eventually(lambda: {event.view for event in seen[0] + seen[1]} == set(views))
        assert [{event.view for event in events} for events in seen] == [owned(0), owned(1)]


def test_partitions_with_a_backlog_take_turns(bus, monkeypatch):
    for frame in range(24):
        send(bus, f"camera-{frame % 8}", frame)
    monkeypatch.setattr(kafka_turns, "TURN_S", 0)
    seen = []
    with consuming(bus, lambda event: seen.append(event.frame)):
        eventually(lambda: len(set(seen)) == 24)
    # Camera 0 is in one partition and camera 1 in the other, which hold 12 events each.
    assert {0, 1} <= set(once(seen)[:8])


def test_an_event_that_the_broker_refuses_is_an_error(bus):
    with pytest.raises(ValueError, match="at most"):
        bus.publish(KEYFRAMES, "a", KeyframeEvent(id="x" * 1_500_000))


def test_dead_letters_are_listed_then_replayed_once(bus, kafka, unique):
    def dead_letters(action):
        env = {"PLUMEWATCH_KAFKA_BROKERS": kafka.address, "PLUMEWATCH_KAFKA_PREFIX": unique}
        command = [PLUMEWATCH, "dead-letters", action]
        return subprocess.check_output(command, env=os.environ | env, text=True).splitlines()

    def handle(event):
        seen.append(event.frame)
        if seen == [1]:
            raise KeyError("a fault that is then fixed")

    seen = []
    with consuming(bus, handle):
        send(bus, "a", 1, 2)
        eventually(lambda: once(seen) == [1, 2])
        [letter] = map(json.loads, dead_letters("list"))
        assert (letter["topic"], letter["key"]) == ("keyframes", "a")
        assert letter["event"] == {"view": "a", "frame": "1"}
        assert "a fault that is then fixed" in letter["cause"]
        assert dead_letters("replay") == ["replayed 1"]

        bus.publish_bytes("keyframes", "a", b"\xff not an event")
        send(bus, "a", 3)
        eventually(lambda: 3 in seen and seen.count(1) >= 2)
        assert [json.loads(line)["event"] for line in dead_letters("discard")] == [None]
        assert dead_letters("list") == []


def test_tls_and_sasl(kafka, unique):
    def connect(**changes):
        settings = {"kafka_brokers": kafka.secure_address, "kafka_ca_file": kafka.ca_file}
        settings |= {"kafka_sasl_mechanism": "PLAIN", "kafka_username": "tester"}
        settings |= {"kafka_password": "sasl-secret", **changes}
        return closing(KafkaBus(cluster(kafka, unique, **settings)))

    seen = []
    with connect() as bus, consuming(bus, seen.append):
        send(bus, "a", 1)
        eventually(lambda: seen)
    for mistake in ({"kafka_password": "mistyped"}, {"kafka_ca_file": None}):
        with connect(**mistake) as bus, pytest.raises(Unavailable, match="TLS or SASL") as caught:
            bus.check()
        assert "mistyped" not in str(caught.value)


def test_a_consumer_whose_rejoin_was_left_half_done_is_replaced(bus, monkeypatch):
    def consumer(self, topic, make=KafkaCluster.consumer):
        consumers.append(make(self, topic))
        return consumers[-1]

    def strand(event):
        """As the library leaves it, now and then, after a long outage."""
        if not seen:
            consumers[-1]._coordinator.state = MemberState.REBALANCING
        seen.append((event.frame, len(consumers)))

    consumers, seen = [], []
    monkeypatch.setattr(KafkaCluster, "consumer", consumer)
    monkeypatch.setattr(kafka_bus, "_LONGEST_REBALANCE_S", 5)
    with consuming(bus, strand):
        send(bus, "a", 1)
        [(_, stranded)] = eventually(lambda: seen[:1])
        eventually(lambda: len(consumers) > stranded)
        send(bus, "a", 2)
        eventually(lambda: 2 in dict(seen))


def test_a_broker_that_is_killed_loses_nothing(bus, kafka):
    def is_taken():
        with suppress(Unavailable):
            send(bus, "a", 3)
            return True

    seen = []
    with consuming(bus, lambda event: seen.append(event.frame)):
        send(bus, "a", 1)
        kafka.stop(signal.SIGKILL)
        try:
            with pytest.raises(Unavailable):
                send(bus, "a", 2)
            with pytest.raises(Unavailable):
                bus.check()
        finally:
            kafka.start()
        eventually(is_taken)
        eventually(lambda: {1, 3} <= set(seen))
