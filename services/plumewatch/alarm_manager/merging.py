"""Makes two alarms one, or one two."""

from plumewatch.alarm_manager.ledger import Draft
from plumewatch.alarm_manager.plumes import alarm_for
from plumewatch.alarm_manager.settling import reopen, settle
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.alarms_pb2 import Alarm

_PLACED = (api.POSITION_SOURCE_OPERATOR, api.POSITION_SOURCE_IMAGE)


def merge(draft: Draft, whole: Alarm, part: Alarm, **who: str) -> None:
    """What people said of either alarm holds for the whole."""
    whole.plumes.extend(part.plumes)
    if not part.number:
        draft.discard(part)
        draft.note(whole, api.ACTION_JOINED, detail=part.view)
        settle(draft, whole)
        return

    if whole.state == api.ALARM_STATE_HIDDEN and part.state != api.ALARM_STATE_HIDDEN:
        reopen(draft, whole, **who)
    if whole.state == api.ALARM_STATE_OPEN and part.state == api.ALARM_STATE_ACKNOWLEDGED:
        whole.state = api.ALARM_STATE_ACKNOWLEDGED
        whole.acknowledgement.CopyFrom(part.acknowledgement)
    if not whole.label or part.label == api.LABEL_WILDFIRE:
        whole.label = part.label
    if part.position.source in _PLACED and whole.position.source not in _PLACED:
        whole.position.CopyFrom(part.position)
    whole.maybe_same_as[:] = [other for other in whole.maybe_same_as if other != part.id]
    part.state, part.merged_into, part.hidden_by = api.ALARM_STATE_MERGED, whole.id, ""
    draft.note(whole, api.ACTION_MERGED, detail=f"took in alarm {part.number}", **who)
    draft.note(part, api.ACTION_MERGED, detail=f"now part of alarm {whole.number}", **who)
    settle(draft, whole)


def split(draft: Draft, alarm: Alarm, plume_ids: set[str], **who: str) -> Alarm:
    """The new alarm of those plumes, which must not include the first."""
    leaving = [plume for plume in alarm.plumes if plume.id in plume_ids]
    staying = [plume for plume in alarm.plumes if plume.id not in plume_ids]
    part = draft.add(alarm_for(leaving[0]))
    part.plumes.extend(leaving[1:])
    part.plumes[0].drifted = False
    del alarm.plumes[:]
    alarm.plumes.extend(staying)
    views = ", ".join(plume.view for plume in leaving)
    draft.note(alarm, api.ACTION_SPLIT, detail=f"{views} may be another fire", **who)
    if alarm.state != api.ALARM_STATE_HIDDEN or who:
        reopen(draft, part, detail=f"split from alarm {alarm.number}", **who)
    settle(draft, alarm)
    settle(draft, part)
    return part


def is_pinned(alarm: Alarm) -> bool:
    """Somebody has said what it consists of or where it is, and no rule overrules that."""
    actions = api.ACTION_MERGED, api.ACTION_SPLIT, api.ACTION_RAISED
    is_shaped = any(change.operator and change.action in actions for change in alarm.history)
    return is_shaped or alarm.position.source == api.POSITION_SOURCE_OPERATOR
