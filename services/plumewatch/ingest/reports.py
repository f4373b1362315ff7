"""Tells the alarm manager, and the log, how each camera's views stand."""

from dataclasses import dataclass

import structlog

from plumewatch.ingest.views import views_of
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.site import Camera
from plumewatch.runtime.topics import VIEW_REPORTS
from plumewatch.v1.ingest_pb2 import VIEW_STATE_LIVE, CameraCheckpoint, ViewReport, ViewState

REPORT_S = 30
log = structlog.get_logger(__name__)


@dataclass(frozen=True)
class _Sent:
    time_s: float = 0.0
    is_held_up: bool = False
    standings: frozenset[tuple[str, int, bool]] = frozenset()


class Reporter:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._sent: dict[str, _Sent] = {}

    def report(
        self, camera: Camera, checkpoint: CameraCheckpoint, holdup: str, now_s: float
    ) -> None:
        """Sends a report if something has changed, or if the last one is getting old."""
        views, last = views_of(camera, checkpoint, now_s), self._sent.get(camera.name, _Sent())
        standings = frozenset((view.id, view.state, view.low_visibility) for view in views)
        is_same = (standings, bool(holdup)) == (last.standings, last.is_held_up)
        if is_same and 0 <= now_s - last.time_s < REPORT_S:
            return
        report = ViewReport(camera=camera.name, time_s=now_s, views=views, holdup=holdup)
        self._bus.publish(VIEW_REPORTS, camera.name, report)
        self._sent[camera.name] = _Sent(now_s, bool(holdup), standings)
        states = {view_id: state for view_id, state, _ in last.standings}
        for view in views:
            if view.state > VIEW_STATE_LIVE and view.state != states.get(view.id):
                state = ViewState.Name(view.state).removeprefix("VIEW_STATE_").lower()
                log.warning("view is blind", view=view.id, state=state, cause=view.problem)
