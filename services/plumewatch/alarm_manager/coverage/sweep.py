"""Brings every view's standing up to date. Any replica may, and one at a time counts."""

from collections.abc import Callable
from copy import copy
from functools import cache

import structlog
from astral import Observer
from astral.sun import elevation
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from plumewatch.alarm_manager.coverage import tables
from plumewatch.alarm_manager.coverage.diagnosis import REPORT_OVERDUE_S, Finding, diagnose
from plumewatch.alarm_manager.coverage.outage import Platform
from plumewatch.alarm_manager.coverage.reports import Evidence, read_evidence
from plumewatch.alarm_manager.coverage.standing import Standing
from plumewatch.alarm_manager.coverage.states import REMOVED
from plumewatch.alarm_manager.coverage.telling import News, Teller
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices.notice import moment as as_datetime
from plumewatch.alarm_manager.notices.outbox import Clock, Outbox
from plumewatch.runtime.site import Camera, Site

EVERY_S = 5
PERIODS_KEPT = 2000
_NOT_RUNNING = "the alarm manager, or its database, was not running"
Period = dict[str, object]
log = structlog.get_logger(__name__)


class Sweeper:
    def __init__(
        self,
        site: Site,
        database: Database,
        outbox: Outbox,
        clock: Clock,
        failing_checks: Callable[[], set[str]],
    ) -> None:
        self._database, self._outbox, self._clock = database, outbox, clock
        self._failing_checks, self._teller = failing_checks, Teller(site)
        self._receivers = [each for each in site.notices.receivers if each.hears_coverage]
        self._cameras = {name: camera for name, (camera, _) in site.views.items()}
        # A site is one region, so its sun is close enough for a camera that gives no place.
        self._usual_place = next(filter(None, map(_place, site.cameras)), None)

    def sweep(self) -> tuple[list[Standing], dict[str, Evidence]]:
        """The listed views as they now stand, and what is known of them."""
        with self._database.transaction(writes=False) as connection:
            platform = read_platform(connection)
            stored = {row.id: Standing(*row) for row in connection.execute(select(tables.views))}
            evidence = read_evidence(connection)
        now_s, last_s = self._clock(), platform.swept_s
        if 0 <= now_s - last_s < EVERY_S / 2:
            return [view for view in stored.values() if view.id in self._cameras], evidence

        # No transaction is open meanwhile: on SQLite, an alarm would have to wait for it.
        views = {name: copy(stored.get(name) or Standing(name)) for name in stored | self._cameras}
        periods = []
        if now_s - last_s > REPORT_OVERDUE_S:
            platform.resume(now_s)
            periods += _record_gap([view for view in views.values() if view.id in stored], last_s)
        moment = platform.moment(self._failing_checks(), now_s)
        sun_deg = cache(lambda place: place and elevation(Observer(*place), as_datetime(now_s)))
        for view in views.values():
            finding = Finding(REMOVED)
            if camera := self._cameras.get(view.id):
                view.tower, view.district = camera.tower, camera.district
                place = _place(camera) or self._usual_place
                finding = diagnose(evidence.get(view.id), sun_deg(place), moment)
            if view.take(finding, now_s):
                periods.append(_period(view))

        listed = [views[name] for name in self._cameras]
        struck = platform.assess(listed, moment)
        news = list(self._teller.of_platform(platform, struck, len(listed), now_s))
        news += self._teller.of_towers(listed, platform.is_recent(now_s), now_s)
        platform.swept_s = now_s
        unswept = update(tables.platform).where(tables.platform.c.swept_s == last_s)
        with self._database.transaction() as connection:
            if connection.execute(unswept.values(vars(platform))).rowcount:
                _store(connection, list(views.values()), stored, periods)
                self._send(connection, news)
        return listed, evidence

    def _send(self, connection: Connection, news: list[News]) -> None:
        for notice, districts in news:
            names = [each.name for each in self._receivers if each.covers(districts)]
            self._outbox.add(connection, notice, names)
            log.warning("coverage changed", type=notice.type, title=notice.title)


def read_platform(connection: Connection) -> Platform:
    _, *fields = connection.execute(select(tables.platform)).one()
    return Platform(*fields)


def _place(camera: Camera) -> tuple[float, float] | None:
    """Rounded to about 10 km, which moves dusk by seconds and lets cameras share a sun."""
    if camera.latitude is None or camera.longitude is None:
        return None
    return round(camera.latitude, 1), round(camera.longitude, 1)


def _record_gap(views: list[Standing], start_s: float) -> list[Period]:
    """The history must not show a view as watched while nothing could raise an alarm."""
    periods = []
    for view in views:
        if view.state != REMOVED:
            view.period += 1
            view.state, view.cause, view.since_s = "not_analysed", _NOT_RUNNING, start_s
            periods.append(_period(view))
            # That time is not held against the tower.
            view.state, view.sighted_s = "", None
    return periods


def _period(view: Standing) -> Period:
    start = {"view": view.id, "number": view.period, "start_s": view.since_s}
    return start | {"state": view.state, "cause": view.cause}


def _store(
    connection: Connection,
    views: list[Standing],
    stored: dict[str, Standing],
    periods: list[Period],
) -> None:
    if new := [vars(view) for view in views if view.id not in stored]:
        connection.execute(insert(tables.views), new)
    if changed := [vars(v) | {"own": v.id} for v in views if stored.get(v.id, v) != v]:
        own = tables.views.c.id == bindparam("own")
        connection.execute(update(tables.views).where(own), changed)
    if periods:
        kept = tables.periods.c
        is_old = kept.view == bindparam("view"), kept.number <= bindparam("number") - PERIODS_KEPT
        connection.execute(insert(tables.periods), periods)
        connection.execute(delete(tables.periods).where(*is_old), periods)
