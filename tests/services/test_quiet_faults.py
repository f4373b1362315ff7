"""Faults that stop no request, and so must show in the log."""

from threading import Event

from structlog.testing import capture_logs

from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.health import Check
from plumewatch.runtime.service import every


def test_a_task_that_keeps_failing_says_so_once_for_each_outage():
    causes, stop = ["may not list", "may not list", "", "may not list"], Event()

    def sweep(_):
        if not causes:
            stop.set()
        elif cause := causes.pop(0):
            raise Unavailable(cause)

    with capture_logs() as lines:
        every(0, sweep)(stop)
    assert [line["cause"] for line in lines] == ["may not list"] * 2


def test_a_check_names_each_cause_of_an_outage_once(monkeypatch):
    causes, stop = ["refused", "no node", "refused", "no node", "", "refused"], Event()

    def probe():
        if not causes:
            stop.set()
        elif cause := causes.pop(0):
            raise Unavailable(cause)

    monkeypatch.setattr(stop, "wait", lambda _: None)
    with capture_logs() as lines:
        Check("kafka", probe).run(stop)
    assert [line.get("cause") for line in lines] == ["refused", "no node", None, "refused", None]
