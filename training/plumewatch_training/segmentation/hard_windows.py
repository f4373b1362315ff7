"""The second stage's windows: flames that are dim, pale, veiled or far away, and tiny plumes."""

from typing import ClassVar

import cv2
import numpy as np
from numpy.random import Generator

from plumewatch.quadtree.networks import KINDS
from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.cutouts import Cutout
from plumewatch_training.segmentation.examples import Example
from plumewatch_training.segmentation.windows import Windows, log_uniform

_FIRE, _SMOKE, _FIRE_TRUST, _SMOKE_TRUST = range(4)


class HardWindows(Windows):
    POOL_SHARES: ClassVar = {
        "smoke masks": 0.30,
        "fire masks": 0.22,
        "boxes": 0.09,
        "boxed frames": 0.04,
        "negatives": 0.22,
        "clear frames": 0.13,
    }
    PLANT_CHANCES = 0.35, 0.3

    def _scene(self, example: Example, side: int, random: Generator) -> tuple[Image, Array]:
        pixels, labels = super()._scene(example, side, random)
        if example.pool == "fire masks" and random.random() < 0.4:
            pixels = _through(_other_flames(pixels, random), pixels, labels[..., _FIRE] / 255)
        if labels[..., _SMOKE].any():
            return pixels, labels
        # Negatives get the same treatment, so that it is no sign of fire.
        chance = 0.3 if example.pool == "fire masks" else 0.1
        if self._negatives and random.random() < chance:
            other = self._negatives[random.integers(len(self._negatives))]
            pixels, labels = _inset(pixels, labels, *super()._scene(other, side, random), random)
        if random.random() < chance:
            pixels = _veiled(pixels, random)
            labels[..., _SMOKE_TRUST] = 0
        if random.random() < chance:
            pixels = _exposed(pixels, random)
        if random.random() < chance / 2:
            pixels = _coarse(pixels, random)
        return pixels, labels

    def _small_target(self, channel: int, random: Generator) -> Cutout:
        cutout = self._cutouts[channel][random.integers(len(self._cutouts[channel]))]
        smoke = KINDS[channel] == "smoke"
        cutout = cutout.scaled(round(log_uniform(random, *((7, 48) if smoke else (4, 32)))))
        # A wide patch is squeezed into a square window, and what it holds with it.
        height, width = cutout.mask.shape
        size = max(1, round(width / log_uniform(random, 1, 1.8))), height
        pixels, mask = (
            cv2.resize(plane, size, interpolation=cv2.INTER_AREA)
            for plane in (cutout.pixels, cutout.mask)
        )
        if not smoke and random.random() < 0.4:
            pixels = _other_flames(pixels, random)
        return Cutout(pixels, mask)


def _other_flames(pixels: Image, random: Generator) -> Image:
    """Dimmer and redder, or paler."""
    if random.random() < 0.6:
        gains = random.uniform(0.6, 1) * random.uniform(0.7, 1.05) ** np.array([0, 1, 0.7])
        return cv2.transform(pixels, np.diag(gains))
    whiteness = random.uniform(0.1, 0.5)
    return cv2.convertScaleAbs(pixels, alpha=1 - whiteness, beta=255 * whiteness)


def _inset(
    pixels: Image, labels: Array, scene: Image, scene_labels: Array, random: Generator
) -> tuple[Image, Array]:
    """The window, shrunk, fades into a larger scene: a far fire with its own glow and ground."""
    side = round(len(pixels) * log_uniform(random, 0.15, 0.6))
    x, y = random.integers(0, len(scene) - side, 2)
    place = np.s_[y : y + side, x : x + side]
    ramp = np.minimum(np.minimum(np.arange(side), np.arange(side)[::-1]) / (0.1 * side), 1)
    opacity = np.outer(ramp, ramp)
    for small, large in ((pixels, scene), (labels, scene_labels)):
        shrunk = cv2.resize(small, (side, side), interpolation=cv2.INTER_AREA)
        large[place] = _through(shrunk, large[place], opacity)
    scene_labels[*place, _SMOKE_TRUST] = 0
    return scene, scene_labels


def _veiled(pixels: Image, random: Generator) -> Image:
    """Behind uneven haze or smoke."""
    patches = random.uniform(0.4, 1, (4, 4)) * random.uniform(0.2, 0.7)
    opacity = cv2.resize(patches, pixels.shape[:2], interpolation=cv2.INTER_CUBIC)
    colour = random.uniform(70, 220) * (1 + random.uniform(-0.06, 0.12) * np.array([1, 0, -1]))
    return _through(np.full_like(pixels, colour), pixels, opacity)


def _exposed(pixels: Image, random: Generator) -> Image:
    """Too dark, or so bright that flames burn out to white."""
    curve = np.linspace(0, 1, 256) ** log_uniform(random, 0.7, 1.7) * log_uniform(random, 0.55, 1.6)
    return cv2.LUT(pixels, (255 * curve.clip(0, 1)).astype(np.uint8))


def _coarse(pixels: Image, random: Generator) -> Image:
    """Enlarged from a small, hard-compressed video frame."""
    side = round(len(pixels) * random.uniform(0.35, 0.9))
    small = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 70))])
    return cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), pixels.shape[:2])


def _through(front: Array, back: Array, opacity: Array) -> Array:
    opacity = opacity.astype(np.float32)
    return cv2.blendLinear(front, back, opacity, 1 - opacity)
