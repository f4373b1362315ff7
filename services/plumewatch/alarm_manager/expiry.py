"""Bounds the space that alarms take, by giving up first what is least missed."""

from threading import Event

import structlog
from sqlalchemy import ColumnElement, and_, case, delete, func, or_, select, update

from plumewatch.alarm_manager.follow_up import PICTURES, SEQUENCE, set_evidence
from plumewatch.alarm_manager.ledger import Ledger
from plumewatch.alarm_manager.notices.tables import stories
from plumewatch.alarm_manager.records import Records
from plumewatch.alarm_manager.tables import alarms, mutes, plumes
from plumewatch.runtime.metrics import counter, start_at_zero
from plumewatch.runtime.store import MediaStore, evidence_key

_DAY_S = 86400
_HIDDEN_DAYS = 30
_CURRENT_DAYS = 7
_BATCH = 200
log = structlog.get_logger(__name__)
_DROPPED = counter("evidence_dropped", "Evidence of plumes deleted to make room.", "part")
start_at_zero(_DROPPED, ("sequence", "pictures"))


class Expiry:
    def __init__(self, ledger: Ledger, store: MediaStore, most_bytes: float) -> None:
        self._ledger, self._store, self._most_bytes = ledger, store, most_bytes
        self._records = Records(ledger.database)

    def run(self, stop: Event) -> None:
        self._delete_old_alarms(stop)
        total = select(func.sum(plumes.c.picture_bytes + plumes.c.sequence_bytes))
        excess = float(self._records.rows(total)[0][0] or 0) - self._most_bytes
        if excess > 0:
            log.warning("evidence has filled its share of media_gb, so some is deleted")
        is_hidden = alarms.c.state == "hidden"
        is_current = and_(
            alarms.c.state.in_(("open", "acknowledged")), self._is_within(_CURRENT_DAYS)
        )
        for part, condition in (
            ("pictures", is_hidden),
            ("sequence", ~is_current),
            ("pictures", and_(~is_current, alarms.c.label != "wildfire")),
            ("sequence", is_current),
            ("pictures", ~is_current),
        ):
            excess = self._make_room(excess, part, condition, stop)

    def _make_room(
        self, excess: float, part: str, condition: ColumnElement[bool], stop: Event
    ) -> float:
        size = plumes.c.sequence_bytes if part == "sequence" else plumes.c.picture_bytes
        worth = case({"": 0, "wildfire": 2}, value=alarms.c.label, else_=1)
        query = select(plumes.c.id, size).join(alarms).where(size > 0, condition)
        query = query.order_by(worth, plumes.c.created_s).limit(_BATCH)
        while excess > 0 and not stop.is_set() and (batch := self._records.rows(query)):
            for plume_id, freed in batch:
                if excess > 0:
                    self._drop(plume_id, with_pictures=part == "pictures")
                    _DROPPED.labels(part).inc()
                    excess -= freed
        return excess

    def _delete_old_alarms(self, stop: Event) -> None:
        days = self._ledger.site.keep_alarms_days
        is_stale = and_(alarms.c.state == "hidden", ~self._is_within(min(days, _HIDDEN_DAYS)))
        is_old = and_(alarms.c.label != "wildfire", or_(is_stale, ~self._is_within(days)))
        old = select(alarms.c.id).where(is_old).limit(_BATCH)
        while not stop.is_set() and (ids := [row.id for row in self._records.rows(old)]):
            # The files go first, or an interruption would leave them with no record.
            for row in self._records.rows(select(plumes.c.id).where(plumes.c.alarm_id.in_(ids))):
                self._drop(row.id, with_pictures=True)
            with self._ledger.changing() as draft:
                still_old = delete(alarms).where(alarms.c.id.in_(ids), is_old)
                gone = draft.connection.scalars(still_old.returning(alarms.c.id)).all()
                draft.connection.execute(delete(stories).where(stories.c.alarm_id.in_(gone)))
        with self._ledger.database.transaction() as connection:
            ended = mutes.c.end_s < self._ledger.clock() - days * _DAY_S
            connection.execute(delete(mutes).where(ended))

    def _drop(self, plume_id: str, with_pictures: bool) -> None:
        values: dict[str, int | None] = {"sequence_bytes": 0, "follow_up_s": None}
        if with_pictures:
            set_evidence(self._ledger, plume_id, ())
            values |= {"picture_bytes": 0, "verdict": None, "segmentation": None}
        for name in (*SEQUENCE, *PICTURES) if with_pictures else SEQUENCE:
            self._store.delete(evidence_key(plume_id, name))
        with self._ledger.database.transaction() as connection:
            connection.execute(update(plumes).where(plumes.c.id == plume_id), values)

    def _is_within(self, days: float) -> ColumnElement[bool]:
        since_s = self._ledger.clock() - days * _DAY_S
        return or_(alarms.c.changed_s >= since_s, alarms.c.seen_s >= since_s)
