"""Follows each plume once, although verdicts repeat, come late and change replicas.

The plumes are whatever `Confirmer` makes of a view's stored verdicts. One that shares a sighting
with a stored plume is that plume; any other is new.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from sqlalchemy import Connection, select, update

from plumewatch.alarm_manager import tracking
from plumewatch.alarm_manager.confirmation import Confirmer, Fire, Sighting
from plumewatch.alarm_manager.ledger import Draft, Ledger
from plumewatch.alarm_manager.plumes import (
    SightingKey,
    add_looks,
    alarm_for,
    confirmed_plume,
    key_of,
    look_of,
    reported_plume,
    reported_position,
    show_frame_of,
)
from plumewatch.alarm_manager.records import Records
from plumewatch.alarm_manager.rules import Rule
from plumewatch.alarm_manager.settling import settle
from plumewatch.alarm_manager.tables import alarms, plumes, sightings, verdicts
from plumewatch.alarm_manager.verdict_log import VerdictLog
from plumewatch.runtime.topics import LATE_AFTER_S
from plumewatch.v1.alarms_pb2 import ALARM_STATE_OPEN, SegmentationEvent
from plumewatch.v1.events_pb2 import VerdictEvent

_IDS_A_QUERY = 5000


@dataclass
class _Track:
    keys: set[SightingKey] = field(default_factory=set)
    seen: list[Sighting] = field(default_factory=list)


class Raiser:
    def __init__(self, ledger: Ledger, rule_of: Callable[[str], Rule]) -> None:
        """`rule_of` gives each view's rule."""
        self._ledger, self._rule_of = ledger, rule_of
        self._log = VerdictLog(ledger.database, ledger.clock)
        # Only saves folding again: each view's confirmer, and the last verdict that it took.
        self._folded: dict[str, tuple[Confirmer, str]] = {}

    def take_verdict(self, event: VerdictEvent) -> None:
        verdict, newest_ids = self._log.add(event)
        keyframe = verdict.keyframe
        confirmer, last_id = self._folded.pop(keyframe.view, (None, ""))
        if confirmer and newest_ids == [keyframe.id, last_id]:
            to_fold = [verdict]
        elif verdict.candidates:
            confirmer = Confirmer(self._rule_of(keyframe.view))
            to_fold = self._log.around(keyframe.view, keyframe.picture.time_s)
        else:
            return

        tracks: dict[Fire, _Track] = defaultdict(_Track)
        for each in to_fold:
            confirmer.add(each)
            for fire in confirmer.fires:
                if fire.latest.verdict is each:
                    tracks[fire].keys.update(map(key_of, fire.trail))
                    tracks[fire].seen.append(fire.latest)
        # A verdict changes nothing before its own time, so a fire over by then is not its doing.
        if current := [f for f in tracks if f.latest.time_s >= keyframe.picture.time_s]:
            # A verdict that was live may since have waited for this service or its database.
            late = verdict.late or self._ledger.clock() - keyframe.picture.time_s > LATE_AFTER_S
            with self._ledger.changing() as draft:
                for fire in current:
                    self._record(draft, fire, tracks[fire], late)
        self._folded[keyframe.view] = confirmer, to_fold[-1].keyframe.id

    def take_segmentation(self, event: SegmentationEvent) -> None:
        with self._ledger.changing() as draft:
            alarm = draft.of_plume(event.alarm_id)
            if not alarm and event.HasField("report"):
                alarm = draft.add(alarm_for(reported_plume(event.report)))
                if position := reported_position(event.segmentation.geojson):
                    alarm.position.CopyFrom(position)
                settle(draft, alarm)
                draft.store()
            unmasked = plumes.c.id == event.alarm_id, plumes.c.segmentation.is_(None)
            masks = {"segmentation": event.segmentation.SerializeToString()}
            if draft.connection.execute(update(plumes).where(*unmasked), masks).rowcount and alarm:
                draft.revise(alarm)

    def release_held(self) -> None:
        """Raises the alarms that waited in vain for a second tower to place them in a silence."""
        is_due = alarms.c.review_s <= self._ledger.clock()
        if Records(self._ledger.database).rows(select(alarms.c.id).where(is_due).limit(1)):
            with self._ledger.changing() as draft:
                for alarm in draft.where(is_due):
                    settle(draft, alarm)
                draft.connection.execute(update(alarms).where(is_due).values(review_s=None))

    def _record(self, draft: Draft, fire: Fire, track: _Track, late: bool) -> None:
        rule = self._rule_of(fire.first.verdict.keyframe.view)
        looks = [look_of(sighting, rule) for sighting in track.seen]
        stored, known = _look_up(draft.connection, track.keys)
        plume = confirmed_plume(fire.first, rule, late)
        plume_id = known[min(known)] if known else plume.id
        if alarm := draft.of_plume(plume_id):
            was_open = alarm.state == ALARM_STATE_OPEN
            tracking.extend(draft, alarm, plume_id, looks)
            if alarm.state == ALARM_STATE_OPEN and not was_open:
                # Its old picture shows what was hidden or dismissed, not what has come of it.
                show_frame_of(confirmed_plume(fire.latest, rule, late), alarm, plume_id, draft.site)
                settle(draft, alarm)
                draft.renew_evidence(plume_id, fire.latest.verdict)
        else:
            lead_up = (look_of(sighting, rule) for sighting in (*fire.lead_up, fire.first))
            add_looks(plume, [*lead_up, *looks], draft.site)
            draft.verdicts[plume.id] = fire.first.verdict
            beside = _plume_id(draft.connection, fire.beside.trail) if fire.beside else None
            plume_id = tracking.start(draft, plume, beside)
        draft.store()
        rows = [
            {"verdict_id": verdict_id, "candidate": place, "plume_id": plume_id}
            for verdict_id, place in track.keys - known.keys()
            if verdict_id in stored
        ]
        if rows:
            draft.connection.execute(self._ledger.database.insert_new(sightings), rows)


def _plume_id(connection: Connection, trail: Iterable[Sighting]) -> str | None:
    _, known = _look_up(connection, set(map(key_of, trail)))
    return known[min(known)] if known else None


def _look_up(
    connection: Connection, keys: set[SightingKey]
) -> tuple[set[str], dict[SightingKey, str]]:
    """Which of their verdicts have not expired, and the plume of each sighting that has one."""
    query = select(verdicts.c.id, sightings.c.candidate, sightings.c.plume_id)
    query = query.select_from(verdicts.outerjoin(sightings))
    ids = list({verdict_id for verdict_id, _ in keys})
    rows = [
        row
        for start in range(0, len(ids), _IDS_A_QUERY)
        for row in connection.execute(
            query.where(verdicts.c.id.in_(ids[start : start + _IDS_A_QUERY]))
        )
    ]
    known = {(id_, place): plume_id for id_, place, plume_id in rows if (id_, place) in keys}
    return {row.id for row in rows}, known
