"""Readiness: every back end of the service has answered lately."""

import time
from collections import deque
from collections.abc import Callable, Collection, Mapping
from threading import Event

import structlog

from plumewatch.runtime.metrics import gauge

_EVERY_S, _RETRY_S = 5.0, 0.5
_OVERDUE_S = 20.0
log = structlog.get_logger(__name__)
_READY = gauge("ready", "1 while a check of readiness passes.", "check")
_RUNNING: dict[str, "Check"] = {}


class Check:
    """Each runs in a thread of its own, so one that hangs hides no other and delays no probe."""

    def __init__(self, name: str, probe: Callable[[], None]) -> None:
        self._name, self._probe = name, probe
        self._problem, self._answered_s = "starting", time.monotonic()
        _READY.labels(name).set_function(lambda: not self.problem)

    @property
    def problem(self) -> str:
        overdue = time.monotonic() - self._answered_s > _OVERDUE_S
        return self._problem or ("no answer" if overdue else "")

    def run(self, stop: Event) -> None:
        _RUNNING[self._name] = self
        # One outage may alternate between a few causes, twice a second.
        told: deque[str] = deque(maxlen=8)
        while not stop.is_set():
            problem = ""
            try:
                self._probe()
            except Exception as error:
                problem = str(error) or type(error).__name__
            if problem and problem not in told:
                told.append(problem)
                log.warning("not ready", check=self._name, cause=problem)
            elif self._problem and not problem:
                told.clear()
                log.info("ready", check=self._name)
            self._problem, self._answered_s = problem, time.monotonic()
            stop.wait(_RETRY_S if problem else _EVERY_S)
        _RUNNING.pop(self._name, None)


class Health:
    def __init__(self, probes: Mapping[str, Callable[[], None]], stopping: Event) -> None:
        self.checks = {name: Check(name, probe) for name, probe in probes.items()}
        self._stopping = stopping

    def problems(self, only: Collection[str] = ()) -> dict[str, str]:
        if self._stopping.is_set():
            return {"process": "stopping"}
        found = {
            name: self.checks[name].problem if name in self.checks else "no such check"
            for name in only or self.checks
        }
        return {name: problem for name, problem in found.items() if problem}


def failing_checks() -> set[str]:
    """The names of this process's checks that fail now."""
    return {name for name, check in list(_RUNNING.items()) if check.problem}
