"""The record of alarms. Every change is harmless to repeat."""

import time
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, Select, select, update

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.tables import alarms, revisions
from plumewatch.runtime.faults import NotFound
from plumewatch.runtime.messages import KIND_NAMES, KINDS, box_message, seconds, timestamp
from plumewatch.v1.alarms_pb2 import Acknowledgement, Alarm, AlarmState
from plumewatch.v1.events_pb2 import VerdictEvent
from plumewatch.v1.quadtree_pb2 import Segmentation

_SUMMARY = select(*(c for c in alarms.c if c.name not in ("verdict", "segmentation")))
_WHOLE = _SUMMARY.add_columns(alarms.c.segmentation)
_PLAIN_FIELDS = ("id", "view", "frame", "width", "height", "score", "late", "model_version")
_FIRST_RETRY_S = 60


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, connection: Connection, alarm: Alarm, verdict: VerdictEvent | None) -> bool:
        """Whether it is new. One with a verdict is due a follow-up at once."""
        revision, now_s = next_revision(connection), time.time()
        row = {name: getattr(alarm, name) for name in _PLAIN_FIELDS}
        row |= {edge: getattr(alarm.box, edge) for edge in ("x1", "y1", "x2", "y2")}
        row |= {"first_revision": revision, "revision": revision, "state": "open"}
        row |= {"kind": KIND_NAMES[alarm.kind], "evidence": list(alarm.evidence)}
        row |= {"captured_s": seconds(alarm.capture_time), "raised_s": now_s}
        if verdict:
            row |= {"verdict": verdict.SerializeToString(), "follow_up_s": 0}
        if alarm.HasField("segmentation"):
            row["segmentation"] = alarm.segmentation.SerializeToString()
        added = self._database.insert_new(alarms).values(row).returning(alarms.c.id)
        return connection.scalar(added) is not None

    def get(self, alarm_id: str) -> Alarm:
        found = self._alarms(_WHOLE.where(alarms.c.id == alarm_id)) if _is_id(alarm_id) else []
        if not found:
            raise NotFound(f"there is no alarm {alarm_id[:80]!r}")
        return found[0]

    def page(
        self, size: int, before: int | None, state: int, view: str
    ) -> tuple[list[Alarm], int | None]:
        """Newest first, and the `before` of the next page."""
        query = _SUMMARY.order_by(alarms.c.first_revision.desc()).limit(size + 1)
        if before is not None:
            query = query.where(alarms.c.first_revision < before)
        if state:
            name = AlarmState.Name(state).removeprefix("ALARM_STATE_").lower()
            query = query.where(alarms.c.state == name)
        if view:
            query = query.where(alarms.c.view == view)
        rows = self._rows(query)
        following = rows[size - 1]["first_revision"] if len(rows) > size else None
        return [_alarm(row) for row in rows[:size]], following

    def changed_after(self, revision: int) -> list[Alarm]:
        """The next few, in the order of their changes."""
        query = _WHOLE.where(alarms.c.revision > revision).order_by(alarms.c.revision)
        return self._alarms(query.limit(16))

    def latest_revision(self) -> int:
        return int(self._rows(select(revisions))[0]["latest"])

    def acknowledge(self, alarm_id: str, operator: str, note: str) -> Alarm:
        values = {"acknowledged_by": operator, "acknowledged_s": time.time(), "note": note}
        self._change(alarm_id, alarms.c.state == "open", state="acknowledged", **values)
        return self.get(alarm_id)

    def set_evidence(self, alarm_id: str, names: list[str]) -> None:
        self._change(alarm_id, alarms.c.segmentation.is_(None), evidence=names)

    def set_segmentation(self, alarm_id: str, segmentation: Segmentation) -> None:
        values = {"segmentation": segmentation.SerializeToString(), "follow_up_s": None}
        self._change(alarm_id, alarms.c.segmentation.is_(None), **values)

    def claim_follow_up(self) -> tuple[Alarm, VerdictEvent] | None:
        """An alarm that still lacks its masks. Each claim puts the next off for twice as long."""
        now_s = time.time()
        due = _SUMMARY.add_columns(alarms.c.verdict).where(alarms.c.follow_up_s <= now_s)
        for row in self._rows(due.order_by(alarms.c.follow_up_s).limit(1)):
            unclaimed = alarms.c.id == row["id"], alarms.c.follow_up_s == row["follow_up_s"]
            next_s = now_s + max(_FIRST_RETRY_S, now_s - row["raised_s"])
            with self._database.transaction() as connection:
                claim = update(alarms).where(*unclaimed).values(follow_up_s=next_s)
                if connection.execute(claim).rowcount:
                    return _alarm(row), VerdictEvent.FromString(row["verdict"])
        return None

    def put_off_follow_up(self, alarm_id: str, until_s: float | None) -> None:
        """None gives it up."""
        with self._database.transaction() as connection:
            pending = alarms.c.id == alarm_id, alarms.c.follow_up_s.is_not(None)
            connection.execute(update(alarms).where(*pending).values(follow_up_s=until_s))

    def _change(self, alarm_id: str, only_if: ColumnElement[bool], **values: Any) -> None:
        with self._database.transaction() as connection:
            values["revision"] = next_revision(connection)
            connection.execute(update(alarms).where(alarms.c.id == alarm_id, only_if), values)

    def _alarms(self, query: Select[Any]) -> list[Alarm]:
        return [_alarm(row) for row in self._rows(query)]

    def _rows(self, query: Select[Any]) -> list[RowMapping]:
        with self._database.transaction(writes=False) as connection:
            return list(connection.execute(query).mappings())


def next_revision(connection: Connection) -> int:
    """Also makes every other change to alarms wait until this transaction ends."""
    step = update(revisions).values(latest=revisions.c.latest + 1).returning(revisions.c.latest)
    return int(connection.execute(step).scalar_one())


def _is_id(text: str) -> bool:
    return text.replace("-", "").isalnum()


def _alarm(row: RowMapping) -> Alarm:
    alarm = Alarm(
        **{name: row[name] for name in _PLAIN_FIELDS},
        revision=row["revision"],
        state=f"ALARM_STATE_{row['state'].upper()}",
        kind=KINDS[row["kind"]],
        box=box_message((row["x1"], row["y1"], row["x2"], row["y2"])),
        capture_time=timestamp(row["captured_s"]),
        raise_time=timestamp(row["raised_s"]),
        evidence=row["evidence"],
    )
    if row.get("segmentation") is not None:
        alarm.segmentation.ParseFromString(row["segmentation"])
    if row["acknowledged_s"] is not None:
        when = timestamp(row["acknowledged_s"])
        taken = Acknowledgement(operator=row["acknowledged_by"], note=row["note"], time=when)
        alarm.acknowledgement.CopyFrom(taken)
    return alarm
