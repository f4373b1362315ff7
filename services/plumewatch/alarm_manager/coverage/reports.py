"""Keeps what ingest says of each view, beside what the verdicts prove."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select, update

from plumewatch.alarm_manager.coverage.tables import reports
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices.outbox import Clock
from plumewatch.alarm_manager.tables import verdicts
from plumewatch.runtime.messages import seconds
from plumewatch.v1.ingest_pb2 import View, ViewReport, ViewState

# An older report is from a backlog, and says nothing of the present.
_STALE_S = 600
# A report rounds capture times, and a verdict does not.
_ROUNDING_S = 0.001
_ANALYSED_S = select(func.max(verdicts.c.captured_s)).where(verdicts.c.view == reports.c.view)


class Evidence(NamedTuple):
    view: str
    reported: str
    problem: str
    holdup: str
    low_visibility: bool
    reported_s: float
    awaited_frame_s: float | None
    awaited_s: float
    analysed_s: float | None

    @property
    def awaits_verdict(self) -> bool:
        return (self.awaited_frame_s or 0) > (self.analysed_s or 0) + _ROUNDING_S


_EVIDENCE = select(*reports.c[Evidence._fields[:-1]], _ANALYSED_S.scalar_subquery())
_REPLACE = update(reports).where(reports.c.view == bindparam("id"))


def read_evidence(connection: Connection, views: list[str] | None = None) -> dict[str, Evidence]:
    query = _EVIDENCE if views is None else _EVIDENCE.where(reports.c.view.in_(views))
    return {row.view: Evidence._make(row) for row in connection.execute(query)}


class ReportLog:
    def __init__(self, database: Database, listed: set[str], clock: Clock) -> None:
        self._database, self._listed, self._clock = database, listed, clock

    def take(self, report: ViewReport) -> None:
        now_s = self._clock()
        views = [view for view in report.views if view.id in self._listed]
        if not views or now_s - report.time_s > _STALE_S:
            return
        with self._database.transaction() as connection:
            known = read_evidence(connection, [view.id for view in views])
            for view in views:
                row = _row(view, report.holdup, now_s)
                if view.id not in known:
                    connection.execute(self._database.insert_new(reports), row | {"view": view.id})
                    continue
                if known[view.id].awaits_verdict:
                    # Or a steady flow of newer frames would put the deadline off for ever.
                    del row["awaited_frame_s"], row["awaited_s"]
                connection.execute(_REPLACE, row | {"id": view.id})


def _row(view: View, holdup: str, now_s: float) -> dict[str, object]:
    frame_s = seconds(view.last_keyframe_time) if view.HasField("last_keyframe_time") else None
    return {
        "reported": ViewState.Name(view.state).removeprefix("VIEW_STATE_").lower(),
        "problem": _storable(view.problem),
        "holdup": _storable(holdup),
        "low_visibility": view.low_visibility,
        "reported_s": now_s,
        "picture_key": view.picture_key,
        "frame_s": frame_s,
        "awaited_frame_s": frame_s,
        "awaited_s": now_s,
    }


def _storable(text: str) -> str:
    """A cause may quote a camera, and PostgreSQL refuses a NUL."""
    return " ".join(text.replace("\0", " ").split())[:300]
