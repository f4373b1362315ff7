"""Ingest's gRPC API."""

import hashlib
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Semaphore

import grpc

from plumewatch.errors import InputError
from plumewatch.ingest.checkpoints import load_checkpoint
from plumewatch.ingest.views import views_of
from plumewatch.media.pictures import decode_preview
from plumewatch.media.stills import check_size, open_still
from plumewatch.runtime.access import Permission, needs
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.faults import NotFound
from plumewatch.runtime.messages import seconds, timestamp
from plumewatch.runtime.rpc import page_size, page_start
from plumewatch.runtime.site import Camera
from plumewatch.runtime.store import WORKING, MediaStore
from plumewatch.runtime.topics import FRAMES
from plumewatch.v1 import ingest_pb2 as api
from plumewatch.v1.events_pb2 import FrameEvent, Picture
from plumewatch.v1.ingest_pb2_grpc import IngestServiceServicer

MOST_PIXELS, _LARGE_PIXELS = 64_000_000, 13_000_000
_MOST_AHEAD_S = 120


class IngestApi(IngestServiceServicer):
    def __init__(self, cameras: list[Camera], store: MediaStore, bus: Bus) -> None:
        self._cameras = {camera.name: camera for camera in cameras}
        self._store, self._bus = store, bus
        # A small file may hold a huge picture, so few are decoded at once.
        self._small_turns, self._large_turn = Semaphore(2), Semaphore(1)

    @needs(Permission.PUSH)
    def PushFrame(
        self, request: api.PushFrameRequest, context: grpc.ServicerContext | None = None
    ) -> api.PushFrameResponse:
        self._check_sender(request.camera, request.view)
        time_s = seconds(request.capture_time) if request.HasField("capture_time") else time.time()
        if not 0 <= time_s <= time.time() + _MOST_AHEAD_S:
            raise InputError("capture_time is in the future or before 1970: check the clock")
        image = request.image  # each reading of the field is a copy
        with open_still(image) as still:
            width, height = still.size
        check_size(width, height, limit=MOST_PIXELS)
        with self._large_turn if width * height > _LARGE_PIXELS else self._small_turns:
            decode_preview(image)

        key = f"{WORKING}/{hashlib.sha256(image).hexdigest()[:32]}.pushed"
        self._store.put(key, image)
        picture = Picture(key=key, time_s=time_s)
        event = FrameEvent(camera=request.camera, picture=picture, view=request.view)
        self._bus.publish(FRAMES, request.camera, event)
        return api.PushFrameResponse(capture_time=timestamp(time_s))

    @needs(Permission.READ)
    def ListViews(
        self, request: api.ListViewsRequest, context: grpc.ServicerContext | None = None
    ) -> api.ListViewsResponse:
        start = page_start(request.page_token) or 0
        end = start + page_size(request.page_size)
        with ThreadPoolExecutor(8) as pool:
            pages = list(pool.map(self._views_of, list(self._cameras.values())[start:end]))
        return api.ListViewsResponse(
            views=[view for views in pages for view in views],
            next_page_token=str(end) if end < len(self._cameras) else "",
        )

    def _check_sender(self, name: str, view: str) -> None:
        if not name:
            raise InputError("camera is missing")
        if name not in self._cameras:
            raise NotFound(f"the site file has no camera {name[:80]!r}")
        camera = self._cameras[name]
        if not camera.push:
            raise InputError(f"camera {name} takes no pushed frames: it lacks `push: true`")
        names = [each.name for each in camera.views]
        must_name = len(names) > 1 and not camera.views[0].reference
        if (view or must_name) and view not in names:
            raise InputError(f"view must be one of {', '.join(names)}")

    def _views_of(self, camera: Camera) -> list[api.View]:
        return views_of(camera, load_checkpoint(self._store, camera.name), time.time())
