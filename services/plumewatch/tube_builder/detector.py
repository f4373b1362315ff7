"""Finds candidates with YOLOv3."""

import math
from dataclasses import dataclass

import numpy as np

from plumewatch.inference.contract import Inference
from plumewatch.vision.arrays import Array, Box, Image
from plumewatch.vision.boxes import area, intersection, longer_side, overlap, scaled
from plumewatch.vision.resizing import resize, size_of

MODEL = "detector"
# Half of 1080p, which a JPEG decodes to at little cost.
_FINE_PIXELS = 960 * 540
# A larger frame gets more, so that a plume of 30 px keeps the 11 px that the network knows.
_LEAST_SCALE = 0.36
_MOST_PIXELS = 1920 * 1080
_COARSE_PIXELS = 288 * 224
_STRIDE = 32
# The network knows plumes up to about this size. Larger ones are left to the coarse pass.
_LARGEST_FINE_SIDE = 200
_MOST_CANDIDATES = 5


@dataclass(frozen=True)
class Detection:
    box_xyxy: Box
    is_flame: bool
    score: float


def detector_size(size_wh: tuple[int, int]) -> tuple[int, int]:
    pixels = size_wh[0] * size_wh[1] * _LEAST_SCALE**2
    return _fitted(size_wh, min(max(pixels, _FINE_PIXELS), _MOST_PIXELS))


def _fitted(size_wh: tuple[int, int], pixels: float) -> tuple[int, int]:
    """The nearest size that the network takes, within `pixels`."""
    scale = min(1.0, math.sqrt(pixels / (size_wh[0] * size_wh[1])))
    width, height = (max(2, round(side * scale / _STRIDE)) * _STRIDE for side in size_wh)
    return width, height


def find_candidates(
    inference: Inference, image: Image, background: Image | None, threshold: float
) -> list[Detection]:
    """Best first, one for each plume. Both pictures are at the detector's size."""
    coarse_size = _fitted(size_of(image), _COARSE_PIXELS)
    found = _detect(inference, image, background, size_of(image), threshold)
    if coarse_size != size_of(image):
        found = [each for each in found if longer_side(each.box_xyxy) <= _LARGEST_FINE_SIDE]
        found += _detect(inference, image, background, coarse_size, threshold)
    kept: list[Detection] = []
    for detection in sorted(found, key=lambda each: -each.score):
        if not any(_repeats(detection, better) for better in kept):
            kept.append(detection)
    return kept[:_MOST_CANDIDATES]


def detector_inputs(image: Image, background: Image | None) -> dict[str, Array]:
    return {
        "image": image,
        "background": image if background is None else background,
        "has_background": np.array([background is not None], np.uint8),
    }


def _detect(
    inference: Inference,
    image: Image,
    background: Image | None,
    size_wh: tuple[int, int],
    threshold: float,
) -> list[Detection]:
    past = None if background is None else resize(background, size_wh)
    inputs = detector_inputs(resize(image, size_wh), past)
    rows = inference.run(MODEL, **{name: array[None] for name, array in inputs.items()})[0]
    width, height = size_of(image)
    found = []
    for x1, y1, x2, y2, smoke, fire in rows[rows[:, 4:].max(axis=1) >= threshold].tolist():
        box = scaled((x1, y1, x2, y2), width / size_wh[0], height / size_wh[1])
        box = intersection(box, (0, 0, width, height))
        if area(box) > 0:
            found.append(Detection(box, fire > smoke, max(smoke, fire)))
    return found


def _repeats(detection: Detection, better: Detection) -> bool:
    # A large plume is kept beside a small part of it: it is what ties the parts into one fire.
    is_much_larger = area(detection.box_xyxy) > 6 * area(better.box_xyxy)
    return overlap(detection.box_xyxy, better.box_xyxy) > 0.3 and not is_much_larger
