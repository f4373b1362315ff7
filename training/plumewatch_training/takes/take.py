"""A few frames of one place, ending with the one that is judged."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from plumewatch.vision.arrays import Array, Box, Image
from plumewatch.vision.boxes import area, intersection
from plumewatch_training.footage import Footage, Truth


@dataclass
class Take:
    footage: Footage
    frames: list[Image]
    """Oldest first."""
    ages: list[int]
    """How many steps before the last frame each one is."""
    truth: Truth
    """Of the last frame."""
    terrain: Array | None = None
    """See `terrain_map`. It is only there when a plume is to be pasted."""


def move_truth(truth: Truth, move: Callable[[Box], Box], size_wh: tuple[int, int]) -> Truth:
    """The truth of a cropped or mirrored frame. A plume that is mostly cut off becomes unsure."""
    moved = Truth([], [move(box) for box in truth.unsure], truth.complete)
    for kind, box in truth.boxes:
        whole = move(box)
        visible = intersection(whole, (0, 0, *size_wh))
        if area(visible) > max(12, 0.35 * area(whole)):
            moved.boxes.append((kind, visible))
        else:
            moved.unsure.append(whole)
    return moved


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def smooth_noise(random: Generator, cells_wh: tuple[int, int], size_wh: tuple[int, int]) -> Array:
    """Blobs of about unit strength."""
    coarse = random.standard_normal(cells_wh[::-1], np.float32)
    return cv2.resize(coarse, size_wh, interpolation=cv2.INTER_CUBIC)
