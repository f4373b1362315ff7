"""Signs, in small grey pictures, that a camera has stopped seeing."""

import cv2
import numpy as np

from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.registration import ground

# Clear days on real towers give 2 or more; thick fog gives about 1 or less.
LEAST_DETAIL = 1.0
_TILE, _LIGHT_TILE = 10, 24
# Real pictures a minute apart share a twentieth of their tiles at most. A clock spoils a few.
_COPIED_SHARE = 0.8
_BLACK, _FLAT, _DAYLIGHT, _COLOURFUL = 20, 2, 60, 4  # grey levels


def is_copy(earlier: Array, later: Array) -> bool:
    """Whether even the sensor's noise is the same, apart from a burnt-in clock."""
    if earlier.shape != later.shape:
        return False
    before, after = _tiles(earlier, _TILE), _tiles(later, _TILE)
    # A clipped sky or a privacy mask has no noise to tell by.
    telling = np.ptp(after, axis=1) > _FLAT
    if telling.mean() < 0.1:
        return np.array_equal(before, after)
    return bool((before == after).all(axis=1)[telling].mean() >= _COPIED_SHARE)


def light_change(earlier: Array, later: Array) -> float:
    """In grey levels, leaving out the fifth of the picture that changed most."""
    if earlier.shape != later.shape:
        return 255.0
    before, after = (_tiles(grey, _LIGHT_TILE).mean(axis=1) for grey in (earlier, later))
    return float(np.quantile(np.abs(after - before), 0.8))


def is_blank(grey: Array) -> bool:
    """Black or of one tone, but for a few lights or words such as NO SIGNAL."""
    darkest, brightest = np.quantile(_uncaptioned(grey)[::2, ::2], [0.05, 0.95])
    return bool(brightest <= _BLACK or brightest - darkest <= _FLAT)


def is_daylight(image: Image) -> bool:
    """An infrared night mode is bright too, but grey."""
    return bool(np.median(image) >= _DAYLIGHT and np.ptp(image, axis=2).mean() >= _COLOURFUL)


def land_detail(grey: Array) -> float:
    """The mean contrast of the land's edges, in grey levels."""
    land = ground(_uncaptioned(grey)).astype(np.float32)
    soft, softer = (cv2.GaussianBlur(land, (0, 0), sigma) for sigma in (1, 3))
    return float(np.abs(soft - softer).mean())


def _uncaptioned(grey: Array) -> Array:
    rows = len(grey) // 10
    return grey[rows : len(grey) - rows]


def _tiles(grey: Array, side: int) -> Array:
    """A row of pixels for each tile."""
    grey = _uncaptioned(grey)
    side = min(side, *grey.shape)
    down, across = len(grey) // side, grey.shape[1] // side
    blocks = grey[: down * side, : across * side].reshape(down, side, across, side)
    return blocks.swapaxes(1, 2).reshape(down * across, -1)
