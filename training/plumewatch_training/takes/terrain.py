"""Tells land from sky, roughly: smoke rises from the one, and clouds form in the other."""

import cv2
import numpy as np

from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.resizing import resize, size_of

SKY, DOUBTFUL, LAND = 0, 128, 255
_COLUMNS, _ROWS = 24, 120


def terrain_map(image: Image, is_tower: bool) -> Array:
    """One of the three values for each pixel. A photo that is not a tower's has no sure sky."""
    small = resize(image, (_COLUMNS, _ROWS)).astype(np.float32)
    rows = np.arange(_ROWS)[:, None]
    if is_tower:
        skyline = _skyline(small.mean(axis=2))
        terrain = np.select([rows >= skyline + 1, rows < skyline - 9], [LAND, SKY], DOUBTFUL)
    else:
        red, green, blue = small.transpose(2, 0, 1)
        is_earthy = (blue < 0.9 * green) & (red < 1.25 * green) & (green < 150)
        terrain = np.where(is_earthy & (rows > _ROWS / 4), LAND, DOUBTFUL)
    return cv2.resize(terrain.astype(np.uint8), size_of(image), interpolation=cv2.INTER_NEAREST)


def _skyline(grey: Array) -> Array:
    """For each column, the row near the frame's middle where bright turns to dark."""
    smooth = cv2.GaussianBlur(grey, (0, 0), sigmaX=0.8, sigmaY=1.2)
    drop = -np.gradient(smooth, axis=0)
    first, last = _ROWS * 3 // 10, _ROWS * 7 // 10
    level = first + int(np.median(drop[first:last], axis=1).argmax())
    return level - 6 + drop[level - 6 : level + 7].argmax(axis=0)  # type: ignore[no-any-return]
