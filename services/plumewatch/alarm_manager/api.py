"""The alarm manager's gRPC API."""

from collections.abc import Iterator
from contextlib import suppress
from threading import Event

import grpc

from plumewatch.alarm_manager.records import Records
from plumewatch.errors import InputError
from plumewatch.runtime.faults import NotFound, Unavailable
from plumewatch.runtime.rpc import page_size, page_start
from plumewatch.runtime.store import MediaStore, evidence_key
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.alarms_pb2_grpc import AlarmServiceServicer

# The database is asked, because another replica may have made the change.
_POLL_S = 0.2
_PIECE_BYTES = 2**20


class AlarmApi(AlarmServiceServicer):
    def __init__(self, records: Records, store: MediaStore, stopping: Event) -> None:
        self._records, self._store, self._stopping = records, store, stopping

    def ListAlarms(
        self, request: api.ListAlarmsRequest, context: grpc.ServicerContext | None = None
    ) -> api.ListAlarmsResponse:
        if set(request.states) - set(api.AlarmState.values()):
            raise InputError("state is not a state of an alarm")
        view = _text("view", request.view, 200)
        size, before = page_size(request.page_size), page_start(request.page_token)
        revision = self._records.latest_revision()
        alarms, following = self._records.page(size, before, next(iter(request.states), 0), view)
        token = "" if following is None else str(following)
        return api.ListAlarmsResponse(alarms=alarms, next_page_token=token, revision=revision)

    def GetAlarm(
        self, request: api.GetAlarmRequest, context: grpc.ServicerContext
    ) -> api.GetAlarmResponse:
        return api.GetAlarmResponse(alarm=self.alarm(request.id))

    def AcknowledgeAlarm(
        self, request: api.AcknowledgeAlarmRequest, context: grpc.ServicerContext
    ) -> api.AcknowledgeAlarmResponse:
        operator, note = _text("operator", request.operator, 200), _text("note", request.note, 500)
        if not operator.strip():
            raise InputError("operator is missing")
        alarm = self._records.acknowledge(self.alarm(request.id).id, operator, note)
        return api.AcknowledgeAlarmResponse(alarm=alarm)

    def WatchAlarms(
        self, request: api.WatchAlarmsRequest, context: grpc.ServicerContext
    ) -> Iterator[api.WatchAlarmsResponse]:
        revision, latest = request.after_revision, self._records.latest_revision()
        if not 0 <= revision <= latest:
            # Waiting for it would hide every alarm until the count caught up.
            raise InputError("after_revision is not one that this database has reached")
        context.send_initial_metadata((("revision", str(latest)),))
        while context.is_active():
            changed = self._records.changed_after(revision)
            for alarm in changed:
                revision = alarm.revision
                yield api.WatchAlarmsResponse(alarm=alarm)
            if self._stopping.wait(0 if changed else _POLL_S):
                raise Unavailable("the server is stopping: resume from the last revision")

    def GetEvidence(
        self, request: api.GetEvidenceRequest, context: grpc.ServicerContext
    ) -> Iterator[api.GetEvidenceResponse]:
        content = self.evidence(request.id, request.name)
        for start in range(0, len(content), _PIECE_BYTES):
            yield api.GetEvidenceResponse(content=content[start : start + _PIECE_BYTES])

    def alarm(self, alarm_id: str) -> api.Alarm:
        if not alarm_id:
            raise InputError("id is missing")
        return self._records.get(alarm_id)

    def evidence(self, alarm_id: str, name: str) -> bytes:
        if name in self.alarm(alarm_id).evidence:
            with suppress(FileNotFoundError):
                return self._store.get(evidence_key(alarm_id, name))
        raise NotFound(f"the alarm has no evidence named {name[:80]!r}")


def _text(field: str, text: str, longest: int) -> str:
    if len(text) > longest or "\0" in text:
        raise InputError(f"{field} must be at most {longest} characters, none of them NUL")
    return text
