"""The console's own part of the REST API."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from plumewatch.alarm_manager.console.context import ConsoleContext, console_context
from plumewatch.alarm_manager.console.segmenting import segment
from plumewatch.runtime.access import Permission, current_caller, needs
from plumewatch.runtime.limits import Room
from plumewatch.runtime.schemas import REFUSALS, schema_of
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.site import Site
from plumewatch.runtime.web import as_json
from plumewatch.v1.quadtree_pb2 import SegmentRequest, SegmentResponse

_IMAGE_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


async def _body(request: Request) -> bytes:
    return await request.body()


def console_routes(site: Site, settings: Settings) -> APIRouter:
    router = APIRouter(tags=["console"], responses=REFUSALS)
    # Each holds a thread while it waits, and the alarm queue needs those too.
    images = Room(settings.max_calls, f"{settings.max_calls} images are already being segmented")

    @router.get("/console")
    @needs(Permission.READ)
    def get_console_context() -> ConsoleContext:
        """The caller's name and permissions, and where each view stands and points."""
        return console_context(site, settings, current_caller())

    @router.post(
        "/segmentations",
        response_model=schema_of(SegmentResponse),
        openapi_extra={"requestBody": _IMAGE_BODY},
    )
    @needs(Permission.INFER)
    def segment_image(
        image: Annotated[bytes, Depends(_body)], report_alarm: bool = False
    ) -> Response:
        """The body is an image file, and the reply that of `QuadTreeService/Segment`."""
        request = SegmentRequest(image=image, report_alarm=report_alarm)
        with images.holding():
            return as_json(segment(settings, request))

    return router
