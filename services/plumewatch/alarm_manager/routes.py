"""The REST routes of alarms: the gRPC API's messages, as JSON."""

from collections.abc import Iterator, Sequence
from mimetypes import guess_type
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from plumewatch.alarm_manager import bodies, feeds
from plumewatch.alarm_manager.api import AlarmApi
from plumewatch.runtime.access import Permission, needs
from plumewatch.runtime.faults import NotFound
from plumewatch.runtime.schemas import REFUSALS, schema_of
from plumewatch.runtime.web import as_json
from plumewatch.v1 import alarms_pb2 as pb

Filter = Annotated[bodies.AlarmFilter, Query()]
_ALARM = schema_of(pb.Alarm)


def alarm_routes(api: AlarmApi) -> APIRouter:
    router = APIRouter(prefix="/alarms", tags=["alarms"], responses=REFUSALS)

    @router.get("", response_model=schema_of(pb.ListAlarmsResponse))
    @needs(Permission.READ)
    def list_alarms(wanted: Filter) -> Response:
        """Newest first, without their masks, histories and looks."""
        return as_json(api.ListAlarms(pb.ListAlarmsRequest(**wanted.fields())))

    @router.get("/{alarm_id}", response_model=_ALARM)
    @needs(Permission.READ)
    def get_alarm(alarm_id: str, plume: str = "") -> Response:
        """Whole, with the masks of its first plume or of the one that is named."""
        return as_json(api.alarm(alarm_id, plume))

    @router.patch("/{alarm_id}", response_model=_ALARM)
    @needs(Permission.OPERATE)
    def update_alarm(alarm_id: str, body: bodies.AlarmUpdate) -> Response:
        """Resolve, dismiss, reopen, label or place it, or add a note."""
        return as_json(api.UpdateAlarm(pb.UpdateAlarmRequest(id=alarm_id, **body.fields())).alarm)

    @router.post("/{alarm_id}/acknowledge", response_model=_ALARM)
    @needs(Permission.OPERATE)
    def acknowledge_alarm(
        alarm_id: str, body: bodies.AlarmAcknowledgement | None = None
    ) -> Response:
        """The first acknowledgement stands; later ones join the history."""
        request = pb.AcknowledgeAlarmRequest(id=alarm_id, **(body.fields() if body else {}))
        return as_json(api.AcknowledgeAlarm(request).alarm)

    @router.post("/{alarm_id}/merge", response_model=_ALARM)
    @needs(Permission.OPERATE)
    def merge_alarms(alarm_id: str, body: bodies.AlarmMerge) -> Response:
        """Make another alarm part of this one."""
        return as_json(api.MergeAlarms(pb.MergeAlarmsRequest(id=alarm_id, **body.fields())).alarm)

    @router.post("/{alarm_id}/split", response_model=_ALARM)
    @needs(Permission.OPERATE)
    def split_alarm(alarm_id: str, body: bodies.AlarmSplit) -> Response:
        """Give one of its plumes an alarm of its own, which is the reply."""
        return as_json(api.SplitAlarm(pb.SplitAlarmRequest(id=alarm_id, **body.fields())).alarm)

    @router.get("/{alarm_id}/evidence/{name}", **_sends("image/jpeg", "image/gif"))
    @needs(Permission.READ)
    def get_evidence(alarm_id: str, name: str, plume: str = "") -> Response:
        """One of the files in a plume's `evidence`."""
        return Response(api.evidence(alarm_id, name, plume), media_type=guess_type(name)[0])

    @router.get("/{alarm_id}/masks/{kind}.png", **_sends("image/png"))
    @needs(Permission.READ)
    def get_mask(alarm_id: str, kind: Literal["smoke", "fire"], plume: str = "") -> Response:
        """White where the confirming frame shows smoke, or flame."""
        if not (png := getattr(api.alarm(alarm_id, plume).segmentation, kind).png):
            raise NotFound("the masks are not made yet, or have expired")
        return Response(png, media_type="image/png")

    @router.get(".geojson", **_sends("application/geo+json"))
    @needs(Permission.READ)
    def alarms_as_geojson(wanted: Filter) -> Response:
        """Every alarm that matches, or the newest `page_size`: points, or bearings as lines."""
        return StreamingResponse(
            feeds.geojson(_pages(api, wanted)), 200, None, "application/geo+json"
        )

    @router.get(".csv", **_sends("text/csv"))
    @needs(Permission.READ)
    def alarms_as_csv(wanted: Filter) -> Response:
        """Every alarm that matches, or the newest `page_size`. No cell is a formula."""
        headers = {"content-disposition": 'attachment; filename="alarms.csv"'}
        return StreamingResponse(feeds.table(_pages(api, wanted)), 200, headers, "text/csv")

    return router


def _sends(*media_types: str) -> dict[str, Any]:
    content: dict[str, Any] = {media_type: {} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


def _pages(api: AlarmApi, wanted: bodies.AlarmFilter) -> Iterator[Sequence[pb.Alarm]]:
    request = pb.ListAlarmsRequest(**wanted.fields())
    request.page_size = wanted.page_size or 1000
    # Asked for now, so that a refusal comes as a status rather than as a broken stream.
    first = api.ListAlarms(request)

    def pages(page: pb.ListAlarmsResponse) -> Iterator[Sequence[pb.Alarm]]:
        yield page.alarms
        while page.next_page_token and not wanted.page_size:
            request.page_token = page.next_page_token
            page = api.ListAlarms(request)
            yield page.alarms

    return pages(first)
