"""A camera's feed, on back ends that a test can look into and break."""

import time
from threading import Event

from plumewatch.ingest.feed import Feed
from plumewatch.ingest.outbox import Outbox
from plumewatch.ingest.spool import Spool
from plumewatch.ingest.views import views_of
from plumewatch.pipeline import MemoryStore
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.metrics import REGISTRY
from plumewatch.runtime.site import Camera
from plumewatch.v1.ingest_pb2 import ViewState


class Breakable:
    is_down, refusals = False, 0

    def reach(self):
        if self.is_down:
            self.refusals += 1
            raise Unavailable("the server is down")


class Store(MemoryStore, Breakable):
    def put(self, key, data):
        self.reach()
        super().put(key, data)

    def get(self, key):
        self.reach()
        return super().get(key)


class Bus(Breakable):
    def __init__(self, store):
        self.events, self.topics, self.missing, self._store = [], [], [], store

    def publish(self, topic, key, event):
        self.reach()
        self.events.append(type(event).FromString(event.SerializeToString()))
        self.topics.append(topic.name)
        if topic.name == "keyframes":
            self.missing += [
                p for p in (*event.history, event.picture) if p.key not in self._store._data
            ]


class Rig:
    """Its clock stands at `now_s`."""

    def __init__(self, folder, references=None, spool_bytes=1e9, **camera):
        self._folder, self._references, self._spool_bytes = folder, references or {}, spool_bytes
        self.camera, self.store = Camera(**{"name": "ridge", **camera}), Store()
        self.bus, self.now_s = Bus(self.store), int(time.time())
        self.restart()

    def restart(self):
        self.spool = Spool(self._folder, self._spool_bytes)
        self.outbox = Outbox(self.store, self.bus, self.spool, lambda: self.now_s)
        self.feed = Feed(self.camera, self._references, self.outbox)

    def show(self, picture, after_s=60, view=""):
        self.now_s += after_s
        self.feed.take_still(picture, self.now_s, view)

    def catch_up(self):
        self.outbox.catch_up(Event())

    def views(self):
        return views_of(self.camera, self.feed.snapshot, self.now_s)

    def states(self):
        return [
            "hazy" if view.low_visibility else ViewState.Name(view.state)[11:].lower()
            for view in self.views()
        ]


def frames_counted(outcome):
    return REGISTRY.get_sample_value("plumewatch_frames_total", {"outcome": outcome})
