"""Tubes: crops of one place over time, as the encoder and the LSTMs take them."""

from collections.abc import Iterable
from itertools import zip_longest

import cv2
import numpy as np

from plumewatch.vision.arrays import Array, Box, Image
from plumewatch.vision.background import Shift
from plumewatch.vision.boxes import longer_side
from plumewatch.vision.resizing import resize, size_of

TUBE_LENGTH = 30
CROP_SIZE = 96
RESNET_CROP_SIZE = 216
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


def cut_tube(
    frames: Iterable[Image], box: Box, side: int = CROP_SIZE, shifts: Iterable[Shift | None] = ()
) -> Array:
    """`shifts` line the frames up. Only the crop is moved, which is far cheaper than the frame."""
    crops = []
    for frame, shift in zip_longest(frames, shifts):
        rows, columns = window_around(box, size_of(frame))
        crop = frame[rows, columns]
        if shift:
            centre = np.array([columns.start + columns.stop - 1, rows.start + rows.stop - 1]) / 2
            crop = cv2.getRectSubPix(frame, size_of(crop), (centre - shift).tolist())
        crops.append(resize(crop, (side, side)))
    return np.stack(crops)


def encoder_inputs(tube: Array) -> dict[str, Array]:
    """Each crop comes with an earlier one to compare it with. The first has only itself."""
    positions = np.arange(len(tube))
    return {"crop": tube, "reference": tube[np.maximum(positions - REFERENCE_LAG, 0)]}


def padded(features: Array) -> Array:
    """A short tube gets zeros in front, so that the present is always the last step."""
    return np.pad(features, ((TUBE_LENGTH - len(features), 0), (0, 0)))
