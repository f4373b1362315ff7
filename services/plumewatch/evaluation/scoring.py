"""Scores alarms and tubes against labels. docs/accuracy.md gives the definitions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from shapely import box as rectangle
from shapely import union_all

from plumewatch.alarm_manager.confirmation import Sighting
from plumewatch.evaluation.manifests import Clip, Sequence
from plumewatch.runtime.messages import box_tuple
from plumewatch.v1.events_pb2 import Candidate, VerdictEvent
from plumewatch.vision.arrays import Box
from plumewatch.vision.boxes import area, intersection, overlap

_MOST_AREA = 16


@dataclass(frozen=True)
class Outcome:
    delay_s: float
    """From ignition to the alarm that found the fire. Infinite if none did."""
    false_alarms: int
    duplicates: int


def score_sequence(row: Sequence, alarms: list[Sighting]) -> Outcome:
    hits = [alarm for alarm in alarms if _finds(row, alarm)]
    delay_s = hits[0].time_s - _onset_s(row) if hits else math.inf
    return Outcome(delay_s, len(alarms) - len(hits), max(0, len(hits) - 1))


def smoke_free_s(row: Sequence, verdicts: list[VerdictEvent]) -> float:
    if row.onset_frame is not None:
        return _onset_s(row)
    return (verdicts[-1].keyframe.picture.time_s // row.interval_s + 1) * row.interval_s


def unboxed_s(row: Sequence) -> float:
    """From ignition to the first box that a person drew."""
    first = min((frame for frame, boxes in row.boxes.items() if boxes), default=None)
    return 0 if first is None else first * row.interval_s - _onset_s(row)


def labelled_candidates(
    row: Sequence | Clip, verdicts: list[VerdictEvent]
) -> Iterator[tuple[bool, Candidate]]:
    """Each candidate whose truth is known, after whether it is wildfire."""
    for verdict in verdicts:
        for candidate in verdict.candidates:
            truth = _truth(row, verdict.keyframe.picture.time_s, box_tuple(candidate.box))
            if truth is not None:
                yield truth, candidate


def tube_answers(row: Sequence | Clip, verdicts: list[VerdictEvent]) -> Iterator[tuple[bool, bool]]:
    """The truth and the verifier's answer, for each candidate whose truth is known."""
    for truth, candidate in labelled_candidates(row, verdicts):
        yield truth, candidate.verifier_score >= 0.5


def _truth(row: Sequence | Clip, time_s: float, box: Box) -> bool | None:
    if isinstance(row, Clip):
        if not row.is_fire:
            return False
        return True if row.plume and overlap(box, row.plume) > 0.3 else None
    if time_s < _onset_s(row):
        return False
    drawn = row.boxes.get(int(time_s // row.interval_s), [])
    if any(overlap(box, each) > 0.3 for each in drawn):
        return True
    return False if drawn and not _meets_plume(row, box) else None


def _finds(row: Sequence, alarm: Sighting) -> bool:
    if alarm.time_s < _onset_s(row) or not _meets_plume(row, alarm.box_xyxy):
        return False
    return (
        area(alarm.box_xyxy)
        <= _MOST_AREA * union_all([rectangle(*b) for b in _all_boxes(row)]).area
    )


def _meets_plume(row: Sequence, box: Box) -> bool:
    return any(area(intersection(box, drawn)) > 0 for drawn in _all_boxes(row))


def _all_boxes(row: Sequence) -> list[Box]:
    return [box for boxes in row.boxes.values() for box in boxes]


def _onset_s(row: Sequence) -> float:
    return math.inf if row.onset_frame is None else row.onset_frame * row.interval_s
