"""The ingest service."""

import time
from functools import partial
from threading import Event

from plumewatch.ingest.api import IngestApi
from plumewatch.ingest.cameras import Cameras
from plumewatch.ingest.canary import canary_sender
from plumewatch.ingest.heaps import share_heaps
from plumewatch.ingest.outbox import Outbox
from plumewatch.ingest.reports import Reporter
from plumewatch.ingest.routes import ingest_routes
from plumewatch.ingest.spool import Spool
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.retention import Sweeper
from plumewatch.runtime.service import Service, every
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.site import Camera
from plumewatch.runtime.store import FolderStore, ListableStore
from plumewatch.runtime.topics import FRAMES
from plumewatch.v1 import ingest_pb2
from plumewatch.v1.ingest_pb2_grpc import add_IngestServiceServicer_to_server

_CATCH_UP_S, _REPORTS_S, _RETENTION_S = 1, 2, 10
_WAIT_FOR_SHARE_S = 20


def ingest_service(
    site_cameras: list[Camera], settings: Settings, store: ListableStore, bus: Bus
) -> Service:
    share_heaps()
    folder = settings.data_dir / "spool"
    local = FolderStore(folder)
    local.check_writable()
    outbox = Outbox(store, bus, Spool(folder, settings.spool_gb * 1e9))
    cameras, api = Cameras(site_cameras, outbox, local), IngestApi(site_cameras, store, bus)
    sweeper = Sweeper(store, settings.working_hours * 3600, settings.media_gb * 1e9)
    reporter = Reporter(bus)

    def read_cameras(stop: Event) -> None:
        try:
            bus.consume(FRAMES, cameras.take_pushed, stop, on_share=cameras.share)
        finally:
            cameras.close()

    def start_without_bus(stop: Event) -> None:
        if not stop.wait(_WAIT_FOR_SHARE_S):
            cameras.resume_last_share()

    def expire_media(stop: Event) -> None:
        # Exactly one replica owns any key, so one sweeps.
        if cameras.owns("retention"):
            sweeper.sweep_if_due(stop)

    def report_views(stop: Event) -> None:
        for camera, checkpoint in cameras.checkpoints():
            if not stop.is_set():
                reporter.report(camera, checkpoint, outbox.holdup, time.time())

    return Service(
        ingest_pb2.DESCRIPTOR,
        partial(add_IngestServiceServicer_to_server, api),
        workers={
            "cameras": read_cameras,
            "last share": start_without_bus,
            "spool": every(_CATCH_UP_S, outbox.catch_up),
            "view reports": every(_REPORTS_S, report_views),
            "media retention": every(_RETENTION_S, expire_media),
            "canary": canary_sender(
                settings.canary_interval_s, store, bus, lambda key: cameras.owns(key)
            ),
        },
        routes=ingest_routes(api),
    )
