"""The alarm manager's gRPC API. The REST routes call it too."""

from collections.abc import Iterator
from contextlib import suppress
from threading import Event

import grpc

from plumewatch.alarm_manager import actions
from plumewatch.alarm_manager.checks import checked_text
from plumewatch.alarm_manager.ledger import Ledger
from plumewatch.alarm_manager.muting.api import Context, MutingApi
from plumewatch.alarm_manager.names import LABEL_NAMES, STATE_NAMES
from plumewatch.alarm_manager.plumes import plume_of
from plumewatch.alarm_manager.records import Records
from plumewatch.errors import InputError
from plumewatch.runtime.access import Permission, current_caller, needs
from plumewatch.runtime.faults import NotFound, Unavailable
from plumewatch.runtime.rpc import page_size, page_start
from plumewatch.runtime.store import MediaStore, evidence_key
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.alarms_pb2_grpc import AlarmServiceServicer

# The database is asked, because another replica may have made the change.
_POLL_S = 0.2
_PIECE_BYTES = 2**20


class AlarmApi(MutingApi, AlarmServiceServicer):
    def __init__(self, ledger: Ledger, store: MediaStore, stopping: Event) -> None:
        super().__init__(ledger)
        self._records, self._store, self._stopping = Records(ledger.database), store, stopping

    @needs(Permission.READ)
    def ListAlarms(
        self, request: api.ListAlarmsRequest, context: Context = None
    ) -> api.ListAlarmsResponse:
        if set(request.states) - set(STATE_NAMES) or request.label not in LABEL_NAMES:
            raise InputError("a state or a label is not one of an alarm")
        for field in ("view", "district", "hidden_by"):
            checked_text(field, getattr(request, field), 200)
        size, before = page_size(request.page_size), page_start(request.page_token)
        reply = api.ListAlarmsResponse(revision=self._records.latest_revision())
        found = self._records.page(request, size + 1, before and min(before, 2**31 - 1))
        for alarm in found:
            alarm.ClearField("history")
            for plume in alarm.plumes:
                plume.ClearField("looks")
        reply.alarms.extend(found[:size])
        reply.next_page_token = str(found[size - 1].number) if len(found) > size else ""
        reply.open_count = self._records.count("open")
        reply.acknowledged_count = self._records.count("acknowledged")
        return reply

    @needs(Permission.READ)
    def GetAlarm(
        self, request: api.GetAlarmRequest, context: Context = None
    ) -> api.GetAlarmResponse:
        return api.GetAlarmResponse(alarm=self.alarm(request.id, request.plume))

    @needs(Permission.OPERATE)
    def AcknowledgeAlarm(
        self, request: api.AcknowledgeAlarmRequest, context: Context = None
    ) -> api.AcknowledgeAlarmResponse:
        with self._ledger.changing() as draft:
            alarm = actions.acknowledge(draft, request, current_caller().name)
        return api.AcknowledgeAlarmResponse(alarm=self.alarm(alarm.id))

    @needs(Permission.OPERATE)
    def UpdateAlarm(
        self, request: api.UpdateAlarmRequest, context: Context = None
    ) -> api.UpdateAlarmResponse:
        with self._ledger.changing() as draft:
            alarm = actions.update(draft, request, current_caller().name)
        return api.UpdateAlarmResponse(alarm=self.alarm(alarm.id))

    @needs(Permission.OPERATE)
    def MergeAlarms(
        self, request: api.MergeAlarmsRequest, context: Context = None
    ) -> api.MergeAlarmsResponse:
        with self._ledger.changing() as draft:
            alarm = actions.merge(draft, request, current_caller().name)
        return api.MergeAlarmsResponse(alarm=self.alarm(alarm.id))

    @needs(Permission.OPERATE)
    def SplitAlarm(
        self, request: api.SplitAlarmRequest, context: Context = None
    ) -> api.SplitAlarmResponse:
        with self._ledger.changing() as draft:
            alarm = actions.split(draft, request, current_caller().name)
        return api.SplitAlarmResponse(alarm=self.alarm(alarm.id))

    @needs(Permission.READ)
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

    @needs(Permission.READ)
    def GetEvidence(
        self, request: api.GetEvidenceRequest, context: Context = None
    ) -> Iterator[api.GetEvidenceResponse]:
        content = self.evidence(request.id, request.name, request.plume)
        for start in range(0, len(content), _PIECE_BYTES):
            yield api.GetEvidenceResponse(content=content[start : start + _PIECE_BYTES])

    def alarm(self, alarm_id: str, plume_id: str = "") -> api.Alarm:
        if not alarm_id:
            raise InputError("id is missing")
        return self._records.get(alarm_id, plume_id)

    def evidence(self, alarm_id: str, name: str, plume_id: str = "") -> bytes:
        plume = plume_of(self.alarm(alarm_id), plume_id)
        if name in plume.evidence:
            with suppress(FileNotFoundError):
                return self._store.get(evidence_key(plume.id, name))
        raise NotFound(f"the alarm has no evidence named {name[:80]!r}")
