"""One contract for events: queues in one process, and Kafka."""

from contextlib import closing

import pytest

from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.kafka_bus import KafkaBus
from plumewatch.runtime.local_bus import LocalBus
from plumewatch.runtime.metrics import REGISTRY
from tests.stack.buses import cluster, consuming, once, send
from tests.stack.processes import eventually


@pytest.fixture(params=["queues", "kafka"])
def start(request, unique, tmp_path):
    """Each call is the bus of another process."""
    if request.param == "queues":
        return lambda: closing(LocalBus(tmp_path / "events.sqlite"))
    return lambda: closing(KafkaBus(cluster(request.getfixturevalue("kafka"), unique)))


@pytest.fixture
def bus(start):
    with start() as bus:
        yield bus


def test_each_keys_events_come_in_order_and_a_lone_consumer_owns_every_key(bus):
    seen, shares = [], []
    for frame in range(20):
        for view in "abc":
            send(bus, view, frame)
    with consuming(bus, seen.append, shares.append):
        eventually(lambda: len({(event.view, event.frame) for event in list(seen)}) == 60)
        bus.check()
    for view in "abc":
        assert once(event.frame for event in seen if event.view == view) == list(range(20))
        assert shares[-1](view)


def test_the_next_process_gets_what_the_last_did_not_finish(start):
    def handle_only_the_first(event):
        tried.append(event.frame)
        if event.frame > 1:
            raise Unavailable("the database is down")

    tried, seen = [], []
    with start() as bus, consuming(bus, handle_only_the_first):
        send(bus, "a", 1, 2, 3)
        eventually(lambda: 2 in tried)
    with start() as bus, consuming(bus, lambda event: seen.append(event.frame)):
        eventually(lambda: 3 in seen)
    assert once(seen) == [2, 3]


def test_an_outage_repeats_the_event_and_poison_is_set_aside(bus):
    def dead_count():
        labels = {"topic": "keyframes", "outcome": "dead"}
        return REGISTRY.get_sample_value("plumewatch_events_total", labels) or 0

    def handle(event):
        tried.append(event.frame)
        if tried == [1]:
            raise Unavailable("Triton is down")
        if event.frame == 2:
            raise ValueError("poison")

    tried, dead_before = [], dead_count()
    send(bus, "a", 1, 2, 3)
    with consuming(bus, handle):
        eventually(lambda: 3 in tried)
    assert (tried[:2], once(tried)) == ([1, 1], [1, 2, 3])
    assert dead_count() == dead_before + tried.count(2)


def test_a_consumer_that_keeps_failing_is_not_ready(bus):
    def handle(event):
        if not mended:
            raise Unavailable("access denied")

    def problem():
        try:
            return bus.check()
        except Unavailable as error:
            return str(error)

    mended = False
    send(bus, "a", 1)
    with consuming(bus, handle):
        eventually(lambda: problem() == "keyframes is stuck: access denied")
        mended = True
        eventually(lambda: not problem())


def test_waiting_events_show_in_the_metrics(bus):
    def handle(_):
        if not mended:
            raise Unavailable("Triton is down")

    def metric(name):
        return REGISTRY.get_sample_value(f"plumewatch_{name}", {"topic": "keyframes"})

    mended = False
    send(bus, "a", *range(5))
    with consuming(bus, handle):
        eventually(lambda: (metric("consumer_lag") or 0) >= 4 and metric("event_age_seconds") > 0)
        mended = True
        eventually(lambda: metric("consumer_lag") == metric("event_age_seconds") == 0)
