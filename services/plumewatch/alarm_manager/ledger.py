"""Changes alarms, one transaction at a time. An alarm and its notices are stored together."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import structlog
from sqlalchemy import ColumnElement, Connection, insert, select, update

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.muting.hiding import HOLD_S
from plumewatch.alarm_manager.names import LABEL_NAMES, STATE_NAMES
from plumewatch.alarm_manager.records import read_alarm, read_alarms
from plumewatch.alarm_manager.tables import alarm_messages, alarms, plumes, revisions
from plumewatch.runtime.messages import seconds, timestamp
from plumewatch.runtime.metrics import counter, start_at_zero, timer
from plumewatch.runtime.site import Site
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.alarms_pb2 import Alarm, Change
from plumewatch.v1.events_pb2 import VerdictEvent

Listener = Callable[[Connection, Alarm, VerdictEvent | None], None]

log = structlog.get_logger(__name__)
_ALARMS = counter("alarms", "Alarms raised.", "source")
_HIDDEN = counter("alarms_hidden", "Alarms that were recorded but not raised.", "by")
_DELAY = timer("capture_to_alarm_seconds", "From the confirming frame's capture to its alarm.")
start_at_zero(_ALARMS, ("camera", "image"))
start_at_zero(_HIDDEN, ("exclusion", "silence"))


@dataclass(frozen=True)
class Ledger:
    database: Database
    site: Site
    listener: Listener = lambda *_: None
    clock: Callable[[], float] = time.time

    @contextmanager
    def changing(self) -> Iterator["Draft"]:
        """Whatever the draft has handed out is stored at the end, if it changed."""
        with self.database.transaction() as connection:
            next_revision(connection)  # takes the lock before anything is read
            draft = Draft(connection, self.site, self.clock(), self.listener)
            yield draft
            draft.store()
        for alarm, change in draft.news:
            _announce(alarm, change)


class Draft:
    def __init__(
        self, connection: Connection, site: Site, now_s: float, listener: Listener
    ) -> None:
        self.connection, self.site, self.now_s = connection, site, now_s
        self._listener = listener
        self._alarms: dict[str, Alarm] = {}
        self._stored: dict[str, Alarm] = {}
        self.verdicts: dict[str, VerdictEvent] = {}
        """For each new plume, the verdict that confirmed it."""
        self.news: list[tuple[Alarm, Change]] = []

    def get(self, alarm_id: str) -> Alarm:
        return self._alarms.get(alarm_id) or self._hold(read_alarm(self.connection, alarm_id))

    def get_whole(self, alarm_id: str) -> Alarm:
        """The alarm that it has been merged into, if any."""
        alarm = self.get(alarm_id)
        return self.get_whole(alarm.merged_into) if alarm.merged_into else alarm

    def where(self, *conditions: ColumnElement[bool]) -> list[Alarm]:
        """Oldest first."""
        found = reversed(read_alarms(self.connection, *conditions))
        return [self._alarms.get(alarm.id) or self._hold(alarm) for alarm in found]

    def of_plume(self, plume_id: str) -> Alarm | None:
        owner = self.connection.scalar(select(plumes.c.alarm_id).where(plumes.c.id == plume_id))
        return self.get(owner) if owner else None

    def add(self, alarm: Alarm) -> Alarm:
        """A plume that leaves the alarm it was merged into gets its old number and history back."""
        for former in self.where(alarms.c.id == alarm.id):
            alarm.number, alarm.revision = former.number, former.revision
            alarm.history.extend(former.history)
        alarm.raise_time.CopyFrom(timestamp(self.now_s))
        self._alarms[alarm.id] = alarm
        return alarm

    def discard(self, alarm: Alarm) -> None:
        """For one that was never stored."""
        del self._alarms[alarm.id]

    def note(self, alarm: Alarm, action: api.Action, **details: Any) -> None:
        alarm.history.add(time=timestamp(self.now_s), action=action, label=alarm.label, **details)

    def store(self) -> None:
        # Those who followed a merged alarm are passed on to the whole, which must be there first.
        for alarm in sorted(self._alarms.values(), key=lambda alarm: bool(alarm.merged_into)):
            before = self._stored.get(alarm.id, Alarm())
            # One with no state yet may still turn out to be part of another.
            if alarm == before or not alarm.state:
                continue
            changes = alarm.history[len(before.history) :]
            if changes:
                self.revise(alarm)
            self._write(alarm, before)
            self._hold(alarm)
            self.news += [(alarm, change) for change in changes]
            if changes and alarm.state != api.ALARM_STATE_HIDDEN:
                self._listener(self.connection, alarm, self.verdicts.get(alarm.id))

    def renew_evidence(self, plume_id: str, verdict: VerdictEvent) -> None:
        self.verdicts[plume_id] = verdict
        row: dict[str, Any] = {"verdict": verdict.SerializeToString(), "segmentation": None}
        row |= {"sequence_bytes": 0, "follow_up_s": 0, "created_s": self.now_s}
        self.connection.execute(update(plumes).where(plumes.c.id == plume_id), row)

    def revise(self, alarm: Alarm) -> None:
        """Sends it to those who watch."""
        alarm.revision = next_revision(self.connection)

    def _hold(self, alarm: Alarm) -> Alarm:
        self._alarms[alarm.id], self._stored[alarm.id] = alarm, Alarm()
        self._stored[alarm.id].CopyFrom(alarm)
        return alarm

    def _write(self, alarm: Alarm, before: Alarm) -> None:
        execute = self.connection.execute
        if not alarm.number:
            step = update(revisions).values(last_number=revisions.c.last_number + 1)
            alarm.number = execute(step.returning(revisions.c.last_number)).scalar_one()
        rows = {alarms: row_of(alarm, self.now_s)}
        rows[alarm_messages] = {"message": alarm.SerializeToString()}
        for table, row in rows.items():
            if before.id:
                execute(update(table).where(table.c.id == alarm.id), row)
            else:
                execute(insert(table), row | {"id": alarm.id})
        had = set() if before.merged_into else {plume.id for plume in before.plumes}
        for plume in (each for each in alarm.plumes if each.id not in had):
            move = update(plumes).where(plumes.c.id == plume.id).values(alarm_id=alarm.id)
            if not execute(move).rowcount:
                verdict = self.verdicts.get(plume.id)
                row = {"id": plume.id, "alarm_id": alarm.id, "created_s": self.now_s}
                row |= {"follow_up_s": 0, "picture_bytes": 0, "sequence_bytes": 0}
                execute(insert(plumes), row | {"verdict": verdict and verdict.SerializeToString()})


def row_of(alarm: Alarm, now_s: float) -> dict[str, Any]:
    review_s = seconds(alarm.raise_time) + HOLD_S
    is_held = alarm.state == api.ALARM_STATE_HIDDEN and now_s < review_s
    return {
        "number": alarm.number,
        "revision": alarm.revision,
        "state": STATE_NAMES[alarm.state],
        "label": LABEL_NAMES[alarm.label],
        "views": f" {' '.join(sorted({plume.view for plume in alarm.plumes}))} ",
        "districts": f" {' '.join(alarm.districts)} ",
        "hidden_by": alarm.hidden_by,
        "captured_s": seconds(alarm.capture_time),
        "seen_s": seconds(alarm.last_seen_time),
        "changed_s": seconds(alarm.history[-1].time),
        "review_s": review_s if is_held else None,
    }


def next_revision(connection: Connection) -> int:
    """Also makes every other change to alarms wait until this transaction ends."""
    step = update(revisions).values(latest=revisions.c.latest + 1).returning(revisions.c.latest)
    return int(connection.execute(step).scalar_one())


def _announce(alarm: Alarm, change: Change) -> None:
    if change.action == api.ACTION_HIDDEN:
        _HIDDEN.labels(change.detail.partition("-")[0]).inc()
    elif change.action == api.ACTION_RAISED:
        _ALARMS.labels("camera" if alarm.view else "image").inc()
        # One that waited behind a silence, or in another alarm, says nothing of the pipeline.
        if alarm.view and len(alarm.history) == 1 and not change.detail:
            _DELAY.observe(seconds(change.time) - seconds(alarm.capture_time))
        score = round(alarm.score, 2)
        log.warning("alarm", id=alarm.id, view=alarm.view, score=score, late=alarm.late)
