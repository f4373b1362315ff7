"""Tubes: crops of one place over time, as the encoder and the LSTMs take them."""

from collections.abc import Iterable

import numpy as np

from plumewatch.vision.arrays import Array, Box, Image
from plumewatch.vision.boxes import longer_side
from plumewatch.vision.resizing import resize

TUBE_LENGTH = 30
CROP_SIZE = 96
REFERENCE_LAG = 5
_CONTEXT = 1.5
_MARGIN = 32
_NEAR = 0.15


def is_near(box: Box, size_wh: tuple[int, int]) -> bool:
    """Near smoke moves in seconds, and distant smoke in minutes."""
    return longer_side(box) >= _NEAR * max(size_wh)


def window_around(box: Box, size_wh: tuple[int, int]) -> tuple[slice, slice]:
    """Rows and columns of a square that shows the box in its surroundings, within the frame."""
    side = round(longer_side(box) * _CONTEXT + _MARGIN)

    def span(low: float, high: float, limit: int) -> slice:
        start = max(0, min(round((low + high - side) / 2), limit - side))
        return slice(start, min(start + side, limit))

    return span(box[1], box[3], size_wh[1]), span(box[0], box[2], size_wh[0])


def cut_tube(frames: Iterable[Image], box: Box) -> Array:
    crops = (frame[window_around(box, (frame.shape[1], frame.shape[0]))] for frame in frames)
    return np.stack([resize(crop, (CROP_SIZE, CROP_SIZE)) for crop in crops])


def encoder_inputs(tube: Array) -> dict[str, Array]:
    """Each crop comes with an earlier one to compare it with. The first has only itself."""
    positions = np.arange(len(tube))
    return {"crop": tube, "reference": tube[np.maximum(positions - REFERENCE_LAG, 0)]}


def padded(features: Array) -> Array:
    """A short tube gets zeros in front, so that the present is always the last step."""
    return np.pad(features, ((TUBE_LENGTH - len(features), 0), (0, 0)))
