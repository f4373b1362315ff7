"""Plays ingest and the tube builder for a site of towers."""

from plumewatch.alarm_manager.tables import verdicts
from plumewatch.runtime.messages import timestamp
from plumewatch.v1.ingest_pb2 import View, ViewReport
from tests.notices.agency import NOON_S, webhook

STEP_S = 30
PRESETS = [{"name": "east"}, {"name": "west"}]
CAMERAS = [
    {"name": name, "push": True, "latitude": 34 + n / 5, "longitude": -117, "views": PRESETS}
    | {"district": "north" if n else "south"}
    for n, name in enumerate(["ridge", "peak", "mesa"])
]
RECEIVERS = [
    webhook("desk"),
    webhook("north", districts=["north"]),
    webhook("crew", states=["confirmed"]),
]


class Towers:
    def __init__(self, agency):
        self.agency = agency
        self.faults = {}
        """A view's id, to the state that ingest reports."""
        self.foggy, self.unanalysed = set(), set()
        self.ingest_is_up, self.holdup = True, ""
        self._frames_s = {}

    def run(self, minutes, step_s=STEP_S):
        for _ in range(round(60 * minutes / step_s)):
            self.agency.time.now_s += step_s
            if self.ingest_is_up:
                self.report()
            self.agency.coverage.sweep()

    def report(self):
        now_s, judged = self.agency.clock(), []
        for camera in self.agency.site.cameras:
            report = ViewReport(camera=camera.name, time_s=now_s, holdup=self.holdup)
            for name in (camera.view_id(view.name) for view in camera.views):
                if name not in self.faults and not self.holdup:
                    self._frames_s[name] = now_s
                    judged += [name] * (name not in self.unanalysed)
                report.views.append(self._view(name))
            self.agency.coverage.reports.take(report)
        row = {"captured_s": now_s, "received_s": now_s, "message": b""}
        rows = [row | {"id": f"{name}{now_s}", "view": name} for name in judged]
        if rows:
            with self.agency.database.transaction() as connection:
                connection.execute(verdicts.insert(), rows)

    def states(self):
        return {view["id"]: view["state"] for view in self.agency.get("coverage/views")["views"]}

    def told(self, receiver="desk"):
        """Each notice's minute and title."""
        notices = self.agency.outbox(receiver)
        return [((notice.time_s - NOON_S) / 60, notice.title) for notice in notices]

    def _view(self, name):
        state = f"VIEW_STATE_{self.faults.get(name, 'live').upper()}"
        view = View(id=name, state=state, low_visibility=name in self.foggy)
        if name in self._frames_s:
            view.last_keyframe_time.CopyFrom(timestamp(self._frames_s[name]))
            view.picture_key = f"working/{name}"
        return view
