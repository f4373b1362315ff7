"""Reads the record of alarms. ledger.py changes it."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, func, select

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.names import LABEL_NAMES, STATE_NAMES
from plumewatch.alarm_manager.plumes import plume_of
from plumewatch.alarm_manager.tables import alarm_messages, alarms, plumes, revisions
from plumewatch.runtime.faults import NotFound
from plumewatch.runtime.messages import seconds
from plumewatch.v1.alarms_pb2 import Alarm, ListAlarmsRequest

_IS_SHOWN = alarms.c.state.not_in(("hidden", "merged"))


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, alarm_id: str, plume_id: str = "") -> Alarm:
        """With the masks of its first plume, or of the one that is named."""
        with self._database.transaction(writes=False) as connection:
            return _with_masks(connection, read_alarm(connection, alarm_id), plume_id)

    def page(self, wanted: ListAlarmsRequest, size: int, before: int | None = None) -> list[Alarm]:
        """Newest first. `before` is an alarm's number."""
        conditions = [*_filters(wanted), *([alarms.c.number < before] if before else [])]
        return self.where(*conditions, most=size)

    def all(self, wanted: ListAlarmsRequest) -> Iterator[Alarm]:
        page = self.page(wanted, 500)
        while page:
            yield from page
            page = self.page(wanted, 500, page[-1].number)

    def where(self, *conditions: ColumnElement[bool], most: int | None = None) -> list[Alarm]:
        with self._database.transaction(writes=False) as connection:
            return read_alarms(connection, *conditions, most=most)

    def changed_after(self, revision: int) -> list[Alarm]:
        """The next few, in the order of their changes."""
        query = select(alarm_messages.c.message).join(alarms).order_by(alarms.c.revision)
        query = query.where(alarms.c.revision > revision, alarms.c.state != "hidden").limit(16)
        with self._database.transaction(writes=False) as connection:
            changed = map(Alarm.FromString, connection.scalars(query).all())
            return [_with_masks(connection, alarm, "") for alarm in changed]

    def latest_revision(self) -> int:
        return int(self.rows(select(revisions.c.latest))[0].latest)

    def count(self, state: str) -> int:
        return int(self.rows(select(func.count()).where(alarms.c.state == state))[0][0])

    def count_labels(self, since_s: float) -> dict[str, int]:
        query = select(alarms.c.label, func.count()).group_by(alarms.c.label)
        return {
            row[0]: row[1] for row in self.rows(query.where(_IS_SHOWN, alarms.c.seen_s >= since_s))
        }

    def rows(self, query: Select[*tuple[Any, ...]]) -> list[Row[*tuple[Any, ...]]]:
        with self._database.transaction(writes=False) as connection:
            return list(connection.execute(query))


def read_alarm(connection: Connection, alarm_id: str) -> Alarm:
    found = [] if "\0" in alarm_id else read_alarms(connection, alarms.c.id == alarm_id)
    if not found:
        raise NotFound(f"there is no alarm {alarm_id[:80]!r}")
    return found[0]


def read_alarms(
    connection: Connection, *conditions: ColumnElement[bool], most: int | None = None
) -> list[Alarm]:
    """Newest first."""
    chosen = select(alarms.c.number, alarms.c.id).where(*conditions)
    if most is not None:
        chosen = chosen.order_by(alarms.c.number.desc()).limit(most)
    ids = chosen.subquery()
    query = select(alarm_messages.c.message).join_from(
        ids, alarm_messages, ids.c.id == alarm_messages.c.id
    )
    return sorted(map(Alarm.FromString, connection.scalars(query)), key=lambda alarm: -alarm.number)


def is_seen_by(view: str) -> ColumnElement[bool]:
    return alarms.c.views.contains(f" {view} ", autoescape=True)


def _filters(wanted: ListAlarmsRequest) -> Iterator[ColumnElement[bool]]:
    states = [STATE_NAMES[state] for state in wanted.states]
    yield alarms.c.state.in_(states) if states else _IS_SHOWN
    if wanted.label:
        yield alarms.c.label == LABEL_NAMES[wanted.label]
    if wanted.view:
        yield is_seen_by(wanted.view)
    if wanted.district:
        yield alarms.c.districts.contains(f" {wanted.district} ", autoescape=True)
    if wanted.hidden_by:
        yield alarms.c.hidden_by == wanted.hidden_by
    if wanted.HasField("since"):
        yield alarms.c.captured_s >= seconds(wanted.since)
    if wanted.HasField("until"):
        yield alarms.c.captured_s < seconds(wanted.until)


def _with_masks(connection: Connection, alarm: Alarm, plume_id: str) -> Alarm:
    plume = plume_of(alarm, plume_id)
    if masks := connection.scalar(select(plumes.c.segmentation).where(plumes.c.id == plume.id)):
        alarm.segmentation.ParseFromString(masks)
    return alarm
