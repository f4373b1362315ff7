"""Marks a finding on a picture."""

import cv2

from plumewatch.vision.arrays import Box, Image
from plumewatch.vision.boxes import grown, whole_pixels

_RED = (255, 48, 32)


def with_box(image: Image, box: Box, label: str) -> Image:
    """A copy. The line stays outside the box, so that it hides none of a tiny plume."""
    drawn = image.copy()
    line = max(1, round(max(image.shape) / 600))
    x1, y1, x2, y2 = whole_pixels(grown(box, 3 * line))
    cv2.rectangle(drawn, (x1, y1), (x2, y2), _RED, line)
    scale = max(0.45, max(image.shape) / 1600)
    (width, height), below = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, scale, line)
    left = max(0, min(x1, image.shape[1] - width - 4))
    top = max(0, y1 - height - below - 2)
    cv2.rectangle(drawn, (left, top), (left + width + 4, top + height + below + 2), _RED, -1)
    origin = (left + 2, top + height + 1)
    cv2.putText(
        drawn, label, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, (255, 255, 255), line, cv2.LINE_AA
    )
    return drawn
