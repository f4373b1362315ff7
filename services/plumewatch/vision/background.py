"""A view's own past, against which faint new smoke stands out."""

from collections.abc import Sequence

import cv2
import numpy as np

from plumewatch.vision.arrays import Image
from plumewatch.vision.registration import find_shift, match_exposure, translate
from plumewatch.vision.resizing import resize_to_width

Shift = tuple[float, float]
"""Right and down, in pixels."""

_AGES_S = (540, 420, 300)
_REFRESH_S = 180
LEAST_BACKGROUND_AGE_S = 25
_SHIFT_WIDTH = 320
# A smaller shift is within the error of measuring it, and correcting it would only blur.
_LEAST_SHIFT = 0.25


def pick_background(times_s: Sequence[float], now_s: float) -> list[int]:
    """Which earlier pictures make the background: three of 5 to 12 minutes ago, or the oldest.

    The choice holds for three minutes at a time, so that their median can be cached.
    """
    usable = [
        index for index, time_s in enumerate(times_s) if now_s - time_s >= LEAST_BACKGROUND_AGE_S
    ]
    if not usable:
        return []
    anchor_s = now_s - now_s % _REFRESH_S
    picks: list[int] = []
    for age_s in _AGES_S:
        # Three different pictures where there are three, so that the median outvotes a bird.
        choices = [index for index in usable if index not in picks] or usable
        picks.append(min(choices, key=lambda i: abs(anchor_s - age_s - times_s[i])))
    return picks


def median_of_three(a: Image, b: Image, c: Image) -> Image:
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def fit_background(background: Image, image: Image) -> Image:
    """The background as the camera would take it now: same aim, same exposure."""
    return match_exposure(aligned([background], image)[0], image)


def aligned(earlier: Sequence[Image], image: Image) -> list[Image]:
    """The earlier pictures, each shifted to undo the mast's sway since."""
    shifts = zip(earlier, sway(earlier, image), strict=True)
    return [translate(picture, *shift) if shift else picture for picture, shift in shifts]


def sway(earlier: Sequence[Image], image: Image) -> list[Shift | None]:
    """For each earlier picture, how far the scene has moved since, if it has."""
    target, scale = _small_grey(image), image.shape[1] / _SHIFT_WIDTH

    def since(picture: Image) -> Shift | None:
        shift = None if picture is image else find_shift(_small_grey(picture), target)
        if not shift or max(map(abs, shift)) < _LEAST_SHIFT:
            return None
        return shift[0] * scale, shift[1] * scale

    return [since(picture) for picture in earlier]


def _small_grey(image: Image) -> Image:
    return resize_to_width(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), _SHIFT_WIDTH)
