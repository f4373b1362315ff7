"""What follows from an alarm's plumes: its position, its districts, and whether it is hidden."""

from plumewatch.alarm_manager.ledger import Draft
from plumewatch.alarm_manager.locating.positions import heading, locate
from plumewatch.alarm_manager.locating.sights import source_plumes
from plumewatch.alarm_manager.muting.hiding import Mute, hider
from plumewatch.alarm_manager.muting.records import count_hidden, mutes_since
from plumewatch.alarm_manager.names import BURNING, CLOSED
from plumewatch.runtime.messages import box_tuple, seconds, timestamp
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.alarms_pb2 import Alarm, Look, Plume, Position
from plumewatch.vision.boxes import area

_WORTH_TELLING_M = 100
# A written-off plume comes back once it has grown to this many times its area, for three looks.
_GROWTH, _GROWN_LOOKS, _REST_S = 9, 3, 10 * 60
_JUDGEMENTS = (api.ACTION_DISMISSED, api.ACTION_RESOLVED, api.ACTION_LABELLED, api.ACTION_MERGED)


def settle(draft: Draft, alarm: Alarm) -> None:
    """Call it after any change to the alarm's plumes or position."""
    alarm.last_seen_time.CopyFrom(max((p.looks[-1].time for p in alarm.plumes), key=seconds))
    position = position_of(alarm)
    if position:
        alarm.position.CopyFrom(position)
    else:
        alarm.ClearField("position")
    cameras = (draft.site.camera_of(plume.view) for plume in alarm.plumes)
    districts = {camera.district for camera in cameras if camera and camera.district}
    if position:
        place = position.latitude, position.longitude
        districts |= {each.name for each in draft.site.districts if each.holds(*place)}
    alarm.districts[:] = sorted(districts)

    if alarm.state in (api.ALARM_STATE_UNSPECIFIED, api.ALARM_STATE_HIDDEN):
        _hide_or_raise(draft, alarm)
    elif _has_outgrown_judgement(alarm):
        reopen(draft, alarm, detail="it has grown since it was judged")
    if _is_news(alarm, position):
        detail = f"from {position.towers} towers" if position else "the position is withdrawn"
        draft.note(alarm, api.ACTION_LOCATED, position=position, detail=detail)


def is_written_off(alarm: Alarm) -> bool:
    """Nobody will look at it again, so what joins it wrongly is lost."""
    return alarm.state in CLOSED or (bool(alarm.label) and alarm.label not in BURNING)


def position_of(alarm: Alarm) -> Position | None:
    if alarm.position.source in (api.POSITION_SOURCE_OPERATOR, api.POSITION_SOURCE_IMAGE):
        return alarm.position
    return locate([plume.bearing for plume in source_plumes(list(alarm.plumes))])


def mute_over(draft: Draft, alarm: Alarm) -> Mute | None:
    since_s = min(seconds(plume.looks[-1].time) for plume in alarm.plumes)
    views = {plume.view for plume in alarm.plumes}
    return hider(alarm, mutes_since(draft.connection, since_s, views), draft.now_s)


def reopen(draft: Draft, alarm: Alarm, **details: str) -> None:
    """Puts it before operators, again or for the first time."""
    is_first = alarm.state in (api.ALARM_STATE_UNSPECIFIED, api.ALARM_STATE_HIDDEN)
    alarm.state, alarm.hidden_by = api.ALARM_STATE_OPEN, ""
    alarm.ClearField("acknowledgement")
    # What was said of it no longer stands, unless it was that it is a wildfire.
    if alarm.label != api.LABEL_WILDFIRE:
        alarm.ClearField("label")
    alarm.raise_time.CopyFrom(timestamp(draft.now_s))
    draft.note(alarm, api.ACTION_RAISED if is_first else api.ACTION_REOPENED, **details)


def _hide_or_raise(draft: Draft, alarm: Alarm) -> None:
    mute = mute_over(draft, alarm)
    if not mute:
        reopen(draft, alarm)
    elif mute.id != alarm.hidden_by:
        alarm.state, alarm.hidden_by = api.ALARM_STATE_HIDDEN, mute.id
        if all(change.detail != mute.id for change in alarm.history):
            draft.note(alarm, api.ACTION_HIDDEN, detail=mute.id)
            count_hidden(draft.connection, mute.id)


def _is_news(alarm: Alarm, position: Position | None) -> bool:
    if position and position.source != api.POSITION_SOURCE_TOWERS:
        return False
    last = next((c for c in reversed(alarm.history) if c.action == api.ACTION_LOCATED), None)
    told = last.position if last and last.HasField("position") else None
    if not (told and position):
        return told is not position
    return heading(told, position)[1] > max(_WORTH_TELLING_M, position.error_m / 4)


def _has_outgrown_judgement(alarm: Alarm) -> bool:
    is_out_of_mind = is_written_off(alarm) and alarm.state != api.ALARM_STATE_OPEN
    if not is_out_of_mind or alarm.label == api.LABEL_PLANNED_BURN:
        return False
    judgements = [change for change in alarm.history if change.action in _JUDGEMENTS]
    return any(_has_grown(plume, seconds(judgements[-1].time)) for plume in alarm.plumes)


def _has_grown(plume: Plume, since_s: float) -> bool:
    before = [look for look in plume.looks if seconds(look.time) <= since_s]
    # Its size then, and not at its peak: a fire is resolved once it has died down.
    judged = before[-_GROWN_LOOKS:] or plume.looks[:1]
    latest = plume.looks[-_GROWN_LOOKS:]
    is_rested = seconds(latest[0].time) >= since_s + _REST_S
    return is_rested and min(map(_area, latest)) >= _GROWTH * max(map(_area, judged))


def _area(look: Look) -> float:
    return area(box_tuple(look.box))
