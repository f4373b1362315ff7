"""Draws masks, and the patches of a search, over their image. In place: it may be huge."""

from collections.abc import Iterable

import cv2
import numpy as np

from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.quadtree import Patch
from plumewatch.vision.regions import Region

# Not the colours of flame and smoke themselves, which would not show.
COLOURS = {"fire": (255, 0, 160), "smoke": (0, 200, 255)}
_OPACITY = 0.3
_STRIP_ROWS = 256


def tint(image: Image, mask: Array, kind: str) -> None:
    mix = np.column_stack([(1 - _OPACITY) * np.eye(3), np.multiply(_OPACITY, COLOURS[kind])])
    for top in range(0, len(image), _STRIP_ROWS):
        strip, marked = image[top : top + _STRIP_ROWS], mask[top : top + _STRIP_ROWS]
        if marked.any():
            cv2.copyTo(cv2.transform(strip, mix), marked, strip)


def outline(image: Image, region: Region) -> None:
    """A region that would be lost when the image is fitted to a screen gets a ring instead."""
    colour, line, ring = COLOURS[region.kind], _line_px(image), max(image.shape) // 70
    if region.box.size < ring:
        x1, y1, x2, y2 = region.box
        cv2.circle(image, ((x1 + x2) // 2, (y1 + y2) // 2), ring, colour, line, cv2.LINE_AA)
    else:
        cv2.drawContours(image, region.contours, -1, colour, line)


def draw_patches(image: Image, patches: Iterable[Patch]) -> None:
    for patch in patches:
        cv2.rectangle(image, patch[:2], patch[2:], (255, 255, 255), _line_px(image) // 2 or 1)


def _line_px(image: Image) -> int:
    return max(1, max(image.shape) // 900)
