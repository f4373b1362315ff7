"""The alarm manager's REST API: the gRPC API's messages, as JSON."""

from mimetypes import guess_type
from typing import Literal

from fastapi import APIRouter, Response

from plumewatch.alarm_manager.api import AlarmApi
from plumewatch.runtime.web import PageSize, as_json
from plumewatch.v1.alarms_pb2 import ListAlarmsRequest


def alarm_routes(api: AlarmApi) -> APIRouter:
    router = APIRouter(prefix="/alarms")

    @router.get("")
    def list_alarms(
        page_size: PageSize = 0,
        page_token: str = "",
        state: Literal["open", "acknowledged"] | None = None,
        view: str = "",
    ) -> Response:
        request = ListAlarmsRequest(
            page_size=page_size,
            page_token=page_token,
            states=[f"ALARM_STATE_{state.upper()}"] if state else [],
            view=view,
        )
        return as_json(api.ListAlarms(request))

    @router.get("/{alarm_id}")
    def get_alarm(alarm_id: str) -> Response:
        return as_json(api.alarm(alarm_id))

    @router.get("/{alarm_id}/evidence/{name}")
    def get_evidence(alarm_id: str, name: str) -> Response:
        return Response(api.evidence(alarm_id, name), media_type=guess_type(name)[0])

    return router
