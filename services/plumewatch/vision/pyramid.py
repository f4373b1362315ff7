"""Cuts windows of any size out of a picture, at a cost that does not grow with the window."""

import math

import cv2
import numpy as np

from plumewatch.vision.arrays import Array, Box


class Pyramid:
    """A picture and its halvings, each made when it is first needed."""

    def __init__(self, picture: Array) -> None:
        self._levels = [(picture, 1, 1)]

    def crop(self, box: Box, side: int) -> Array:
        """`box`, resized to a square."""
        return self.resized(box, (side, side))

    def resized(self, box: Box, size_wh: tuple[int, int]) -> Array:
        x1, y1, x2, y2 = box
        halvings = int(math.log2(max((x2 - x1) / size_wh[0], (y2 - y1) / size_wh[1], 1)))
        while len(self._levels) <= halvings:
            self._levels.append(_halved(*self._levels[-1]))
        level, across, down = self._levels[halvings]
        return resample(level, (x1 / across, y1 / down, x2 / across, y2 / down), size_wh)


def _halved(level: Array, across: int, down: int) -> tuple[Array, int, int]:
    """The next level, and how many of the picture's pixels each of its own spans."""
    height, width = level.shape[:2]
    step_x, step_y = min(2, width), min(2, height)
    # An odd row or column is dropped: only an exact half is both quick and a true average.
    even = level[: height - height % step_y, : width - width % step_x]
    half = cv2.resize(even, (width // step_x, height // step_y), interpolation=cv2.INTER_AREA)
    return half, across * step_x, down * step_y


def resample(picture: Array, box: Box, size_wh: tuple[int, int]) -> Array:
    """Resize the part of `picture` under `box`, whose corners need not be whole pixels."""
    x1, y1, x2, y2 = box
    step_x, step_y = (x2 - x1) / size_wh[0], (y2 - y1) / size_wh[1]
    left, top = max(0, int(x1) - 1), max(0, int(y1) - 1)
    # Sliced first, because OpenCV warps nothing over 32,767 pixels long.
    part = picture[top : int(y2) + 2, left : int(x2) + 2]
    to_part = np.array(
        [[step_x, 0, x1 - left + (step_x - 1) / 2], [0, step_y, y1 - top + (step_y - 1) / 2]]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(part, to_part, size_wh, flags=flags, borderMode=cv2.BORDER_REPLICATE)
