"""Ingest's gRPC API."""

import hashlib
import time
from concurrent.futures import ThreadPoolExecutor

import grpc

from plumewatch.errors import InputError
from plumewatch.ingest.checkpoints import load_checkpoint
from plumewatch.media.pictures import decode_preview
from plumewatch.media.stills import check_size, open_still
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.faults import NotFound
from plumewatch.runtime.messages import seconds, timestamp
from plumewatch.runtime.rpc import page_size, page_start
from plumewatch.runtime.site import SPARE_VIEW, Camera
from plumewatch.runtime.store import WORKING, MediaStore
from plumewatch.runtime.topics import FRAMES
from plumewatch.v1 import ingest_pb2 as api
from plumewatch.v1.events_pb2 import FrameEvent, Picture
from plumewatch.v1.ingest_pb2_grpc import IngestServiceServicer

_MOST_PIXELS = 64_000_000
_MOST_AHEAD_S = 120


class IngestApi(IngestServiceServicer):
    def __init__(self, cameras: list[Camera], store: MediaStore, bus: Bus) -> None:
        self._cameras = {camera.name: camera for camera in cameras}
        self._store, self._bus = store, bus

    def PushFrame(
        self, request: api.PushFrameRequest, context: grpc.ServicerContext | None = None
    ) -> api.PushFrameResponse:
        self._check_sender(request.camera, request.view)
        time_s = seconds(request.capture_time) if request.HasField("capture_time") else time.time()
        if not 0 <= time_s <= time.time() + _MOST_AHEAD_S:
            raise InputError("capture_time is in the future or before 1970: check the clock")
        with open_still(request.image) as still:
            check_size(*still.size, limit=_MOST_PIXELS)
        decode_preview(request.image)

        key = f"{WORKING}/{hashlib.sha256(request.image).hexdigest()[:32]}.pushed"
        self._store.put(key, request.image)
        picture = Picture(key=key, time_s=time_s)
        event = FrameEvent(camera=request.camera, picture=picture, view=request.view)
        self._bus.publish(FRAMES, request.camera, event)
        return api.PushFrameResponse(capture_time=timestamp(time_s))

    def ListViews(
        self, request: api.ListViewsRequest, context: grpc.ServicerContext | None = None
    ) -> api.ListViewsResponse:
        start = page_start(request.page_token) or 0
        end = start + page_size(request.page_size)
        with ThreadPoolExecutor(8) as pool:
            pages = list(pool.map(self.views_of, list(self._cameras.values())[start:end]))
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

    def views_of(self, camera: Camera) -> list[api.View]:
        checkpoint = load_checkpoint(self._store, camera.name)
        views = [
            api.View(id=camera.view_id(v.name), azimuth_deg=v.azimuth_deg, fov_deg=v.fov_deg)
            for v in camera.views
        ]
        recent_s = time.time() - camera.silent_after_s
        views += [
            api.View(id=view_id)
            for view_id, last in sorted(checkpoint.last_keyframes.items())
            if view_id.startswith(camera.view_id(SPARE_VIEW)) and last.picture.time_s >= recent_s
        ]
        shared = api.View(
            camera=camera.name,
            problem=checkpoint.problem[:500],
            replica=checkpoint.replica,
            latitude=camera.latitude,
            longitude=camera.longitude,
            height_m=camera.height_m,
        )
        for view in views:
            view.MergeFrom(shared)
            view.state = api.VIEW_STATE_WAITING
            if last := checkpoint.last_keyframes.get(view.id):
                view.last_keyframe_time.CopyFrom(timestamp(last.picture.time_s))
                is_live = last.picture.time_s >= recent_s
                view.state = api.VIEW_STATE_LIVE if is_live else api.VIEW_STATE_SILENT
            if checkpoint.problem:
                view.state = api.VIEW_STATE_UNREACHABLE
        return views
