"""The REST routes of coverage. They only read what the last sweep stored."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from sqlalchemy import Row, Select, func, select, tuple_

from plumewatch.alarm_manager.coverage import replies
from plumewatch.alarm_manager.coverage.frames import Frames
from plumewatch.alarm_manager.coverage.states import LEVEL_OF, LEVELS, REMOVED, Level, level_of
from plumewatch.alarm_manager.coverage.sweep import read_platform
from plumewatch.alarm_manager.coverage.tables import periods, reports, views
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices.notice import moment
from plumewatch.alarm_manager.notices.outbox import Clock
from plumewatch.alarm_manager.notices.routes import Filter, moment_or_none
from plumewatch.errors import InputError
from plumewatch.runtime import rpc
from plumewatch.runtime.access import Permission, needs
from plumewatch.runtime.faults import NotFound
from plumewatch.runtime.web import PageSize

_STALE_S = 60
_ID = r"[\w-]{1,63}/[\w-]{1,63}"
_IS_LISTED = views.c.state != REMOVED
_VIEWS = select(views, reports.c.picture_key, reports.c.frame_s).outerjoin(
    reports, reports.c.view == views.c.id
)


def coverage_routes(database: Database, frames: Frames, clock: Clock) -> APIRouter:
    router = APIRouter(prefix="/coverage", tags=["coverage"])

    def rows(query: Select[Any]) -> list[Row[Any]]:
        with database.transaction(writes=False) as connection:
            return list(connection.execute(query))

    def find(camera: str, view: str) -> Row[Any]:
        name = f"{camera}/{view}"
        if re.fullmatch(_ID, name) and (found := rows(_VIEWS.where(views.c.id == name))):
            return found[0]
        raise NotFound(f"there is no view {name[:130]!r}")

    @router.get("")
    @needs(Permission.READ)
    def get_coverage() -> replies.CoverageSummary:
        """How many views are in each state, and any outage of the platform."""
        by_state = select(views.c.state, func.count()).where(_IS_LISTED).group_by(views.c.state)
        with database.transaction(writes=False) as connection:
            platform = read_platform(connection)
            counts = {state: count for state, count in connection.execute(by_state)}  # noqa: C416
        outage = replies.Outage(cause=platform.cause, since_time=moment(platform.since_s))
        return replies.CoverageSummary(
            update_time=moment_or_none(platform.swept_s or None),
            stale=clock() - platform.swept_s > _STALE_S,
            views=sum(counts.values()),
            levels={
                level: sum(count for state, count in counts.items() if level_of(state) == level)
                for level in LEVELS
            },
            states=dict.fromkeys(LEVEL_OF, 0) | counts,
            outage=outage if platform.cause else None,
        )

    @router.get("/views")
    @needs(Permission.READ)
    def list_view_coverage(
        level: Level | None = None,
        state: Filter = "",
        district: Filter = "",
        tower: Filter = "",
        page_size: PageSize = 0,
        page_token: str = "",
    ) -> replies.ViewCoveragePage:
        """The views of the site file, blind ones first."""
        if state and state not in LEVEL_OF:
            raise InputError(f"state must be one of {', '.join(LEVEL_OF)}")
        size = rpc.page_size(page_size)
        wanted = {"state": state, "district": district, "tower": tower}
        query = _VIEWS.where(_IS_LISTED, *(views.c[k] == v for k, v in wanted.items() if v))
        if level:
            query = query.where(views.c.rank == LEVELS.index(level))
        if page_token:
            query = query.where(tuple_(views.c.rank, views.c.id) > _place_of(page_token))
        found, now_s = rows(query.order_by(views.c.rank, views.c.id).limit(size + 1)), clock()
        token = f"{found[size - 1].rank}.{found[size - 1].id}" if len(found) > size else ""
        page = [_view(row, now_s) for row in found[:size]]
        return replies.ViewCoveragePage(views=page, next_page_token=token)

    @router.get("/views/{camera}/{view}")
    @needs(Permission.READ)
    def get_view_coverage(camera: str, view: str) -> replies.ViewCoverage:
        return _view(find(camera, view), clock())

    @router.get(
        "/views/{camera}/{view}/frame",
        response_class=Response,
        responses={200: {"content": {"image/jpeg": {}}}},
    )
    @needs(Permission.READ)
    def get_last_frame(
        camera: str, view: str, width: Annotated[int | None, Query(ge=16, le=16384)] = None
    ) -> Response:
        """The view's newest keyframe, upright and never enlarged."""
        if not (key := find(camera, view).picture_key):
            raise NotFound("the view has had no frame")
        return Response(frames.jpeg(key, width), media_type="image/jpeg")

    @router.get("/views/{camera}/{view}/history")
    @needs(Permission.READ)
    def list_coverage_history(
        camera: str, view: str, page_size: PageSize = 0, page_token: str = ""
    ) -> replies.PeriodPage:
        """The view's periods in each state, newest first."""
        size, own = rpc.page_size(page_size), find(camera, view)
        before = min(rpc.page_start(page_token) or own.period + 1, own.period + 1)
        # The period after the page's first gives that one its end.
        query = select(periods).where(periods.c.view == own.id, periods.c.number <= before)
        found = rows(query.order_by(periods.c.number.desc()).limit(size + 2))
        ends_s = {row.number - 1: row.start_s for row in found}
        found = [row for row in found if row.number < before]
        page = [_period(row, ends_s.get(row.number)) for row in found[:size]]
        token = str(found[size - 1].number) if len(found) > size else ""
        return replies.PeriodPage(periods=page, next_page_token=token)

    return router


def _place_of(token: str) -> tuple[int, str]:
    if not (match := re.fullmatch(rf"([0-9])\.({_ID})", token)):
        raise InputError("page_token is not one that this service gave")
    return int(match[1]), match[2]


def _view(row: Row[Any], now_s: float) -> replies.ViewCoverage:
    has_frame = bool(row.picture_key) and row.frame_s is not None
    url = f"/api/v1/coverage/views/{row.id}/frame?v={row.frame_s}"
    return replies.ViewCoverage(
        id=row.id,
        camera=row.id.partition("/")[0],
        tower=row.tower,
        district=row.district,
        state=row.state,
        level=level_of(row.state),
        cause=row.cause,
        since_time=moment(row.since_s),
        frame_time=moment_or_none(row.frame_s),
        frame_age_s=round(max(0, now_s - row.frame_s), 1) if has_frame else None,
        frame_url=url if has_frame else None,
    )


def _period(row: Row[Any], end_s: float | None) -> replies.Period:
    return replies.Period(
        state=row.state,
        level=level_of(row.state),
        cause=row.cause,
        start_time=moment(row.start_s),
        end_time=moment_or_none(end_s),
    )
