"""Lines up two pictures of one view, despite a swaying mast and a change of exposure."""

import cv2
import numpy as np

from plumewatch.vision.arrays import Array

# Below this, the peak of the phase correlation is no higher than unrelated pictures give.
_LEAST_RESPONSE = 0.1


def ground(picture: Array) -> Array:
    """The part to steer by: above it, drifting cloud would pass for a moving camera."""
    return picture[len(picture) * 2 // 5 :]


def find_shift(earlier_grey: Array, grey: Array) -> tuple[float, float] | None:
    """How far the scene moved right and down, in pixels. None if nothing lines up."""
    earlier_grey, grey = ground(earlier_grey), ground(grey)
    height, width = grey.shape
    if min(height, width) < 8:
        return None
    window = cv2.createHanningWindow((width, height), cv2.CV_32F)
    first, second = earlier_grey.astype(np.float32), grey.astype(np.float32)
    shift, response = cv2.phaseCorrelate(first - first.mean(), second - second.mean(), window)
    return (shift[0], shift[1]) if response >= _LEAST_RESPONSE else None


def translate(image: Array, right: float, down: float) -> Array:
    matrix = np.array([[1, 0, right], [0, 1, down]], np.float32)
    return cv2.warpAffine(image, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def match_exposure(earlier: Array, image: Array) -> Array:
    """`earlier`, with each channel's tones mapped onto those of `image`."""
    step = max(1, image.shape[1] // 64)
    sources, targets = (np.atleast_3d(picture[::step, ::step]) for picture in (earlier, image))
    curves = [
        _tone_curve(sources[..., channel], targets[..., channel])
        for channel in range(sources.shape[2])
    ]
    return cv2.LUT(earlier, np.dstack(curves))


def _tone_curve(source: Array, target: Array) -> Array:
    # A few quantiles follow exposure and gamma, and are too coarse to absorb a small plume.
    picks = (np.array([0.05, 0.25, 0.5, 0.75, 0.95]) * source.size).astype(int)
    before, after = (np.sort(tones, None, kind="stable")[picks] for tones in (source, target))
    tones = np.arange(256)
    change = np.interp(tones, before, after.astype(float) - before)
    curve: Array = np.clip(np.rint(tones + change), 0, 255).astype(np.uint8)
    return curve
