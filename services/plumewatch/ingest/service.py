"""The ingest service."""

from functools import partial
from threading import Event

from plumewatch.ingest.api import IngestApi
from plumewatch.ingest.cameras import Cameras
from plumewatch.ingest.census import Census
from plumewatch.ingest.routes import ingest_routes
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.retention import sweep
from plumewatch.runtime.service import Service, every
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.site import Camera
from plumewatch.runtime.store import ListableStore
from plumewatch.runtime.topics import FRAMES
from plumewatch.v1 import ingest_pb2
from plumewatch.v1.ingest_pb2_grpc import add_IngestServiceServicer_to_server

_SWEEP_S, _CENSUS_S = 120, 15


def ingest_service(
    site_cameras: list[Camera], settings: Settings, store: ListableStore, bus: Bus
) -> Service:
    cameras, api = Cameras(site_cameras, store, bus), IngestApi(site_cameras, store, bus)
    census = Census(api)

    def read_cameras(stop: Event) -> None:
        try:
            bus.consume(FRAMES, cameras.take_pushed, stop, on_share=cameras.share)
        finally:
            cameras.close()

    def expire_media(stop: Event) -> None:
        # Exactly one replica owns any key, so one sweeps.
        if cameras.owns("retention"):
            sweep(store, settings.working_hours * 3600, settings.media_gb * 1e9, stop)

    def count_views(_: Event) -> None:
        census.take([camera for camera in site_cameras if cameras.owns(camera.name)])

    return Service(
        ingest_pb2.DESCRIPTOR,
        partial(add_IngestServiceServicer_to_server, api),
        workers={
            "cameras": read_cameras,
            "media retention": every(_SWEEP_S, expire_media),
            "view census": every(_CENSUS_S, count_views),
        },
        routes=ingest_routes(api),
    )
