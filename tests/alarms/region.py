"""A made-up region for timelines: towers, fires on the map, and the verdicts that they give."""

import math
from dataclasses import dataclass
from threading import Event

from pyproj import Geod

from plumewatch.alarm_manager.api import AlarmApi
from plumewatch.alarm_manager.ledger import Ledger
from plumewatch.alarm_manager.names import LABELS, STATE_NAMES, STATES
from plumewatch.alarm_manager.raising import Raiser
from plumewatch.alarm_manager.records import Records
from plumewatch.runtime.site import Site
from plumewatch.v1 import alarms_pb2 as pb
from tests.services.footage import LONG_AGO_S, RULE, verdict

EARTH = Geod(ellps="WGS84")
LATITUDE, LONGITUDE = 45.0, 7.0
WIDTH, GROUND_Y, FOV_DEG = 640, 250, 60
FOCAL_PX = WIDTH / 2 / math.tan(math.radians(FOV_DEG / 2))


def point(east_km, north_km):
    direction, distance = math.atan2(east_km, north_km), math.hypot(east_km, north_km)
    longitude, latitude, _ = EARTH.fwd(
        LONGITUDE, LATITUDE, math.degrees(direction), 1000 * distance
    )
    return {"latitude": latitude, "longitude": longitude}


def heading(start, end):
    return EARTH.inv(start["longitude"], start["latitude"], end["longitude"], end["latitude"])[::2]


def camera(name, at_km, facing_km=(0, 0), turn_deg=0, **more):
    azimuth_deg = (heading(point(*at_km), point(*facing_km))[0] + turn_deg) % 360
    aim = {"azimuth_deg": azimuth_deg, "fov_deg": FOV_DEG}
    return {"name": name, "push": True, **point(*at_km), **aim, **more}


@dataclass
class Burn:
    at_km: tuple = (0, 0)
    start: float = 0
    """In minutes, as are all times here."""
    size_m: float = 300
    growth_m: float = 0
    """Each minute, and all of it towards the east, as in a wind."""
    seen_by: tuple = ()
    """Everyone, if empty."""

    def box(self, entry, minute):
        if minute < self.start or entry["name"] not in (self.seen_by or [entry["name"]]):
            return None
        grown_m = self.growth_m * (minute - self.start)
        middle = point(self.at_km[0] + grown_m / 2000, self.at_km[1])
        bearing_deg, distance_m = heading(entry, middle)
        off_deg = (bearing_deg - entry["azimuth_deg"] + 180) % 360 - 180
        half_deg = math.degrees(math.atan((self.size_m + grown_m) / 2 / distance_m))
        edges = [min(max(off_deg + side * half_deg, -FOV_DEG / 2), FOV_DEG / 2) for side in (-1, 1)]
        x1, x2 = (WIDTH / 2 + FOCAL_PX * math.tan(math.radians(edge)) for edge in edges)
        top = max(0, GROUND_Y - FOCAL_PX * (self.size_m + grown_m) / distance_m)
        return (x1, top, x2, GROUND_Y) if x2 - x1 > 4 else None

    def missed_by_m(self, alarm):
        place = {"latitude": alarm.position.latitude, "longitude": alarm.position.longitude}
        return heading(place, point(*self.at_km))[1]


class Region:
    """An alarm manager on a clock that follows the frames."""

    def __init__(self, database, cameras, store=None, **site):
        self.cameras, self.minute, self.told = cameras, 0, []
        site = Site.model_validate({"cameras": cameras, **site})
        self.ledger = Ledger(database, site, self._listen, self.clock)
        self.api, self.records = AlarmApi(self.ledger, store, Event()), Records(database)
        self.restart()

    def restart(self):
        self.raiser = Raiser(self.ledger, lambda _: RULE)

    def clock(self):
        return LONG_AGO_S + 60 * self.minute

    def verdicts(self, minutes, *burns):
        return [
            verdict(
                minute,
                *filter(None, (burn.box(entry, minute) for burn in burns)),
                view=f"{entry['name']}/main",
            )
            for minute in minutes
            for entry in self.cameras
        ]

    def take(self, verdicts):
        for each in verdicts:
            self.minute = max(self.minute, each.keyframe.frame)
            self.raiser.take_verdict(each)

    def watch(self, minutes, *burns):
        self.take(self.verdicts(minutes, *burns))

    def show(self, minutes, *boxes):
        """The first camera sees these boxes."""
        view = f"{self.cameras[0]['name']}/main"
        self.take(verdict(minute, *boxes, view=view) for minute in minutes)

    def alarms(self, *states):
        """Oldest first."""
        return self.records.page(pb.ListAlarmsRequest(states=map(STATES.get, states)), 1000)[::-1]

    def states(self):
        return [STATE_NAMES[alarm.state] for alarm in self.alarms()]

    def set(self, alarm, state=None, label="", **more):
        change = {"state": STATES.get(state), "label": LABELS[label], **more}
        return self.api.UpdateAlarm(pb.UpdateAlarmRequest(id=alarm.id, **change)).alarm

    def _listen(self, connection, alarm, confirming):
        self.told.append(pb.Alarm.FromString(alarm.SerializeToString()))


def actions(alarm):
    return [
        pb.Action.Name(change.action).removeprefix("ACTION_").lower() for change in alarm.history
    ]


def views(alarm):
    return sorted(plume.view.partition("/")[0] for plume in alarm.plumes)
