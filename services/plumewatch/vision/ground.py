"""Where a camera's pixels fall on flat ground."""

import math
from dataclasses import astuple, dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from plumewatch.vision.arrays import Array

MAX_RANGE = 20
"""In camera heights, along the line of sight. Farther out, one degree of pitch is a third off."""


@dataclass(frozen=True)
class CameraPose:
    """Of the upright image. Raises ValueError for a pose that no camera over the ground has."""

    latitude: float
    longitude: float
    height_m: float
    """Above the ground."""
    yaw_deg: float
    """Clockwise from true north."""
    pitch_deg: float
    """0 is level and -90 is straight down."""
    roll_deg: float
    """Clockwise, as seen from behind the camera."""
    horizontal_fov_deg: float

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, astuple(self))):
            raise ValueError("the camera's pose holds something that is not a number")
        if abs(self.latitude) > 90 or abs(self.longitude) > 180:
            raise ValueError("the camera's latitude or longitude is out of range")
        if self.height_m <= 0:
            raise ValueError("the camera's height is not above the ground")
        if not 0 < self.horizontal_fov_deg < 180:
            raise ValueError("the field of view is not between 0 and 180 degrees")


def within_range(pose: CameraPose, size_wh: tuple[int, int]) -> BaseGeometry:
    """The part of the image that shows ground within `MAX_RANGE`. It may be empty."""
    width, height = size_wh
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], float)
    # How steeply a ray falls is linear in its pixel, so the limit is a straight line.
    spare = _rays(corners, pose, size_wh)[:, 2] - 1 / MAX_RANGE
    points = list(corners[spare >= 0])
    for this, last in zip(range(4), range(-1, 3), strict=True):
        if spare[this] * spare[last] < 0:
            share = spare[last] / (spare[last] - spare[this])
            points.append(corners[last] + share * (corners[this] - corners[last]))
    return shapely.MultiPoint(points).convex_hull


def on_ground(points_xy: Array, pose: CameraPose, size_wh: tuple[int, int]) -> Array:
    """Metres east and north of the camera, for points that are `within_range`."""
    rays = _rays(points_xy, pose, size_wh)
    return rays[:, [1, 0]] * pose.height_m / rays[:, 2:]


def _rays(points_xy: Array, pose: CameraPose, size_wh: tuple[int, int]) -> Array:
    """North, east and down, for one step along the camera's axis."""
    focal_px = size_wh[0] / 2 / math.tan(math.radians(pose.horizontal_fov_deg) / 2)
    right_and_down = (points_xy - np.divide(size_wh, 2)) / focal_px
    rays: Array = np.insert(right_and_down, 0, 1, axis=1)
    for angle, axes in ((pose.roll_deg, [1, 2]), (pose.pitch_deg, [2, 0]), (pose.yaw_deg, [0, 1])):
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        rays[:, axes] = rays[:, axes] @ np.array([[cos, sin], [-sin, cos]])
    return rays
