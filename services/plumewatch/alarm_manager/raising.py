"""Raises one alarm for each fire, although verdicts repeat, come late and change replicas.

The fires are whatever `Confirmer` makes of a view's stored verdicts. A fire that shares a
sighting with an alarm is that alarm; any other is new.
"""

import time
from collections import defaultdict

import structlog
from sqlalchemy import Connection, select

from plumewatch.alarm_manager.confirmation import Confirmer, Fire, Sighting
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.records import Records, next_revision
from plumewatch.alarm_manager.rules import Rule
from plumewatch.alarm_manager.tables import sightings, verdicts
from plumewatch.alarm_manager.verdict_log import VerdictLog
from plumewatch.runtime.messages import KINDS, box_message, box_tuple, timestamp
from plumewatch.runtime.metrics import counter, timer
from plumewatch.v1.alarms_pb2 import Alarm, SegmentationEvent
from plumewatch.v1.events_pb2 import VerdictEvent

_IDS_A_QUERY = 5000
log = structlog.get_logger(__name__)
_ALARMS = counter("alarms", "Alarms raised.", "source")
_DELAY = timer("capture_to_alarm_seconds", "From the confirming frame's capture to its alarm.")
SightingKey = tuple[str, int]
"""A verdict's id, and the candidate's place in it."""


class Raiser:
    def __init__(self, database: Database, rule: Rule) -> None:
        self._database, self._rule = database, rule
        self._records, self._log = Records(database), VerdictLog(database)
        # Only saves folding again: each view's confirmer, and the last verdict that it took.
        self._folded: dict[str, tuple[Confirmer, str]] = {}

    def take_verdict(self, event: VerdictEvent) -> None:
        verdict, newest_ids = self._log.add(event)
        keyframe = verdict.keyframe
        confirmer, last_id = self._folded.pop(keyframe.view, (None, ""))
        if confirmer and newest_ids == [keyframe.id, last_id]:
            to_fold = [verdict]
        elif verdict.candidates:
            confirmer = Confirmer(self._rule)
            to_fold = self._log.around(keyframe.view, keyframe.picture.time_s)
        else:
            return

        fires: dict[Fire, set[SightingKey]] = defaultdict(set)
        for each in to_fold:
            confirmer.add(each)
            for fire in confirmer.fires:
                if fire.latest.verdict is each:
                    fires[fire].update(map(_key, fire.trail))
        # A verdict changes nothing before its own time, so a fire over by then is not its doing.
        current = {
            f: keys for f, keys in fires.items() if f.latest.time_s >= keyframe.picture.time_s
        }
        if current:
            self._record(current, verdict)
        self._folded[keyframe.view] = confirmer, to_fold[-1].keyframe.id

    def take_segmentation(self, event: SegmentationEvent) -> None:
        if not event.HasField("report"):
            self._records.set_segmentation(event.alarm_id, event.segmentation)
            return
        event.report.segmentation.CopyFrom(event.segmentation)
        with self._database.transaction() as connection:
            is_new = self._records.add(connection, event.report, None)
        if is_new:
            _announce(event.report, "image")

    def _record(self, fires: dict[Fire, set[SightingKey]], cause: VerdictEvent) -> None:
        raised = []
        with self._database.transaction() as connection:
            next_revision(connection)  # two replicas may briefly both hold a view
            for fire, keys in fires.items():
                stored, known = _look_up(connection, keys)
                alarm = _alarm(fire, cause.late)
                alarm_id = known[min(known)] if known else alarm.id
                if not known and self._records.add(connection, alarm, fire.first.verdict):
                    raised.append(alarm)
                rows = [
                    {"verdict_id": verdict_id, "candidate": place, "alarm_id": alarm_id}
                    for verdict_id, place in keys - known.keys()
                    if verdict_id in stored
                ]
                if rows:
                    connection.execute(self._database.insert_new(sightings), rows)
        for alarm in raised:
            _announce(alarm, "camera")
            _DELAY.observe(time.time() - cause.keyframe.picture.time_s)


def _look_up(
    connection: Connection, keys: set[SightingKey]
) -> tuple[set[str], dict[SightingKey, str]]:
    """Which of their verdicts have not expired, and the alarm of each sighting that has one."""
    query = select(verdicts.c.id, sightings.c.candidate, sightings.c.alarm_id)
    query = query.select_from(verdicts.outerjoin(sightings))
    ids = list({verdict_id for verdict_id, _ in keys})
    rows = [
        row
        for start in range(0, len(ids), _IDS_A_QUERY)
        for row in connection.execute(
            query.where(verdicts.c.id.in_(ids[start : start + _IDS_A_QUERY]))
        )
    ]
    known = {(id_, place): alarm_id for id_, place, alarm_id in rows if (id_, place) in keys}
    return {row.id for row in rows}, known


def _key(sighting: Sighting) -> SightingKey:
    boxes = [box_tuple(candidate.box) for candidate in sighting.verdict.candidates]
    return sighting.verdict.keyframe.id, boxes.index(sighting.box_xyxy)


def _alarm(fire: Fire, late: bool) -> Alarm:
    seen, verdict = fire.first, fire.first.verdict
    return Alarm(
        # Not the fire's own id, which a late verdict can pass on to another fire.
        id="{}-{}".format(*_key(seen)),
        kind=KINDS[seen.kind],
        view=verdict.keyframe.view,
        frame=verdict.keyframe.frame,
        box=box_message(seen.box_xyxy),
        width=verdict.width,
        height=verdict.height,
        score=seen.score,
        capture_time=timestamp(seen.time_s),
        late=late,
        model_version=verdict.model_version,
    )


def _announce(alarm: Alarm, source: str) -> None:
    _ALARMS.labels(source).inc()
    log.warning("alarm", id=alarm.id, view=alarm.view, score=round(alarm.score, 2), late=alarm.late)
