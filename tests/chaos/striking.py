"""The faults, and how one is dealt."""

import signal
import time
from contextlib import contextmanager, suppress

import psutil

from tests.chaos.cluster import CHECKS
from tests.chaos.promises import report
from tests.stack.processes import eventually


def strike(cluster, chance, fault, target, hold_s):
    """Returns the time from the restart or thaw until all is ready and the fire's notice is in."""
    camera, times_s = cluster.world.push_fire(cluster["ingest"]), {}
    time.sleep(chance.uniform(0.5, 2.5))
    started_s = time.monotonic()
    with fault(chance.choice(cluster[target])):
        if target in CHECKS:
            eventually(lambda: cluster.shows_outage_of(target))
            times_s["shown_s"] = time.monotonic() - started_s
        time.sleep(max(0, started_s + hold_s - time.monotonic()))
        ended_s = time.monotonic()
    cluster.wait_until_sound()
    eventually(lambda: camera in cluster.world.told_s)
    times_s |= {"lasted_s": ended_s - started_s, "recovery_s": time.monotonic() - ended_s}
    report(fault=fault.__name__, target=target, **{k: round(s, 1) for k, s in times_s.items()})
    return times_s["recovery_s"]


@contextmanager
def killed(process):
    for member in _family(process):
        _send(member, signal.SIGKILL)
    process.child.wait()
    try:
        yield
    finally:
        process.start()


@contextmanager
def frozen(process):
    """Its sockets stay open and say nothing, as when a machine hangs or is cut off."""
    family = _family(process)
    for member in family:
        _send(member, signal.SIGSTOP)
    try:
        yield
    finally:
        for member in family:
            _send(member, signal.SIGCONT)


@contextmanager
def drained(process):
    """It leaves its group and joins again, which forces two rebalances."""
    assert process.stop() == 0
    try:
        yield
    finally:
        process.start()


def _family(process):
    """PostgreSQL's children leave its process group."""
    parent = psutil.Process(process.child.pid)
    return [parent, *parent.children(recursive=True)]


def _send(member, number):
    with suppress(psutil.NoSuchProcess):
        member.send_signal(number)
