"""What waits for each receiver, for the API and for Prometheus."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import func, select

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices.tables import notices, receivers
from plumewatch.runtime.metrics import gauge

_AGE = gauge("outbox_age_seconds", "Age of the oldest undelivered notice; 0 if none.", "receiver")
_PENDING = gauge("outbox_notices", "Notices that are not yet delivered.", "receiver")
_SET_ASIDE = gauge("outbox_set_aside", "Notices that a working receiver refuses.", "receiver")


@dataclass
class Backlog:
    pending: int = 0
    set_aside: int = 0
    oldest_s: float | None = None
    delivered_s: float | None = None
    problem: str = ""


def backlogs(database: Database) -> defaultdict[str, Backlog]:
    found = defaultdict[str, Backlog](Backlog)
    group = notices.c.receiver, notices.c.state
    waiting = select(*group, func.count(), func.min(notices.c.created_s)).group_by(*group)
    with database.transaction(writes=False) as connection:
        for row in connection.execute(select(receivers)):
            found[row.name] = Backlog(delivered_s=row.delivered_s, problem=row.problem)
        # A range, for which both databases use the index.
        for name, state, count, oldest_s in connection.execute(waiting.where(notices.c.due_s >= 0)):
            if state == "pending":
                found[name].pending, found[name].oldest_s = count, oldest_s
            else:
                found[name].set_aside = count
    return found


def report_backlogs(database: Database, names: list[str], now_s: float) -> None:
    waiting = backlogs(database)
    for name in names:
        _AGE.labels(name).set(now_s - (waiting[name].oldest_s or now_s))
        _PENDING.labels(name).set(waiting[name].pending)
        _SET_ASIDE.labels(name).set(waiting[name].set_aside)
