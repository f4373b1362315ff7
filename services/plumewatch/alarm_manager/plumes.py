"""Makes and extends the plumes that alarms consist of."""

import json
from collections.abc import Iterable
from typing import Any

import shapely
from google.protobuf.field_mask_pb2 import FieldMask

from plumewatch.alarm_manager.confirmation import Sighting
from plumewatch.alarm_manager.locating.sights import take_bearing
from plumewatch.alarm_manager.rules import Rule
from plumewatch.runtime.faults import NotFound
from plumewatch.runtime.messages import KINDS, box_message, box_tuple, seconds, timestamp
from plumewatch.runtime.site import Site
from plumewatch.v1.alarms_pb2 import POSITION_SOURCE_IMAGE, Alarm, Look, Plume, Position

SightingKey = tuple[str, int]
"""A verdict's id, and the candidate's place in it."""

# What an alarm repeats of its first plume.
_FRAME_FIELDS = (
    *("view", "kind", "frame", "box", "width", "height", "score"),
    *("capture_time", "late", "model_version", "evidence"),
)
_FIRST_LOOKS, _MIDDLE_LOOKS, _LAST_LOOKS = 12, 24, 24


def key_of(sighting: Sighting) -> SightingKey:
    boxes = [box_tuple(candidate.box) for candidate in sighting.verdict.candidates]
    return sighting.verdict.keyframe.id, boxes.index(sighting.box_xyxy)


def confirmed_plume(seen: Sighting, rule: Rule, late: bool) -> Plume:
    verdict = seen.verdict
    return Plume(
        # Not the fire's own id, which a late verdict can pass on to another fire.
        id="{}-{}".format(*key_of(seen)),
        view=verdict.keyframe.view,
        kind=KINDS[seen.kind],
        frame=verdict.keyframe.frame,
        box=box_message(seen.box_xyxy),
        width=verdict.width,
        height=verdict.height,
        score=rule.confidence(seen.score),
        capture_time=timestamp(seen.time_s),
        late=late,
        model_version=verdict.model_version,
    )


def look_of(sighting: Sighting, rule: Rule) -> Look:
    score = round(rule.confidence(sighting.score), 3)
    return Look(time=timestamp(sighting.time_s), box=box_message(sighting.box_xyxy), score=score)


def add_looks(plume: Plume, looks: Iterable[Look], site: Site) -> None:
    by_time = {seconds(look.time): look for look in (*looks, *plume.looks)}
    times = sorted(by_time)
    while len(times) > _FIRST_LOOKS + _MIDDLE_LOOKS + _LAST_LOOKS:
        middle = range(_FIRST_LOOKS, len(times) - _LAST_LOOKS)
        del times[min(middle, key=lambda n: times[n + 1] - times[n - 1])]
    del plume.looks[:]
    plume.looks.extend(by_time[time_s] for time_s in times)
    take_bearing(plume, site)


def reported_plume(report: Alarm) -> Plume:
    plume = Plume(**_shared(report))
    plume.looks.add(time=report.capture_time, box=report.box, score=report.score)
    return plume


def reported_position(geojson: str) -> Position | None:
    """The first region on the ground: the largest fire or, with none, the most smoke."""
    features = json.loads(geojson)["features"] if geojson else []
    if not (features and features[0]["geometry"]):
        return None
    centre = shapely.geometry.shape(features[0]["geometry"]).centroid
    longitude = (centre.x + 180) % 360 - 180
    return Position(latitude=centre.y, longitude=longitude, source=POSITION_SOURCE_IMAGE)


def alarm_for(plume: Plume) -> Alarm:
    return Alarm(**_shared(plume), plumes=[plume])


def show_frame_of(newer: Plume, alarm: Alarm, plume_id: str, site: Site) -> None:
    """Makes a later frame the one by which the plume is judged."""
    frame = FieldMask(paths=_FRAME_FIELDS)
    plume = plume_of(alarm, plume_id)
    frame.MergeMessage(newer, plume, replace_message_field=True, replace_repeated_field=True)
    take_bearing(plume, site)
    first = alarm_for(alarm.plumes[0])
    frame.MergeMessage(first, alarm, replace_message_field=True, replace_repeated_field=True)


def plume_of(alarm: Alarm, plume_id: str) -> Plume:
    """The first, if none is named."""
    for plume in alarm.plumes:
        if plume_id in ("", plume.id):
            return plume
    raise NotFound(f"the alarm has no plume {plume_id[:80]!r}")


def _shared(source: Alarm | Plume) -> dict[str, Any]:
    return {name: getattr(source, name) for name in ("id", *_FRAME_FIELDS)}
