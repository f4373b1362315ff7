"""Decides which of a camera's views a frame belongs to."""

from dataclasses import replace

from plumewatch.ingest.patrol import SAME_SCENE, Patrol
from plumewatch.media.frames import Frame
from plumewatch.media.pictures import decode_preview
from plumewatch.runtime.site import Camera
from plumewatch.vision.presets import Look, likeness, look_of

_LEAD_IN_S = 3.0


class Turret:
    def __init__(self, camera: Camera, references: dict[str, bytes]) -> None:
        self._views = [view.name for view in camera.views]
        self._patrol = Patrol(references) if references else None
        self._dwelling: tuple[str | None, float] = (None, 0.0)
        self._looks: dict[str, Look] = {}

    def remember(self, view: str, picture: bytes) -> None:
        """Tell it how a view last looked."""
        self._looks[view] = look_of(decode_preview(picture)[0])
        if self._patrol:
            self._patrol.remember(view, picture)

    def place(self, frame: Frame, named: str) -> tuple[str, Frame] | None:
        """The view and the frame to analyse. None for a frame that was taken in motion."""
        if self._patrol or len(self._views) > 1:
            frame = replace(frame, preview=frame.previewed())
        if named and len(self._views) > 1:
            return self._shown(frame, named), frame
        if named or not self._patrol:
            return named or self._views[0], frame
        view = self._patrol.view_of(frame)
        if view != self._dwelling[0]:
            self._dwelling = view, frame.time_s
        if frame.time_s - self._dwelling[1] < _LEAD_IN_S:
            frame = replace(frame, lead_in=None)  # it would show the camera arriving
        return None if view is None else (view, frame)

    def _shown(self, frame: Frame, named: str) -> str:
        """A sender names where it told the turret to go. A stuck one shows another view's scene."""
        look = look_of(frame.previewed()[0])
        own = self._looks.get(named)
        if not look.is_featureless and not (own and likeness(own, look) >= SAME_SCENE):
            alike = (v for v, known in self._looks.items() if likeness(known, look) >= SAME_SCENE)
            named = next(alike, named)
        self._looks[named] = look
        return named
