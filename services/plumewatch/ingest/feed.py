"""One camera's frames in, however they come; its views' keyframes out."""

import os
import socket
import time
import zlib
from contextlib import suppress
from threading import RLock

import structlog

from plumewatch.errors import InputError
from plumewatch.ingest.checkpoints import load_checkpoint, save_checkpoint
from plumewatch.ingest.eye import Eye
from plumewatch.ingest.outbox import Outbox
from plumewatch.ingest.outcomes import FRAMES_SEEN
from plumewatch.ingest.packer import Packer
from plumewatch.ingest.screener import Screener
from plumewatch.ingest.turret import Turret
from plumewatch.media.frames import Frame
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.metrics import timer
from plumewatch.runtime.site import Camera
from plumewatch.v1.events_pb2 import KeyframeEvent
from plumewatch.v1.ingest_pb2 import CameraCheckpoint
from plumewatch.vision.tubes import TUBE_LENGTH

_LONGEST_PROBLEM = 500
log = structlog.get_logger(__name__)
_SECONDS = timer(
    "screen_seconds", "Time to screen a frame, and to store and publish it if it is a keyframe."
)


class Feed:
    def __init__(self, camera: Camera, references: dict[str, bytes], outbox: Outbox) -> None:
        self._camera, self._outbox = camera, outbox
        self._packer = Packer(outbox, is_live=bool(camera.url))
        self.checkpoint = load_checkpoint(self._packer, camera.name)
        self.checkpoint.replica = f"{socket.gethostname()}:{os.getpid()}"
        self._lock = RLock()
        self._views: dict[str, tuple[Screener, Eye]] = {}
        self._last_late: dict[str, KeyframeEvent] = {}
        self._turret = Turret(camera, references)
        for view in camera.views if references or len(camera.views) > 1 else []:
            if last := self.checkpoint.last_keyframes.get(camera.view_id(view.name)):
                with suppress(FileNotFoundError, InputError):
                    self._turret.remember(view.name, self._packer.get(last.picture.key))
        self.snapshot = CameraCheckpoint.FromString(self.checkpoint.SerializeToString())
        """The checkpoint as of the last `save`, for other threads to read."""
        self._is_saved = True
        if not self.checkpoint.added_s:
            self.checkpoint.added_s = time.time()
            self.save()

    def take(self, frame: Frame, view: str = "") -> None:
        """A pushed or watched frame may raise Unavailable, and can then be offered again."""
        with self._lock, _SECONDS.time():
            try:
                outcome = self._take(frame, view)
                self.report("")
            except InputError as error:
                outcome = "damaged"
                self.report(f"a frame cannot be used: {error}")
        FRAMES_SEEN.labels(outcome).inc()

    def take_still(self, picture: bytes, time_s: float, view: str = "") -> None:
        """For stills that come one by one, and are numbered here."""
        self.take(Frame(self.checkpoint.stills, time_s, picture), view)

    def report(self, problem: str, unreachable: bool = False) -> None:
        """It stands until the next good frame."""
        problem = problem and self._camera.redact(problem)[:_LONGEST_PROBLEM]
        with self._lock:
            if problem != self.checkpoint.problem:
                if problem:
                    log.warning("camera problem", camera=self._camera.name, cause=problem)
                self.checkpoint.problem, self.checkpoint.unreachable = problem, unreachable
                self._is_saved = False
            if not self._is_saved:
                self.save()

    def save(self) -> None:
        # Read anew, because a protobuf message never frees the parts that are replaced in it.
        data = self.checkpoint.SerializeToString()
        self.checkpoint, self.snapshot = (CameraCheckpoint.FromString(data) for _ in range(2))
        self._is_saved = False
        if not self._outbox.holdup:
            with suppress(Unavailable), self._outbox.attempt():
                save_checkpoint(self._outbox.store, self._camera.name, self.checkpoint)
                self._is_saved = True

    def _take(self, frame: Frame, named: str) -> str:
        placed = self._turret.place(frame, named)
        if placed is None:
            return "in_motion"
        view_id, frame = self._camera.view_id(placed[0]), placed[1]
        last = self.checkpoint.last_keyframes.get(view_id)
        if last and frame.time_s <= last.picture.time_s:
            return self._take_late(view_id, frame, last)
        if view_id not in self._views:
            phase = zlib.crc32(view_id.encode()) / 2**32
            screener = Screener(view_id, self._packer, last, phase)
            self._views[view_id] = screener, Eye(screener.preview)
        screener, eye = self._views[view_id]
        try:
            event = screener.screen(frame)
            is_published = event is not None and self._packer.send(event)
        except Unavailable:
            del self._views[view_id]  # its screener has seen a keyframe that went nowhere
            raise
        self.checkpoint.stills += 1
        if not event or screener.preview is None:
            return "passed_over"
        self._note_dwelling(view_id, frame.time_s)
        eye.note(self.checkpoint.sights[view_id], frame, screener.preview)
        if is_published:
            self.checkpoint.sights[view_id].published.CopyFrom(event.picture)
        self.checkpoint.last_keyframes[view_id].CopyFrom(event)
        self._is_saved = False
        return "keyframe"

    def _note_dwelling(self, view_id: str, time_s: float) -> None:
        checkpoint = self.checkpoint
        was_silent = time_s - checkpoint.sights[view_id].seen_s > self._camera.silent_after_s
        if was_silent or view_id != checkpoint.dwelling_view:
            checkpoint.dwelling_view, checkpoint.dwelling_since_s = view_id, time_s

    def _take_late(self, view_id: str, frame: Frame, last: KeyframeEvent) -> str:
        """Judged against what came before it, without disturbing the view's present."""
        events = filter(None, (last, self._last_late.get(view_id)))
        known = {p.time_s: p for event in events for p in (*event.history, event.picture)}
        if frame.time_s in known:
            return "repeated"
        earlier = [known[t] for t in sorted(known) if t < frame.time_s]
        before = None
        if earlier:
            before = KeyframeEvent(picture=earlier[-1], history=earlier[-TUBE_LENGTH:-1])
        event = Screener(view_id, self._packer, before).screen(frame)
        if event:
            self._packer.send(event)
            self._last_late[view_id] = event
        self.checkpoint.stills += 1
        return "out_of_order" if event else "passed_over"
