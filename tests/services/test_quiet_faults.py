"""Faults that stop no request, and so must show in the log."""

import time
from threading import Event

from structlog.testing import capture_logs

from plumewatch.ingest.api import IngestApi
from plumewatch.ingest.census import Census
from plumewatch.ingest.feed import Feed
from plumewatch.pipeline import MemoryStore
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.service import every
from plumewatch.runtime.site import Camera
from tests.services.footage import CLEAR, Published, stills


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


def test_a_view_whose_frames_stopped_or_never_came_is_logged_once():
    store, bus = MemoryStore(), Published()
    live, stopped, new = (Camera(name=name, push=True) for name in ("live", "stopped", "new"))
    cameras = [live, stopped, new, Camera(name="never", push=True, silent_after_s=1e-9)]
    for camera, age_s in ((live, 0), (stopped, 700)):
        Feed(camera, {}, store, bus).take_still(stills(CLEAR)[0], time.time() - age_s)
    census = Census(IngestApi(cameras, store, bus))
    with capture_logs() as lines:
        census.take(cameras)
        census.take(cameras)
    assert [line["view"] for line in lines] == ["never/main", "stopped/main"]
