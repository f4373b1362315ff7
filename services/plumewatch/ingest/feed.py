"""One camera's frames in, however they come; its views' keyframes out."""

import os
import socket
from contextlib import suppress
from dataclasses import replace
from threading import RLock

import structlog

from plumewatch.errors import InputError
from plumewatch.ingest.checkpoints import load_checkpoint, save_checkpoint
from plumewatch.ingest.patrol import Patrol
from plumewatch.ingest.screener import Screener
from plumewatch.media.frames import Frame
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.metrics import counter
from plumewatch.runtime.site import Camera
from plumewatch.runtime.store import MediaStore
from plumewatch.runtime.topics import KEYFRAMES
from plumewatch.v1.events_pb2 import KeyframeEvent, Picture
from plumewatch.vision.tubes import TUBE_LENGTH

_LEAD_IN_S = 3.0
log = structlog.get_logger(__name__)
FRAMES_SEEN = counter("frames", "Frames offered to ingest, by what became of them.", "outcome")


class Feed:
    def __init__(
        self, camera: Camera, references: dict[str, bytes], store: MediaStore, bus: Bus
    ) -> None:
        self._camera, self._store, self._bus = camera, store, bus
        self.checkpoint = load_checkpoint(store, camera.name)
        self.checkpoint.replica = f"{socket.gethostname()}:{os.getpid()}"
        self._lock = RLock()
        self._screeners: dict[str, Screener] = {}
        self._last_late: dict[str, KeyframeEvent] = {}
        self._dwelling: tuple[str | None, float] = (None, 0.0)
        self._patrol = Patrol(references) if references else None
        for view in references:
            last = self.checkpoint.last_keyframes.get(camera.view_id(view))
            if self._patrol and last:
                with suppress(FileNotFoundError):
                    self._patrol.remember(view, store.get(last.picture.key))

    def take(self, frame: Frame, view: str = "") -> None:
        """After Unavailable, the same frame or a later one may be offered."""
        with self._lock:
            try:
                outcome = self._take(frame, view)
            except InputError as error:
                outcome = "damaged"
                self.report(f"a frame cannot be used: {error}")
        FRAMES_SEEN.labels(outcome).inc()

    def take_still(self, picture: bytes, time_s: float, view: str = "") -> None:
        """For stills that come one by one, and are numbered here."""
        self.take(Frame(self.checkpoint.stills, time_s, picture), view)

    def report(self, problem: str) -> None:
        """It stands until the next good frame."""
        problem = self._camera.redact(problem)
        with self._lock:
            if problem != self.checkpoint.problem:
                log.warning("camera problem", camera=self._camera.name, cause=problem)
                self.checkpoint.problem = problem
                with suppress(Unavailable):
                    self.save()

    def save(self) -> None:
        save_checkpoint(self._store, self._camera.name, self.checkpoint)

    def _take(self, frame: Frame, view: str) -> str:
        if not view and self._patrol:
            matched = self._patrol.view_of(frame.picture, frame.time_s)
            if matched != self._dwelling[0]:
                self._dwelling = matched, frame.time_s
            if matched is None:
                return "in_motion"
            view = matched
            if frame.time_s - self._dwelling[1] < _LEAD_IN_S:
                frame = replace(frame, lead_in=None)  # it would show the camera arriving
        view_id = self._camera.view_id(view or self._camera.views[0].name)

        last = self.checkpoint.last_keyframes.get(view_id)
        if last and frame.time_s <= last.picture.time_s:
            return self._take_late(view_id, frame, last)
        # A screener that has seen a keyframe which was never published must not be used again.
        screener = self._screeners.pop(view_id, None) or Screener(view_id, self._store, last)
        event = screener.screen(frame)
        if event:
            self._bus.publish(KEYFRAMES, view_id, event)
        self._screeners[view_id] = screener
        self.checkpoint.stills += 1
        if event:
            self.checkpoint.last_keyframes[view_id].CopyFrom(event)
        if event or self.checkpoint.problem:
            self.checkpoint.problem = ""
            self.save()
        return "keyframe" if event else "passed_over"

    def _take_late(self, view_id: str, frame: Frame, last: KeyframeEvent) -> str:
        """Judged against what came before it, without disturbing the view's present."""
        events = filter(None, (last, self._last_late.get(view_id)))
        known = {p.time_s: p for event in events for p in (*event.history, event.picture)}
        if frame.time_s in known:
            return "repeated"
        earlier: list[Picture] = [known[t] for t in sorted(known) if t < frame.time_s]
        before = None
        if earlier:
            before = KeyframeEvent(picture=earlier[-1], history=earlier[-TUBE_LENGTH:-1])
        event = Screener(view_id, self._store, before).screen(frame)
        if event:
            self._bus.publish(KEYFRAMES, view_id, event)
            self._last_late[view_id] = event
        self.checkpoint.stills += 1
        return "out_of_order" if event else "passed_over"
