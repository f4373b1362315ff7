"""From pixels to compass bearings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul
from statistics import fmean

from plumewatch.vision.arrays import Box

_EDGE = 0.01  # of the frame's width
_WIDEST_ERROR_DEG = 45


def wrapped(angle_deg: float) -> float:
    """At least 0 and under 360."""
    # The remainder of a tiny negative angle rounds to 360 itself.
    return angle_deg % 360 % 360


def turn(from_deg: float, to_deg: float) -> float:
    """The shorter way round: positive is clockwise."""
    return (to_deg - from_deg + 180) % 360 - 180


@dataclass(frozen=True)
class Lens:
    """A level camera: a pinhole or, from 180 degrees, a panorama."""

    azimuth_deg: float
    azimuth_error_deg: float
    fov_deg: float
    width: int

    def bearing(self, x: float) -> float:
        return wrapped(self.azimuth_deg + self._off_axis_deg(x))

    def span_deg(self, box: Box) -> float:
        return self._off_axis_deg(box[2]) - self._off_axis_deg(box[0])

    def size_deg(self, box: Box) -> float:
        """The angle of its longer side."""
        return self.span_deg(box) * max(1, (box[3] - box[1]) / max(box[2] - box[0], 1))

    def is_cut(self, box: Box) -> bool:
        return box[0] <= _EDGE * self.width or box[2] >= (1 - _EDGE) * self.width

    def source(self, boxes: Sequence[Box]) -> tuple[float, float]:
        """The bearing of a plume's foot and its error, from its earliest boxes in order."""
        error_deg = self.azimuth_error_deg + min(map(self.span_deg, boxes)) / 2
        if self.is_cut(boxes[0]):
            error_deg += self.size_deg(boxes[0])  # the foot may be out of the picture
        return self.bearing(foot_x(boxes)), min(error_deg, _WIDEST_ERROR_DEG)

    def _off_axis_deg(self, x: float) -> float:
        across = 2 * x / self.width - 1
        if self.fov_deg >= 180:
            return across * self.fov_deg / 2
        return math.degrees(math.atan(across * math.tan(math.radians(self.fov_deg / 2))))


def foot_x(boxes: Sequence[Box]) -> float:
    """A plume leans downwind as it grows from its foot: trace its centre back to no width."""
    centres = [(box[0] + box[2]) / 2 for box in boxes]
    widths = [box[2] - box[0] for box in boxes]
    # Each is fitted against time. Against each other, the boxes' jitter would hide the lean.
    steps = [n - (len(boxes) - 1) / 2 for n in range(len(boxes))]
    drift, growth = (fmean(map(mul, steps, values)) for values in (centres, widths))
    doubt = 0.02 * fmean(widths)  # a plume that hardly grows shows no lean
    lean = drift * growth / (growth**2 + doubt**2) if growth > 0 else 0
    return fmean(centres) - min(max(lean, -0.5), 0.5) * fmean(widths)
