"""What coverage adds to the alarm manager."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Event

from plumewatch.alarm_manager.coverage.frames import Frames
from plumewatch.alarm_manager.coverage.reports import ReportLog
from plumewatch.alarm_manager.coverage.routes import coverage_routes
from plumewatch.alarm_manager.coverage.states import LEVEL_OF, PLATFORM_STATES
from plumewatch.alarm_manager.coverage.sweep import EVERY_S, Sweeper
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices.outbox import Clock, Outbox
from plumewatch.alarm_manager.view_metrics import report_views
from plumewatch.runtime import health
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.service import Worker, every
from plumewatch.runtime.site import Site
from plumewatch.runtime.store import MediaStore
from plumewatch.runtime.topics import VIEW_REPORTS

# One rule in Prometheus pages for every fault of the platform.
_METRIC_STATES = {state: state for state in LEVEL_OF} | dict.fromkeys(
    PLATFORM_STATES, "not_analysed"
)


class Coverage:
    def __init__(
        self,
        site: Site,
        database: Database,
        store: MediaStore,
        bus: Bus,
        outbox: Outbox,
        clock: Clock = time.time,
        failing_checks: Callable[[], set[str]] = health.failing_checks,
    ) -> None:
        self._sweeper = Sweeper(site, database, outbox, clock, failing_checks)
        self.reports = ReportLog(database, set(site.views), clock)
        self.routes = coverage_routes(database, Frames(store), clock)
        self.workers: dict[str, Worker] = {
            "view reports": partial(bus.consume, VIEW_REPORTS, self.reports.take),
            "coverage": self._keep_sweeping,
        }

    def sweep(self) -> None:
        views, evidence = self._sweeper.sweep()
        known = (evidence[view.id] for view in views if view.id in evidence)
        report_views(
            [(view.tower, _METRIC_STATES.get(view.state, "waiting")) for view in views],
            {each.view: each.analysed_s for each in known if each.analysed_s is not None},
            set(_METRIC_STATES.values()),
        )

    def _keep_sweeping(self, stop: Event) -> None:
        # Once at the start too, so that the camera wall is never empty.
        with suppress(Unavailable):
            self.sweep()
        every(EVERY_S, lambda _: self.sweep())(stop)
