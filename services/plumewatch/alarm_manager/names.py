"""The short names of the API's enums, as REST, the feeds and the database spell them."""

from typing import Any

from plumewatch.v1 import alarms_pb2 as api

STATES: dict[str, Any] = {
    k.removeprefix("ALARM_STATE_").lower(): v for k, v in api.AlarmState.items() if v
}
STATE_NAMES = {state: name for name, state in STATES.items()}
LABELS: dict[str, Any] = {
    k.removeprefix("LABEL_").lower() if v else "": v for k, v in api.Label.items()
}
LABEL_NAMES = {label: name for name, label in LABELS.items()}

LIVE = (api.ALARM_STATE_OPEN, api.ALARM_STATE_ACKNOWLEDGED)
CLOSED = (api.ALARM_STATE_RESOLVED, api.ALARM_STATE_DISMISSED)
BURNING = (api.LABEL_WILDFIRE, api.LABEL_PLANNED_BURN)
