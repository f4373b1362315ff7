"""An alarm manager's notices and coverage, on a fake clock."""

from datetime import UTC, datetime
from threading import Event
from types import SimpleNamespace

from fastapi import FastAPI
from fastapi.testclient import TestClient
from sqlalchemy import select

from plumewatch.alarm_manager.coverage.service import Coverage
from plumewatch.alarm_manager.notices.notice import Notice
from plumewatch.alarm_manager.notices.service import Notices
from plumewatch.alarm_manager.notices.tables import notices
from plumewatch.runtime.messages import box_message, timestamp
from plumewatch.runtime.site import Site
from plumewatch.v1.alarms_pb2 import Alarm, Bearing, Plume

NOON_S = datetime(2026, 7, 1, 19, tzinfo=UTC).timestamp()
"""In California."""
CONSOLE = "https://console.example.org"
CAMERAS = [{"name": name, "push": True, "district": name} for name in ("north", "south")]


def webhook(name, url="http://127.0.0.1/never-sent", **more):
    return {"name": name, "webhook": url, "secret_env": "HOOK_SECRET", **more}


def alarm(number=1, views=1, **fields):
    plumes = [
        Plume(view=f"cam{n}/main", bearing=Bearing(azimuth_deg=359.7, error_deg=2, tower=f"t{n}"))
        for n in range(views)
    ]
    usual = {"state": "ALARM_STATE_OPEN", "kind": "KIND_SMOKE", "districts": ["north"]}
    usual |= {"view": "cam0/main", "box": box_message((300, 150, 340, 190))}
    usual |= {"capture_time": timestamp(NOON_S), "plumes": plumes}
    return Alarm(id=f"alarm-{number}", number=number, **usual | fields)


class Agency:
    def __init__(self, database, store, receivers, cameras=CAMERAS, time=None):
        """Replicas share a database and a `time`."""
        self.database, self.store = database, store
        self.time = time or SimpleNamespace(now_s=NOON_S)
        self.failing_checks = set()
        rules = {"console_url": CONSOLE, "receivers": receivers}
        self.site = Site.model_validate(
            {"cameras": cameras, "notices": rules, "time_zone": "America/Los_Angeles"}
        )
        self.notices = Notices(self.site, database, store, self.clock)
        idle_bus = SimpleNamespace(consume=lambda *_: None)
        parts = self.site, database, store, idle_bus, self.notices.outbox
        self.coverage = Coverage(*parts, self.clock, lambda: self.failing_checks)
        app = FastAPI()
        for part in (self.notices, self.coverage):
            app.include_router(part.routes, prefix="/api/v1")
        self.client = TestClient(app)

    def clock(self):
        return self.time.now_s

    def change(self, *changed):
        with self.database.transaction() as connection:
            self.notices.alarm_changed(connection, *changed)

    def wait(self, span_s):
        self.time.now_s += span_s
        self.notices.announcer.send_due()

    def deliver(self):
        for thread in self.notices.dispatcher.start_due(Event()):
            thread.join()

    def outbox(self, receiver):
        query = select(notices.c.content).where(notices.c.receiver == receiver)
        with self.database.transaction(writes=False) as connection:
            rows = connection.scalars(query.order_by(notices.c.serial))
            return [Notice.model_validate(content) for content in rows]

    def types(self, receiver):
        return [notice.type.removeprefix("alarm.") for notice in self.outbox(receiver)]

    def get(self, path, **query):
        reply = self.client.get(f"/api/v1/{path}", params=query)
        assert reply.status_code == 200, reply.text
        return reply.json()
