"""Alarms as GeoJSON and as CSV, for other systems."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp

from plumewatch.alarm_manager.locating.positions import along
from plumewatch.alarm_manager.locating.sights import source_plumes
from plumewatch.alarm_manager.names import LABEL_NAMES, STATE_NAMES
from plumewatch.runtime.messages import KIND_NAMES
from plumewatch.v1.alarms_pb2 import Alarm, Point, Position, PositionSource

# Where a spreadsheet would see a formula. Set to split at semicolons, it starts cells within text.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+@\-\uff1d\uff0b\uff0d\uff20])")


def geojson(pages: Iterable[Sequence[Alarm]]) -> Iterator[str]:
    yield '{"type": "FeatureCollection", "features": ['
    for number, page in enumerate(filter(None, pages)):
        yield ("," if number else "") + ",".join(json.dumps(_feature(alarm)) for alarm in page)
    yield "]}"


def table(pages: Iterable[Sequence[Alarm]]) -> Iterator[str]:
    # Without the mark, Excel does not read it as UTF-8.
    yield "\ufeff" + ",".join(_row(Alarm())) + "\r\n"
    for page in pages:
        output = io.StringIO()
        csv.writer(output).writerows(map(_inert, _row(alarm).values()) for alarm in page)
        yield output.getvalue()


def _feature(alarm: Alarm) -> dict[str, Any]:
    """A point where the fire is placed; else its bearings as lines; else no geometry."""
    bearings = [plume.bearing for plume in source_plumes(list(alarm.plumes))]
    lines = [
        [_coordinates(each.origin), _coordinates(along(each, each.range_m))]
        for each in bearings
        if each.HasField("origin")
    ]
    geometry: dict[str, Any] | None = None
    if alarm.HasField("position"):
        geometry = {"type": "Point", "coordinates": _coordinates(alarm.position)}
    elif lines:
        geometry = {"type": "MultiLineString", "coordinates": lines}
    return {"type": "Feature", "id": alarm.id, "geometry": geometry, "properties": _row(alarm)}


def _row(alarm: Alarm) -> dict[str, Any]:
    position = alarm.position if alarm.HasField("position") else None
    bearing = next((plume.bearing for plume in source_plumes(list(alarm.plumes))), None)
    taken = alarm.acknowledgement if alarm.HasField("acknowledgement") else None
    source = PositionSource.Name(alarm.position.source).removeprefix("POSITION_SOURCE_").lower()
    return {
        "number": alarm.number,
        "id": alarm.id,
        "state": STATE_NAMES.get(alarm.state),
        "label": LABEL_NAMES[alarm.label] or None,
        "kind": KIND_NAMES.get(alarm.kind),
        "score": round(alarm.score, 2),
        "capture_time": _time(alarm.capture_time),
        "raise_time": _time(alarm.raise_time),
        "last_seen_time": _time(alarm.last_seen_time),
        "late": alarm.late,
        "latitude": position and position.latitude,
        "longitude": position and position.longitude,
        "error_m": position and position.error_m,
        "position_source": position and source,
        "tower": bearing and bearing.tower,
        "bearing_deg": bearing and bearing.azimuth_deg,
        "bearing_error_deg": bearing and bearing.error_deg,
        "views": " ".join(dict.fromkeys(plume.view for plume in alarm.plumes)),
        "districts": " ".join(alarm.districts),
        "acknowledged_by": taken and taken.operator,
        "acknowledged_time": taken and _time(taken.time),
        "note": taken and taken.note,
        "merged_into": alarm.merged_into or None,
        "hidden_by": alarm.hidden_by or None,
    }


def _inert(cell: object) -> object:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


def _time(time: Timestamp) -> str:
    return time.ToDatetime(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _coordinates(point: Point | Position) -> list[float]:
    return [round(point.longitude, 6), round(point.latitude, 6)]
