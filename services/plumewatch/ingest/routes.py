"""Ingest's REST API: the gRPC API, for cameras and scripts that only speak HTTP."""

import asyncio
import email
import math
from threading import BoundedSemaphore

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import AwareDatetime
from starlette.requests import ClientDisconnect

from plumewatch.errors import InputError
from plumewatch.ingest.api import IngestApi
from plumewatch.runtime.faults import Overloaded
from plumewatch.runtime.rpc import CALLS_AT_ONCE, MAX_REQUEST_BYTES
from plumewatch.runtime.web import PageSize, as_json
from plumewatch.v1.ingest_pb2 import ListViewsRequest, PushFrameRequest

_UPLOAD_S = 120


def ingest_routes(api: IngestApi) -> APIRouter:
    router, uploads = APIRouter(), BoundedSemaphore(CALLS_AT_ONCE)

    @router.get("/views")
    def list_views(page_size: PageSize = 0, page_token: str = "") -> Response:
        return as_json(api.ListViews(ListViewsRequest(page_size=page_size, page_token=page_token)))

    @router.post("/cameras/{camera}/frames")
    @router.put("/cameras/{camera}/frames")
    async def push_frame(
        camera: str, request: Request, capture_time: AwareDatetime | None = None, view: str = ""
    ) -> Response:
        """The body is the image, or a form with the image as its one file."""
        if not uploads.acquire(blocking=False):
            raise Overloaded(f"ingest takes {CALLS_AT_ONCE} uploads at once; try again")
        try:
            frame = PushFrameRequest(camera=camera, view=view, image=await _image(request))
            if capture_time:
                # Not `timestamp`, which fails on absurd years before PushFrame can refuse them.
                frame.capture_time.seconds = math.floor(capture_time.timestamp())
                frame.capture_time.nanos = 1000 * capture_time.microsecond
            return as_json(await run_in_threadpool(api.PushFrame, frame))
        finally:
            uploads.release()

    return router


async def _image(request: Request) -> bytes:
    too_large = HTTPException(413, f"a frame may be at most {MAX_REQUEST_BYTES // 2**20} MiB")
    if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_S):
            async for piece in request.stream():
                body += piece
                if len(body) > MAX_REQUEST_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "the upload did not finish") from None
    content_type = request.headers.get("content-type", "")
    if not content_type.lower().startswith("multipart/"):
        return bytes(body)
    head = f"Content-Type: {content_type}\r\n\r\n".encode()
    form = await run_in_threadpool(email.message_from_bytes, head + body)
    files = [part.get_payload(decode=True) for part in form.walk() if part.get_filename()]
    if len(files) != 1 or not isinstance(files[0], bytes):
        raise InputError("the form must hold exactly one file")
    return files[0]
