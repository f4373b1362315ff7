"""Compares a small grey picture with the last keyframe's."""

from enum import Enum, auto

import cv2
import numpy as np

from plumewatch.vision.arrays import Array
from plumewatch.vision.registration import find_shift, ground, match_exposure, translate

_PATCH = 12
_PATCH_CHANGE = 4.0  # mean grey levels
_MOST_SWAY = 0.03  # of the width
_LEAST_LIKENESS = 0.35
# Fog and night have less detail than this, in grey levels: nothing tells one aim from another.
_LEAST_DETAIL = 0.6


class Change(Enum):
    NONE = auto()
    MOTION = auto()
    CAMERA_MOVED = auto()


def compare(keyframe: Array, frame: Array) -> Change:
    """Sway and exposure are taken out first, so that neither counts as motion."""
    if keyframe.shape != frame.shape:
        return Change.CAMERA_MOVED
    right, down = find_shift(keyframe, frame) or (0, 0)
    reach = max(abs(right), abs(down))
    earlier = match_exposure(translate(keyframe, right, down), frame)
    before, after = (cv2.GaussianBlur(p.astype(np.float32), (0, 0), 1.2) for p in (earlier, frame))
    if _is_other_scene(
        ground(before), ground(after), swayed_far=reach > _MOST_SWAY * frame.shape[1]
    ):
        return Change.CAMERA_MOVED
    # The rim holds whatever the shift dragged in.
    rim = int(reach) + 2
    difference = np.abs(after - before)[rim:-rim, rim:-rim]
    if difference.size == 0:
        return Change.NONE
    grid = (max(1, difference.shape[1] // _PATCH), max(1, difference.shape[0] // _PATCH))
    patches = cv2.resize(difference, grid, interpolation=cv2.INTER_AREA)
    return Change.MOTION if patches.max() > _PATCH_CHANGE else Change.NONE


def _is_other_scene(before: Array, after: Array, swayed_far: bool) -> bool:
    # Clipped, so that a burnt-in caption, which moves with the camera, cannot outvote the land.
    first, second = (np.clip(p - cv2.blur(p, (9, 9)), -4, 4) for p in (before, after))
    if max(first.std(), second.std()) < _LEAST_DETAIL:
        return False
    return swayed_far or bool(
        (first * second).mean() <= _LEAST_LIKENESS * first.std() * second.std()
    )
