"""Takes notices in, within the transaction that gives rise to them."""

import time
import uuid
from collections.abc import Callable, Iterable
from threading import Event

import structlog
from sqlalchemy import Connection, delete, insert, update

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices.notice import Notice
from plumewatch.alarm_manager.notices.tables import notices
from plumewatch.runtime.metrics import counter

Clock = Callable[[], float]
TRIED_FOR_S = 3 * 86400
_KEPT_S = 90 * 86400
log = structlog.get_logger(__name__)
TRIES = counter("notices", "Attempts to deliver a notice, by outcome.", "receiver", "outcome")


class Outbox:
    def __init__(self, database: Database, clock: Clock = time.time) -> None:
        self._database, self._clock = database, clock
        self.has_news = Event()
        """Set when a notice is added here, which is a moment before its transaction commits."""

    def add(self, connection: Connection, notice: Notice, receivers: Iterable[str]) -> None:
        row: dict[str, object] = {"subject": notice.subject, "type": notice.type}
        row |= {"state": "pending", "problem": "", "tries": 0, "refusals": 0}
        row |= {"content": notice.model_dump(), "created_s": self._clock(), "due_s": 0}
        if rows := [row | {"id": new_id(), "receiver": name} for name in sorted(receivers)]:
            connection.execute(insert(notices), rows)
            self.has_news.set()

    def expire(self) -> None:
        now_s = self._clock()
        is_stale = notices.c.due_s.is_not(None), notices.c.created_s < now_s - TRIED_FOR_S
        give_up = update(notices).where(*is_stale).values(state="expired", due_s=None)
        with self._database.transaction() as connection:
            expired = connection.execute(give_up.returning(notices.c.receiver, notices.c.id)).all()
            connection.execute(delete(notices).where(notices.c.created_s < now_s - _KEPT_S))
        for receiver, notice_id in expired:
            TRIES.labels(receiver, "abandoned").inc()
            log.error("notice never delivered", receiver=receiver, id=notice_id)


def new_id() -> str:
    return f"msg_{uuid.uuid4().hex}"
