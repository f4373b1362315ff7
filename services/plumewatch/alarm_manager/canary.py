"""Ends the canary: its verdicts are stored and confirmed by the real rule, but raise no alarm."""

import time
import urllib.error
import urllib.request
from http.client import HTTPException
from threading import Event

import structlog

from plumewatch.alarm_manager.confirmation import Confirmer
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.rules import Rule
from plumewatch.alarm_manager.verdict_log import VerdictLog
from plumewatch.runtime.metrics import counter, gauge, start_at_zero
from plumewatch.runtime.settings import Settings
from plumewatch.v1.events_pb2 import VerdictEvent

# A run that took longer than this shows that a real fire's alarm would be late.
_IN_TIME_S = 120
_PING_TIMEOUT_S = 10
log = structlog.get_logger(__name__)
_INTERVAL = gauge("canary_interval_seconds", "Time between the canary's runs; 0 when it is off.")
_PASSED = gauge("canary_passed_timestamp_seconds", "When this replica last confirmed the canary.")
_TOOK = gauge("canary_seconds", "From the capture of that run to its confirmation.")
_PINGS = counter("canary_pings", "Calls to the dead-man URL, by outcome.", "outcome")


class Canary:
    def __init__(self, database: Database, rule: Rule, settings: Settings) -> None:
        self._log, self._rule = VerdictLog(database), rule
        self._ping_url = settings.canary_ping_url.get_secret_value()
        self._passed_view, self._ping_due = "", Event()
        _INTERVAL.set(settings.canary_interval_s)
        start_at_zero(_PINGS, ("ok", "failed"))

    def take_verdict(self, event: VerdictEvent) -> None:
        view, captured_s = event.keyframe.view, event.keyframe.picture.time_s
        if view == self._passed_view or time.time() - captured_s > _IN_TIME_S:
            return
        self._log.add(event)
        confirmer = Confirmer(self._rule)
        if any(confirmer.add(verdict) for verdict in self._log.around(view, captured_s)):
            self._passed_view = view
            _PASSED.set_to_current_time()
            _TOOK.set(max(0.0, time.time() - captured_s))
            self._ping_due.set()

    def ping(self, stop: Event) -> None:
        """A worker of its own, so that a slow monitor holds up no verdict."""
        while self._ping_url and not stop.is_set():
            if self._ping_due.wait(1):
                self._ping_due.clear()
                _PINGS.labels(_call(self._ping_url)).inc()


def _call(url: str) -> str:
    try:
        with urllib.request.urlopen(url, timeout=_PING_TIMEOUT_S):
            return "ok"
    except (OSError, HTTPException, ValueError) as error:
        # The URL is a secret, and some errors quote it.
        is_plain = isinstance(error, urllib.error.URLError)
        log.warning(
            "the dead-man URL failed", cause=str(error) if is_plain else type(error).__name__
        )
        return "failed"
