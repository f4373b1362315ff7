"""Works out which view a frame shows, for a camera that does not say where it points."""

import math
from dataclasses import dataclass
from itertools import combinations, count

from plumewatch.errors import InputError
from plumewatch.media.frames import Frame
from plumewatch.media.pictures import decode_preview
from plumewatch.runtime.site import SPARE_VIEW, Camera
from plumewatch.vision.presets import Look, is_smeared, likeness, look_of

_LEAST_LIKENESS, SAME_SCENE = 0.3, 0.7
_UNPLACED = f"{SPARE_VIEW}0"
_STREAKED = 0.7
# Often enough to follow dusk, and too seldom to follow an operator's zoom.
_REFRESH_S = 120
# A view that looks smeared for this long has rain on its lens, and is analysed as it is.
_LONGEST_SMEAR_S = 300


@dataclass
class _Scene:
    view: str
    looks: list[Look]
    """The reference image, then a recent frame."""
    seen_s: float = -math.inf
    refreshed_s: float = -math.inf
    smeared_since_s: float | None = None


class Patrol:
    """A scene that matches no reference but is seen twice, such as an operator's zoom or a preset
    at night, becomes a spare view. It is analysed, and the real views' histories stay clean.
    Frames that cannot be placed at all, as in fog, share one more spare view.
    """

    def __init__(self, references: dict[str, bytes]) -> None:
        self._presets = [_Scene(view, [_look(picture)]) for view, picture in references.items()]
        self._strangers: list[_Scene] = []
        self._previous: Look | None = None
        self._lost_since_s = math.inf

    def remember(self, view: str, picture: bytes) -> None:
        """Tell it how a view last looked, which by night may be far from its reference."""
        for preset in self._presets:
            if preset.view == view:
                preset.looks[1:] = [_look(picture)]

    def view_of(self, frame: Frame) -> str | None:
        """None for a frame that was taken in motion."""
        look, time_s = look_of(frame.previewed()[0]), frame.time_s
        if view := self._match(look, time_s):
            self._lost_since_s = math.inf
            return view
        self._lost_since_s = min(self._lost_since_s, time_s)
        is_lost = time_s - self._lost_since_s >= _LONGEST_SMEAR_S
        return _UNPLACED if is_lost or look.is_featureless else None

    def _match(self, look: Look, time_s: float) -> str | None:
        previous, self._previous = self._previous, look
        scene = _best(self._presets, look) or self._stranger(look, previous, time_s)
        if scene is None:
            return None
        if all(is_smeared(known, look) for known in scene.looks):
            if scene.smeared_since_s is None:
                scene.smeared_since_s = time_s
            if time_s - scene.smeared_since_s < _LONGEST_SMEAR_S:
                return None
        scene.seen_s, scene.smeared_since_s = time_s, None
        if time_s - scene.refreshed_s >= _REFRESH_S:
            scene.looks[1:], scene.refreshed_s = [look], time_s
        scene.view = scene.view or self._free_name()
        return scene.view

    def _stranger(self, look: Look, previous: Look | None, time_s: float) -> _Scene | None:
        if look.is_featureless:
            return None
        # A patrol repeats its pans too, and one streaked frame is much like another.
        is_streaked = look.grain < _STREAKED * min(each.looks[0].grain for each in self._presets)
        if is_streaked and not (previous and likeness(previous, look) >= SAME_SCENE):
            return None
        if scene := _best(self._strangers, look):
            return scene
        # Room for every preset at night, and for a frame in motion between each two.
        self._strangers.sort(key=lambda scene: -scene.seen_s)
        del self._strangers[2 * len(self._presets) + 1 :]
        self._strangers.append(_Scene("", [look], time_s))
        return None

    def _free_name(self) -> str:
        taken = {scene.view for scene in self._strangers}
        return next(name for n in count(1) if (name := f"{SPARE_VIEW}{n}") not in taken)


def read_references(camera: Camera) -> dict[str, bytes]:
    references = {}
    for view in camera.views:
        if view.reference:
            try:
                references[view.name] = view.reference.read_bytes()
                decode_preview(references[view.name])
            except (OSError, InputError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                raise InputError(f"view {view.name}: reference {view.reference}: {cause}") from None
    return references


def lookalikes(references: dict[str, bytes]) -> list[tuple[str, str]]:
    """Pairs of views whose frames could be taken for one another's."""
    looks = {view: _look(picture) for view, picture in references.items()}
    pairs = combinations(looks, 2)
    return [(a, b) for a, b in pairs if likeness(looks[a], looks[b]) >= _LEAST_LIKENESS]


def _look(picture: bytes) -> Look:
    return look_of(decode_preview(picture)[0])


def _best(scenes: list[_Scene], look: Look) -> _Scene | None:
    scores = [max(likeness(known, look) for known in scene.looks) for scene in scenes]
    best = max(scores, default=0)
    return scenes[scores.index(best)] if best >= _LEAST_LIKENESS else None
