"""Keeps a camera connected, whatever its protocol.

Each connection has its own thread, which alone touches and closes its stream. The deadline is
kept here, outside the libraries: a thread that misses it is left behind and a new one takes over.
"""

import math
import time
from collections import deque
from collections.abc import Iterator
from threading import Condition, Event, Thread
from typing import Protocol

from plumewatch.errors import InputError
from plumewatch.media.frames import Frame, Report, Source
from plumewatch.media.timeline import Timeline
from plumewatch.media.urls import CameraUrl

MAX_WAITING_FRAMES = 16
FIRST_RETRY_S, LONGEST_RETRY_S = 1.0, 30.0
_CLOSE_WAIT_S = 2.0


class Camera(Protocol):
    deadline_s: float
    """The longest wait for a frame. It may change once the camera has shown what it is."""

    def frames(self, timeline: Timeline, report: Report, hang_up: Event) -> Iterator[Frame]:
        """One connection's frames, until `hang_up` is set."""


class LiveSource(Source):
    live = True

    def __init__(self, url: CameraUrl, camera: Camera, report: Report) -> None:
        super().__init__(url.name)
        self._url, self._camera, self._report = url, camera, report
        self._timeline = Timeline(_ForwardClock())
        self._connection = _Connection(camera, self._timeline)
        try:
            if not self._connection.wait():
                raise InputError(url.redact(self._connection.failure))
        except BaseException:
            self.close()
            raise

    def stop(self) -> None:
        super().stop()
        self._connection.end("stopped")

    def close(self) -> None:
        self.stop()
        self._connection.thread.join(_CLOSE_WAIT_S)

    def _frames(self) -> Iterator[Frame]:
        retry_s = FIRST_RETRY_S
        yield from self._read()
        while not self._stopped.is_set():
            self.is_down, failure = True, self._url.redact(self._connection.failure)
            self._report(f"{failure}; reconnecting in {retry_s:g} s")
            if self._stopped.wait(retry_s):
                return
            self._connection = _Connection(self._camera, self._timeline)
            started_s = time.monotonic()
            if self._stopped.is_set():  # `stop` may have seen only the old connection
                self.stop()
            elif self._connection.wait():
                self.is_down = False
                self._report("reconnected")
                yield from self._read()
            # A camera that gives one frame and drops is not hammered either.
            steady = self._connection.last_frame_s - started_s > LONGEST_RETRY_S
            retry_s = FIRST_RETRY_S if steady else min(2 * retry_s, LONGEST_RETRY_S)

    def _read(self) -> Iterator[Frame]:
        while self._connection.wait():
            frame, problems, dropped = self._connection.take()
            self.dropped += dropped
            for problem in problems:
                self._report(self._url.redact(problem))
            yield frame


class _Connection:
    def __init__(self, camera: Camera, timeline: Timeline) -> None:
        self._camera = camera
        self._changed, self._ended = Condition(), Event()
        self._waiting: deque[Frame] = deque(maxlen=MAX_WAITING_FRAMES)
        self._problems: deque[str] = deque(maxlen=MAX_WAITING_FRAMES)
        self._dropped = 0
        self.failure = ""
        self.last_frame_s = time.monotonic()
        self.thread = Thread(target=self._run, args=(timeline,), name="camera", daemon=True)
        self.thread.start()

    def wait(self) -> bool:
        """True when a frame is ready, False when no more will come."""
        with self._changed:
            while not self._waiting and not self._ended.is_set():
                left_s = self.last_frame_s + self._camera.deadline_s - time.monotonic()
                if left_s <= 0:
                    self.end(f"the camera sent no picture for {self._camera.deadline_s:g} s")
                else:
                    self._changed.wait(min(left_s, 5))
            return bool(self._waiting)

    def take(self) -> tuple[Frame, list[str], int]:
        with self._changed:
            problems = list(self._problems)
            if self._dropped:
                problems.append(f"analysis is falling behind: dropped {self._dropped} old frames")
            self._problems.clear()
            dropped, self._dropped = self._dropped, 0
            return self._waiting.popleft(), problems, dropped

    def end(self, failure: str) -> None:
        with self._changed:
            self.failure = self.failure or failure
            self._ended.set()
            self._changed.notify_all()

    def _run(self, timeline: Timeline) -> None:
        try:
            for frame in self._camera.frames(timeline, self._note, self._ended):
                with self._changed:
                    if self._ended.is_set():
                        continue
                    self._dropped += len(self._waiting) == MAX_WAITING_FRAMES
                    self._waiting.append(frame)
                    self.last_frame_s = time.monotonic()
                    self._changed.notify_all()
        except Exception as error:  # whatever went wrong, the cure is to reconnect
            self.end(str(error) or type(error).__name__)
        self.end("the camera closed the stream")

    def _note(self, problem: str) -> None:
        with self._changed:
            self._problems.append(problem)


class _ForwardClock:
    """Unix time, except that it runs on when the system's clock is set back."""

    def __init__(self) -> None:
        self._offset_s = -math.inf

    def __call__(self) -> float:
        self._offset_s = max(self._offset_s, time.time() - time.monotonic())
        return time.monotonic() + self._offset_s
