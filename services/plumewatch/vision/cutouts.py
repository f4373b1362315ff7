"""Moves a real fire or plume into another picture, to make small targets with known masks."""

from dataclasses import dataclass

import cv2
import numpy as np

from plumewatch.vision.arrays import Array, Image


@dataclass(frozen=True)
class Cutout:
    pixels: Image
    mask: Array
    """`uint8`, 0 to 255."""

    def scaled(self, longer_side: int) -> "Cutout":
        height, width = self.mask.shape
        scale = longer_side / max(height, width)
        size = max(1, round(width * scale)), max(1, round(height * scale))
        return Cutout(
            cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA),
            cv2.resize(self.mask, size, interpolation=cv2.INTER_AREA),
        )


def largest_cutout(image: Image, mask: Array) -> Cutout:
    """The largest connected region of a mask that is not empty."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((mask > 0).view(np.uint8))
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    x, y, width, height, _ = stats[largest]
    box = np.s_[y : y + height, x : x + width]
    return Cutout(image[box].copy(), (labels[box] == largest).astype(np.uint8) * 255)


def paste(image: Image, cutout: Cutout, x: int, y: int, soft: bool) -> tuple[slice, slice]:
    """Paste in place, and return the rows and columns. A `soft` edge fades, as smoke does."""
    height, width = cutout.mask.shape
    opacity: Array = cutout.mask.astype(np.float32) / 255
    if soft:
        blur = max(0.5, min(height, width) / 16)
        opacity = cv2.GaussianBlur(opacity, (0, 0), blur, borderType=cv2.BORDER_CONSTANT)
    place = np.s_[y : y + height, x : x + width]
    image[place] = cv2.blendLinear(cutout.pixels, image[place], opacity, 1 - opacity)
    return place
