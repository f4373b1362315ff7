"""What the queues of `up` add to the bus's contract."""

import itertools
import signal
import subprocess
import sys
from collections import Counter
from contextlib import closing
from threading import Event

import pytest

from plumewatch.runtime import local_bus
from plumewatch.runtime.faults import Overloaded, Unavailable
from plumewatch.runtime.local_bus import LocalBus
from plumewatch.runtime.metrics import REGISTRY
from plumewatch.runtime.topics import KEYFRAMES, LATE_KEYFRAMES
from plumewatch.v1.events_pb2 import KeyframeEvent
from tests.stack.buses import send

KILLED_AT_FRAME = """
import os, sys, threading
from plumewatch.runtime.local_bus import LocalBus
from plumewatch.runtime.topics import KEYFRAMES
bus = LocalBus(sys.argv[1])
for frame in sys.argv[3:]:
    bus.publish(KEYFRAMES, "a", KEYFRAMES.event(frame=int(frame)))
def handle(event):
    if event.frame == int(sys.argv[2]):
        os.kill(os.getpid(), 9)
    print(event.frame, flush=True)
bus.consume(KEYFRAMES, handle, threading.Event())
"""
ON_A_FULL_DISK = """
import resource, sys, threading
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.local_bus import LocalBus
from plumewatch.runtime.topics import KEYFRAMES
bus, stop = LocalBus(sys.argv[1]), threading.Event()
def publish(frame):
    try:
        bus.publish(KEYFRAMES, "a", KEYFRAMES.event(view="a", frame=frame))
    except Unavailable:
        print("refused", frame)
def handle(event):
    print("handled", event.frame)
    stop.set()
publish(1), publish(2)
resource.setrlimit(resource.RLIMIT_FSIZE, (1, -1))
publish(3)
bus.consume(KEYFRAMES, handle, stop)
resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
publish(4)
bus.close()
"""


@pytest.fixture
def bus(tmp_path):
    with closing(LocalBus(tmp_path / "events.sqlite", clock=itertools.count().__next__)) as bus:
        yield bus


def first(count, bus, topic=KEYFRAMES):
    def handle(event):
        seen.append(f"{event.view}{event.frame}")
        if len(seen) == count:
            stop.set()

    seen, stop = [], Event()
    bus.consume(topic, handle, stop)
    return seen


def test_crashes_lose_no_event_and_repeat_none_that_was_handled(tmp_path):
    def handled(killed_at, *published):
        command = [
            sys.executable,
            "-c",
            KILLED_AT_FRAME,
            tmp_path / "events",
            killed_at,
            *published,
        ]
        run = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert run.returncode == -signal.SIGKILL, run.stderr
        return "".join(run.stdout.split())

    assert [handled("3", *"12345"), handled("5"), handled("7", *"67")] == ["12", "34", "56"]


def test_an_event_that_keeps_killing_the_process_is_set_aside(tmp_path):
    with closing(LocalBus(tmp_path / "events")) as bus:
        send(bus, "a", 1, 2)
    for _ in range(local_bus.MOST_CRASHES):
        with closing(LocalBus(tmp_path / "events")) as bus, pytest.raises(SystemExit):
            bus.consume(KEYFRAMES, sys.exit, Event())
    with closing(LocalBus(tmp_path / "events")) as bus:
        assert first(1, bus) == ["a2"]


def test_a_full_disk_refuses_new_events_and_loses_and_repeats_none(tmp_path):
    command = [sys.executable, "-c", ON_A_FULL_DISK, tmp_path / "events"]
    assert subprocess.check_output(command, text=True, timeout=120) == "refused 3\nhandled 1\n"
    with closing(LocalBus(tmp_path / "events")) as bus:
        assert first(2, bus) == ["a2", "a4"]


def test_a_flood_on_one_key_is_refused_and_holds_up_no_other(bus, monkeypatch):
    monkeypatch.setattr(local_bus, "KEY_CAPACITY", 20)
    with pytest.raises(Overloaded):
        send(bus, "a", *range(21))
    send(bus, "b", 0, 1)
    assert first(5, bus) == ["a0", "b0", "a1", "b1", "a2"]


def test_under_three_times_the_load_every_view_is_judged_as_often(tmp_path):
    """Nine views give a keyframe every 3 s. Judging takes 1 s, and passing on a late one none."""

    def handle(event):
        if clock[0] - event.frame > 20:
            return
        judged[event.view] += clock[0] >= 60
        clock[0] += 1
        publish_three()
        if clock[0] == 150:
            stop.set()

    def publish_three():
        for view in range(clock[0] % 3, 9, 3):
            send(bus, str(view), clock[0])

    clock, judged, stop = [0], Counter(), Event()
    with closing(LocalBus(tmp_path / "events", lambda: clock[0])) as bus:
        publish_three()
        bus.consume(KEYFRAMES, handle, stop)
    assert [judged[str(view)] for view in range(9)] == pytest.approx([10] * 9, abs=1)


def test_a_full_late_queue_sheds_the_oldest_of_its_longest_line(bus, monkeypatch):
    def shed():
        labels = {"topic": "late-keyframes", "outcome": "shed"}
        return REGISTRY.get_sample_value("plumewatch_events_total", labels) or 0

    monkeypatch.setattr(local_bus, "CAPACITY", 4)
    before = shed()
    for frame, view in enumerate("baaaaaa"):
        bus.publish(LATE_KEYFRAMES, view, KeyframeEvent(view=view, frame=frame))
    assert first(4, bus, LATE_KEYFRAMES) == ["b0", "a4", "a5", "a6"]
    assert shed() == before + 3


def test_two_processes_cannot_share_the_queues(tmp_path):
    LocalBus(tmp_path / "events").close()
    with closing(LocalBus(tmp_path / "events")), pytest.raises(Unavailable, match="another"):
        LocalBus(tmp_path / "events")
