"""What operators do to alarms. Each action is harmless to repeat."""

from plumewatch.alarm_manager import merging
from plumewatch.alarm_manager.checks import check_point, checked_text
from plumewatch.alarm_manager.ledger import Draft
from plumewatch.alarm_manager.names import CLOSED, LABEL_NAMES, LIVE
from plumewatch.alarm_manager.plumes import plume_of
from plumewatch.alarm_manager.settling import reopen, settle
from plumewatch.errors import InputError
from plumewatch.runtime.messages import timestamp
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.alarms_pb2 import Alarm, Position

_LONGEST_HISTORY = 1000
_CLOSINGS = {
    api.ALARM_STATE_RESOLVED: api.ACTION_RESOLVED,
    api.ALARM_STATE_DISMISSED: api.ACTION_DISMISSED,
}


def acknowledge(draft: Draft, request: api.AcknowledgeAlarmRequest, operator: str) -> Alarm:
    """It is always recorded, but undoes a colleague's closing only to say that it is a wildfire."""
    alarm = draft.get_whole(request.id)
    change = api.UpdateAlarmRequest(id=alarm.id, note=request.note, label=request.label)
    change.state = api.ALARM_STATE_ACKNOWLEDGED
    overrules = alarm.state == api.ALARM_STATE_DISMISSED and request.label == api.LABEL_WILDFIRE
    return update(draft, change, operator, may_reopen=overrules)


def update(
    draft: Draft, request: api.UpdateAlarmRequest, operator: str, may_reopen: bool = True
) -> Alarm:
    if request.state and request.state not in (*LIVE, *CLOSED):
        raise InputError("state must be open, acknowledged, resolved or dismissed")
    if request.label not in LABEL_NAMES:
        raise InputError("label is not a label of an alarm")
    alarm = draft.get_whole(request.id)
    note, entries = checked_text("note", request.note, 500), len(alarm.history)
    if entries >= _LONGEST_HISTORY and request.state in (0, alarm.state):
        raise InputError(f"its history is full at {_LONGEST_HISTORY}: only its state can change")

    is_out_of_queue = alarm.hidden_by or (alarm.state in CLOSED and may_reopen)
    is_handed_back = request.state == api.ALARM_STATE_OPEN != alarm.state
    if is_handed_back or (request.state in LIVE and is_out_of_queue):
        reopen(draft, alarm, operator=operator)
    is_relabelled = request.label not in (api.LABEL_UNSPECIFIED, alarm.label)
    if is_relabelled:
        alarm.label = request.label
        draft.note(alarm, api.ACTION_LABELLED, operator=operator)
    if request.HasField("position"):
        _place(draft, alarm, request.position, operator)
    if request.state == api.ALARM_STATE_ACKNOWLEDGED:
        _acknowledge(draft, alarm, operator, note)
    elif request.state in CLOSED and request.state != alarm.state:
        alarm.state, alarm.hidden_by = request.state, ""
        draft.note(alarm, _CLOSINGS[request.state], operator=operator)
    elif is_relabelled and alarm.label == api.LABEL_WILDFIRE and alarm.hidden_by:
        reopen(draft, alarm, operator=operator)

    is_repeat = any((c.operator, c.note) == (operator, note) for c in alarm.history[-3:])
    if note and len(alarm.history) == entries and not is_repeat:
        draft.note(alarm, api.ACTION_NOTED, operator=operator)
    if len(alarm.history) > entries:
        alarm.history[-1].note = note
    return alarm


def merge(draft: Draft, request: api.MergeAlarmsRequest, operator: str) -> Alarm:
    note = checked_text("note", request.note, 500)
    if request.id == request.other_id:
        raise InputError("other_id must be another alarm")
    whole, part = draft.get_whole(request.id), draft.get_whole(request.other_id)
    if whole.state in CLOSED and part.state in LIVE and part.label == api.LABEL_WILDFIRE:
        raise InputError(f"that would close the wildfire {part.number}: merge the other way")
    if whole is not part:
        merging.merge(draft, whole, part, operator=operator, note=note)
    return whole


def split(draft: Draft, request: api.SplitAlarmRequest, operator: str) -> Alarm:
    note, alarm = checked_text("note", request.note, 500), draft.get_whole(request.id)
    owner = draft.of_plume(checked_text("plume", request.plume, 200))
    if owner and owner is not alarm and owner.id == request.plume:
        return owner
    if plume_of(alarm, request.plume).id == alarm.id:
        raise InputError("plume must be one of the alarm's plumes, and not its first")
    return merging.split(draft, alarm, {request.plume}, operator=operator, note=note)


def _acknowledge(draft: Draft, alarm: Alarm, operator: str, note: str) -> None:
    """The first stands, and all are kept."""
    if not alarm.HasField("acknowledgement"):
        taken = api.Acknowledgement(operator=operator, note=note, time=timestamp(draft.now_s))
        alarm.acknowledgement.CopyFrom(taken)
    elif any((c.action, c.operator) == (api.ACTION_ACKNOWLEDGED, operator) for c in alarm.history):
        return
    if alarm.state == api.ALARM_STATE_OPEN:
        alarm.state = api.ALARM_STATE_ACKNOWLEDGED
    draft.note(alarm, api.ACTION_ACKNOWLEDGED, operator=operator)


def _place(draft: Draft, alarm: Alarm, given: Position, operator: str) -> None:
    check_point("position", given)
    if not 0 <= given.error_m <= 100_000:
        raise InputError("position: error_m must be from 0 to 100,000")
    position = Position(latitude=given.latitude, longitude=given.longitude, error_m=given.error_m)
    position.source = api.POSITION_SOURCE_OPERATOR
    if position != alarm.position:
        alarm.position.CopyFrom(position)
        settle(draft, alarm)
        draft.note(alarm, api.ACTION_PLACED, operator=operator, position=position)
