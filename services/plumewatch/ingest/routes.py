"""Ingest's REST API: the gRPC API, for cameras and scripts that only speak HTTP."""

import math

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import AwareDatetime

from plumewatch.errors import InputError
from plumewatch.ingest.api import IngestApi
from plumewatch.runtime.access import Permission, needs
from plumewatch.runtime.schemas import REFUSALS, schema_of
from plumewatch.runtime.web import PageSize, as_json
from plumewatch.v1.ingest_pb2 import (
    ListViewsRequest,
    ListViewsResponse,
    PushFrameRequest,
    PushFrameResponse,
)

_FRAMES = "/cameras/{camera}/frames"


def ingest_routes(api: IngestApi) -> APIRouter:
    router = APIRouter()

    @router.get("/views", response_model=schema_of(ListViewsResponse), responses=REFUSALS)
    @needs(Permission.READ)
    def list_views(page_size: PageSize = 0, page_token: str = "") -> Response:
        return as_json(api.ListViews(ListViewsRequest(page_size=page_size, page_token=page_token)))

    @router.post(_FRAMES, response_model=schema_of(PushFrameResponse), responses=REFUSALS)
    @router.put(_FRAMES, response_model=schema_of(PushFrameResponse), responses=REFUSALS)
    @needs(Permission.PUSH)
    async def push_frame(
        camera: str, request: Request, capture_time: AwareDatetime | None = None, view: str = ""
    ) -> Response:
        """The body is the image, or a form with the image as its one file."""
        frame = PushFrameRequest(camera=camera, view=view, image=await _image(request))
        if capture_time:
            # Not `timestamp`, which fails on absurd years before PushFrame can refuse them.
            frame.capture_time.seconds = math.floor(capture_time.timestamp())
            frame.capture_time.nanos = 1000 * capture_time.microsecond
        return as_json(await run_in_threadpool(api.PushFrame, frame))

    return router


async def _image(request: Request) -> bytes:
    if not request.headers.get("content-type", "").lower().startswith("multipart/"):
        return await request.body()
    async with request.form(max_files=4) as form:
        files = [value for _, value in form.multi_items() if not isinstance(value, str)]
        if len(files) != 1:
            raise InputError("the form must hold exactly one file")
        return await files[0].read()
