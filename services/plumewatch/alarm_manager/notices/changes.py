"""Which changes to an alarm are news, and which can wait for a summary."""

from plumewatch.alarm_manager.locating.positions import heading
from plumewatch.alarm_manager.names import LIVE
from plumewatch.runtime.receivers import Stage
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.alarms_pb2 import Alarm

_LEAST_MOVE_M = 250
_STAGES: dict[int, Stage] = {
    api.ALARM_STATE_RESOLVED: "resolved",
    api.ALARM_STATE_DISMISSED: "dismissed",
    api.ALARM_STATE_ACKNOWLEDGED: "acknowledged",
}


def is_confirmed(alarm: Alarm) -> bool:
    return alarm.state in LIVE and alarm.label == api.LABEL_WILDFIRE


def stages(alarm: Alarm, is_escalated: bool) -> set[Stage]:
    """Those that let a receiver in. An alarm in hand still counts as open to a new district."""
    reached: set[Stage] = {_STAGES[alarm.state]} if alarm.state in _STAGES else set()
    if alarm.state in LIVE:
        reached.add("open")
    if is_confirmed(alarm):
        reached.add("confirmed")
    if is_escalated and alarm.state == api.ALARM_STATE_OPEN:
        reached.add("escalated")
    return reached


def introduction(alarm: Alarm) -> str:
    """The type of the first notice that a receiver gets of it."""
    return "confirmed" if is_confirmed(alarm) else _STAGES.get(alarm.state, "opened")


def news(told: Alarm, alarm: Alarm) -> str:
    """The type of the notice that its followers must get at once, if there is one."""
    # A wildfire that reopens keeps its label, but nobody has confirmed it again.
    is_back = alarm.state == api.ALARM_STATE_OPEN and told.label == api.LABEL_WILDFIRE
    if is_confirmed(alarm) and not is_confirmed(told) and not is_back:
        return "confirmed"
    if alarm.state != told.state:
        special = {api.ALARM_STATE_OPEN: "reopened", api.ALARM_STATE_MERGED: "merged"}
        return special.get(alarm.state) or _STAGES.get(alarm.state, "updated")
    if alarm.state not in LIVE:
        return ""
    if alarm.position.source == api.POSITION_SOURCE_OPERATOR and alarm.position != told.position:
        return "placed"
    if alarm.HasField("position") and not told.HasField("position"):
        return "located"
    by_operator = any(change.operator for change in alarm.history[len(told.history) :])
    return "updated" if by_operator or alarm.label != told.label else ""


def has_moved(told: Alarm, alarm: Alarm) -> bool:
    """Or has narrowed, by so much that a crew would look in a different place."""
    if alarm.state not in LIVE or not told.HasField("position"):
        return False
    if not alarm.HasField("position"):
        return True
    old, new = told.position, alarm.position
    _, distance_m = heading(old, new)
    has_narrowed = old.error_m > max(_LEAST_MOVE_M, 2 * new.error_m)
    return has_narrowed or distance_m > max(_LEAST_MOVE_M, min(old.error_m, new.error_m))


def has_spread(told: Alarm, alarm: Alarm) -> bool:
    seen_by = {plume.view for plume in told.plumes}
    return alarm.state in LIVE and any(plume.view not in seen_by for plume in alarm.plumes)
