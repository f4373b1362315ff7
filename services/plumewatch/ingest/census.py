"""Counts the views by state, and logs each that goes silent."""

import time
from collections import Counter

import structlog

from plumewatch.ingest.api import IngestApi
from plumewatch.runtime.metrics import gauge
from plumewatch.runtime.site import Camera
from plumewatch.v1 import ingest_pb2

log = structlog.get_logger(__name__)
_VIEWS = gauge("views", "Views of the cameras that this replica owns, by state.", "state")


class Census:
    def __init__(self, api: IngestApi) -> None:
        self._api, self._started_s = api, time.monotonic()
        self._silent: set[str] = set()

    def take(self, cameras: list[Camera]) -> None:
        states, silent = Counter[int](), set()
        for camera in cameras:
            is_overdue = time.monotonic() - self._started_s > camera.silent_after_s
            for view in self._api.views_of(camera):
                states[view.state] += 1
                never_came = is_overdue and view.state == ingest_pb2.VIEW_STATE_WAITING
                if never_came or view.state == ingest_pb2.VIEW_STATE_SILENT:
                    silent.add(view.id)
        for view_id in sorted(silent - self._silent):
            log.warning("view is silent", view=view_id)
        self._silent = silent
        for name, state in ingest_pb2.ViewState.items()[1:]:
            _VIEWS.labels(name.removeprefix("VIEW_STATE_").lower()).set(states[state])
