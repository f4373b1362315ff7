"""Puts an alarm into words for people, and into JSON for systems."""

from datetime import tzinfo
from typing import Any

from google.protobuf.json_format import MessageToDict

from plumewatch.alarm_manager.locating.sights import source_plumes
from plumewatch.alarm_manager.names import CLOSED, LABEL_NAMES, LIVE, STATE_NAMES
from plumewatch.alarm_manager.notices.changes import is_confirmed
from plumewatch.alarm_manager.notices.notice import Notice, counted, first_few, local_time
from plumewatch.runtime.messages import seconds
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.alarms_pb2 import Alarm, Plume
from plumewatch.v1.events_pb2 import KIND_FIRE

_TITLES = {
    "opened": "{what}: alarm {number}",
    "reopened": "{what}: alarm {number} is open again",
    "escalated": "NOT ACKNOWLEDGED: alarm {number}",
    "acknowledged": "{what}: alarm {number} acknowledged",
    "confirmed": "WILDFIRE confirmed: alarm {number}",
    "located": "{what}: alarm {number} located",
    "placed": "{what}: new position for alarm {number}",
    "updated": "{what}: update on alarm {number}",
    "merged": "Alarm {number} is now part of {other}",
    "resolved": "Alarm {number} resolved",
    "dismissed": "Alarm {number} dismissed",
}
_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_MOST_BEARINGS, _MOST_CHANGES = 3, 10


class Wording:
    def __init__(self, console_url: str, zone: tzinfo) -> None:
        self._console, self._zone = console_url, zone

    def notice(
        self, kind: str, alarm: Alarm, sequence: int, now_s: float, merged_into: Alarm | None = None
    ) -> Notice:
        shown = merged_into or alarm
        what = "Flame" if alarm.kind == KIND_FIRE else "Smoke"
        title = _TITLES[kind].format(
            what="Wildfire" if is_confirmed(alarm) else what,
            number=alarm.number,
            other=f"alarm {merged_into.number}" if merged_into else "another",
        )
        if merged_into and merged_into.state in CLOSED:
            title += f", which is {STATE_NAMES[merged_into.state]}"
        evidence = f"{self._console}/api/v1/alarms/{alarm.id}/evidence/annotated.jpg"
        data = {"sequence": sequence, "alarm": _as_dict(alarm)}
        return Notice(
            type=f"alarm.{kind}",
            subject=alarm.id,
            time_s=now_s,
            title=title,
            lines=[*_where(shown), *self._standing(shown)],
            link=self._console and f"{self._console}/alarms/{alarm.merged_into or alarm.id}",
            data=data | {"picture_url": evidence if self._console else None},
        )

    def _standing(self, alarm: Alarm) -> list[str]:
        late = ", and found late" if alarm.late else ""
        lines = [f"First seen {local_time(seconds(alarm.capture_time), self._zone)}{late}"]
        if alarm.label:
            lines.append(f"Label: {LABEL_NAMES[alarm.label].replace('_', ' ')}")
        elif alarm.state in LIVE:
            lines.append("Not confirmed by an operator")
        if change := next((each for each in reversed(alarm.history) if each.operator), None):
            action = api.Action.Name(change.action).removeprefix("ACTION_").capitalize()
            when = local_time(seconds(change.time), self._zone)
            note = f": {' '.join(change.note.split())}" if change.note else ""
            lines.append(f"{action} by {change.operator}, {when}{note}")
        if views := sorted({plume.view for plume in alarm.plumes} - {""}):
            lines.append(f"Seen by {counted(len(views), 'view')}: {', '.join(first_few(views, 4))}")
        if alarm.districts:
            lines.append(f"District: {', '.join(alarm.districts)}")
        return lines


def _where(alarm: Alarm) -> list[str]:
    """In ASCII: one degree sign would cut a text message to 70 characters."""
    lines = []
    if alarm.HasField("position"):
        place = alarm.position
        within = f" within {place.error_m:.0f} m" if place.error_m else ""
        lines.append(f"At {place.latitude:.5f}, {place.longitude:.5f}{within}")
    lines += map(_bearing, source_plumes(list(alarm.plumes))[:_MOST_BEARINGS])
    return lines or [f"In {alarm.view or 'an aerial image'}, with no bearing"]


def _bearing(plume: Plume) -> str:
    cone = plume.bearing
    point = _COMPASS[round(cone.azimuth_deg / 45) % 8]
    degrees = f"{round(cone.azimuth_deg) % 360:03d} +/-{max(1, round(cone.error_deg))} deg"
    return f"Bearing {degrees} ({point}) from {cone.tower}"


def _as_dict(alarm: Alarm) -> dict[str, Any]:
    fields = MessageToDict(
        alarm, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return fields | {"history": fields["history"][-_MOST_CHANGES:]}
