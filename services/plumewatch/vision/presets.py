"""Tells whether two small grey pictures show one preset of a camera."""

from dataclasses import dataclass

import cv2
import numpy as np

from plumewatch.vision.arrays import Array
from plumewatch.vision.registration import find_shift, translate
from plumewatch.vision.sight import LEAST_DETAIL, land_detail

# Burnt-in captions lie in the top and bottom rows, and are the same at every preset.
_CAPTION = 0.07
_MOST_DRIFT = 0.06  # of the width
_MOST_SKEW = 1.25
_NOISE = 1.0  # grey levels


@dataclass(frozen=True)
class Look:
    detail: Array
    """Edges with their local contrast evened out, so that haze and light count for little."""
    grain: float
    """Change across the picture over change down it. A pan or a tilt skews it; haze does not."""
    is_featureless: bool
    """Fog or night leaves too little to know the preset by."""


def look_of(thumbnail: Array) -> Look:
    rows = int(_CAPTION * len(thumbnail))
    grey = thumbnail[rows : len(thumbnail) - rows].astype(np.float32)
    soft, softer = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (1, 3))
    edges = soft - softer
    detail = edges / (cv2.GaussianBlur(np.abs(edges), (0, 0), 8) + _NOISE)
    down, across = (float(np.abs(np.diff(soft, axis=axis)).sum()) + 1 for axis in (0, 1))
    return Look(detail, across / down, land_detail(thumbnail) < LEAST_DETAIL)


def is_smeared(known: Look, look: Look) -> bool:
    """Whether a picture of the known preset was taken while the camera still turned."""
    return not 1 / _MOST_SKEW < look.grain / known.grain < _MOST_SKEW


def likeness(known: Look, look: Look) -> float:
    """From about 0 for unrelated pictures, or ones too far apart, to 1."""
    if known.detail.shape != look.detail.shape:
        return 0.0
    right, down = find_shift(known.detail, look.detail) or (0, 0)
    if max(abs(right), abs(down)) > _MOST_DRIFT * look.detail.shape[1]:
        return 0.0
    first, second = translate(known.detail, right, down), look.detail
    energy = float(np.sqrt(np.square(first).sum() * np.square(second).sum()))
    return float((first * second).sum()) / energy if energy else 0.0
