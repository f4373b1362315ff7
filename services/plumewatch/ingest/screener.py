"""Picks one view's keyframes, stores them, and describes each in an event."""

import hashlib

from plumewatch.errors import InputError
from plumewatch.media.frames import Frame
from plumewatch.media.pictures import decode_preview
from plumewatch.runtime.store import MediaStore
from plumewatch.v1.events_pb2 import KeyframeEvent, Picture
from plumewatch.vision.arrays import Array
from plumewatch.vision.keyframes import Change, compare
from plumewatch.vision.tubes import TUBE_LENGTH

_OPENING_S = 10
# Each is a little under the round figure, which a camera's timing may just miss.
_FLOOR_S = 9.5
_CEILING_S = 29.5
_HISTORY_STEP_S = 55
# After a longer gap the light has changed too much for the past to be of use.
_LONGEST_GAP_S = 20 * 60


class Screener:
    def __init__(
        self, view: str, store: MediaStore, last: KeyframeEvent | None = None, phase: float = 0
    ) -> None:
        """Give the view's `last` event to go on where another screener stopped.

        A `phase` from 0 to 1 shortens video's first quiet wait, so that cameras which start
        together do not give their keyframes together for ever after.
        """
        self._view = view
        self._store = store
        self._last = last
        self._ceiling_s = _CEILING_S - phase * (_CEILING_S - _FLOOR_S)
        self._first_s: float | None = None
        self._looked_s = -float("inf")
        self._preview: tuple[Array, tuple[int, int]] | None = None
        if last:
            try:
                self._preview = decode_preview(store.get(last.picture.key))
                self._first_s = last.picture.time_s - _OPENING_S
            except (FileNotFoundError, InputError):
                self._last = None

    @property
    def preview(self) -> Array | None:
        """The last keyframe, small and grey."""
        return self._preview[0] if self._preview else None

    def screen(self, frame: Frame, is_final: bool = False) -> KeyframeEvent | None:
        """The event to publish if this is a keyframe. Raises InputError for a damaged frame."""
        since_s = frame.time_s - self._last.picture.time_s if self._last else float("inf")
        if self._first_s is None:
            self._first_s = frame.time_s
        is_wanted = is_final or frame.time_s - self._first_s <= _OPENING_S
        if since_s <= 0 or (since_s < _FLOOR_S and not is_wanted):
            return None
        is_due = frame.lead_in is None or since_s >= self._ceiling_s
        # Decoding is a quiet camera's whole cost, and what has changed is still there next time.
        if frame.time_s - self._looked_s < _FLOOR_S and not (is_due or is_wanted):
            return None

        grey, size = frame.previewed()
        self._looked_s, change = frame.time_s, Change.NONE
        if self._preview:
            resized = size != self._preview[1]
            change = Change.CAMERA_MOVED if resized else compare(self._preview[0], grey)
        if change is Change.NONE and not (is_due or is_wanted):
            return None

        if self._ceiling_s <= since_s < _CEILING_S:
            self._ceiling_s = _CEILING_S
        event = self._stored(frame)
        event.moved = change is Change.CAMERA_MOVED
        if self._last and not event.moved and since_s <= _LONGEST_GAP_S:
            event.history.extend(_history_after(self._last))
        self._last, self._preview = event, (grey, size)
        return event

    def _stored(self, frame: Frame) -> KeyframeEvent:
        digest = hashlib.sha256(f"{self._view}\n{frame.time_s!r}\n".encode())
        digest.update(frame.picture)
        name = digest.hexdigest()[:32]
        picture = Picture(key=f"working/{name}.picture", time_s=frame.time_s)
        event = KeyframeEvent(id=name, view=self._view, frame=frame.index, picture=picture)
        self._store.put(picture.key, frame.picture)
        if frame.lead_in:
            event.lead_in_key = f"working/{name}.lead-in"
            self._store.put(event.lead_in_key, frame.lead_in())
        return event


def _history_after(last: KeyframeEvent) -> list[Picture]:
    history = list(last.history)
    if not history or last.picture.time_s - history[-1].time_s >= _HISTORY_STEP_S:
        history.append(last.picture)
    return history[-(TUBE_LENGTH - 1) :]
