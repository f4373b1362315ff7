"""The REST routes that show who was told, and who could not be."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel
from sqlalchemy import select

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices.backlog import backlogs
from plumewatch.alarm_manager.notices.notice import moment
from plumewatch.alarm_manager.notices.tables import notices
from plumewatch.runtime import rpc
from plumewatch.runtime.access import Permission, needs
from plumewatch.runtime.receivers import Receiver
from plumewatch.runtime.web import PageSize

Filter = Annotated[str, Query(max_length=200, pattern=r"^[^\x00]*$")]


class ReceiverStatus(BaseModel):
    name: str
    kind: Literal["webhook", "apprise"]
    pending: int
    set_aside: int
    oldest_pending_time: datetime | None
    last_delivery_time: datetime | None
    problem: str


class ReceiverList(BaseModel):
    receivers: list[ReceiverStatus]


class NoticeStatus(BaseModel):
    id: str
    receiver: str
    type: str
    title: str
    state: Literal["pending", "delivered", "set_aside", "expired"]
    tries: int
    problem: str
    create_time: datetime
    delivery_time: datetime | None


class NoticePage(BaseModel):
    notices: list[NoticeStatus]
    next_page_token: str


def notice_routes(database: Database, listed: list[Receiver]) -> APIRouter:
    router = APIRouter(tags=["notices"])

    @router.get("/receivers")
    @needs(Permission.READ)
    def list_receivers() -> ReceiverList:
        """Each receiver of the site file, with what waits for it and why."""
        waiting = backlogs(database)
        statuses = [
            ReceiverStatus(
                name=each.name,
                kind="webhook" if each.is_webhook else "apprise",
                pending=waiting[each.name].pending,
                set_aside=waiting[each.name].set_aside,
                oldest_pending_time=moment_or_none(waiting[each.name].oldest_s),
                last_delivery_time=moment_or_none(waiting[each.name].delivered_s),
                problem=waiting[each.name].problem,
            )
            for each in listed
        ]
        return ReceiverList(receivers=statuses)

    @router.get("/notices")
    @needs(Permission.READ)
    def list_notices(
        alarm_id: Filter = "", receiver: Filter = "", page_size: PageSize = 0, page_token: str = ""
    ) -> NoticePage:
        """Newest first, one for each receiver that a notice went to."""
        size, wanted = rpc.page_size(page_size), {"subject": alarm_id, "receiver": receiver}
        query = select(notices).where(*(notices.c[k] == v for k, v in wanted.items() if v))
        if (before := rpc.page_start(page_token)) is not None:
            query = query.where(notices.c.serial < before)
        with database.transaction(writes=False) as connection:
            rows = connection.execute(query.order_by(notices.c.serial.desc()).limit(size + 1)).all()
        page = [
            NoticeStatus(
                **row._asdict(),
                title=row.content["title"],
                create_time=moment(row.created_s),
                delivery_time=moment_or_none(row.delivered_s),
            )
            for row in rows[:size]
        ]
        token = str(rows[size - 1].serial) if len(rows) > size else ""
        return NoticePage(notices=page, next_page_token=token)

    return router


def moment_or_none(unix_s: float | None) -> datetime | None:
    return None if unix_s is None else moment(unix_s)
