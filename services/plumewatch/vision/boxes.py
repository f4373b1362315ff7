"""Geometry of boxes: x1, y1, x2, y2 in pixels."""

from collections.abc import Iterable

from plumewatch.vision.arrays import Box


def area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def longer_side(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def intersection(a: Box, b: Box) -> Box:
    """Its area is 0 when the two do not meet."""
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def hull(boxes: Iterable[Box]) -> Box:
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return min(x1), min(y1), max(x2), max(y2)


def overlap(a: Box, b: Box) -> float:
    """The share of the smaller box that lies in the other.

    Unlike IoU, it stays high between a plume and a part of it, or the same plume grown.
    """
    shared = area(intersection(a, b))
    return shared / min(area(a), area(b)) if shared else 0.0


def grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def scaled(box: Box, x_factor: float, y_factor: float) -> Box:
    return box[0] * x_factor, box[1] * y_factor, box[2] * x_factor, box[3] * y_factor


def shifted(box: Box, right: float, down: float) -> Box:
    return box[0] + right, box[1] + down, box[2] + right, box[3] + down


def whole_pixels(box: Box) -> tuple[int, int, int, int]:
    return round(box[0]), round(box[1]), round(box[2]), round(box[3])
