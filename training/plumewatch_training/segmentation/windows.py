"""Random windows of all scales, as the search will show them to the networks."""

from collections import Counter
from typing import ClassVar

import cv2
import numpy as np
from numpy.random import Generator

from plumewatch.quadtree.networks import KINDS, WINDOW_PX
from plumewatch.vision.arrays import Array, Box, Image
from plumewatch.vision.cutouts import Cutout, paste
from plumewatch_training.segmentation.examples import Example

_SMALLEST_WINDOW_PX = 110


class Windows:
    POOL_SHARES: ClassVar = {
        "smoke masks": 0.35,
        "fire masks": 0.15,
        "boxes": 0.10,
        "boxed frames": 0.05,
        "negatives": 0.24,
        "clear frames": 0.11,
    }
    PLANT_CHANCES = 0.3, 0.15
    """That a negative window gets small targets of each kind."""

    def __init__(self, examples: list[Example]) -> None:
        self._examples = examples
        # A video's many frames count for more than one photo, but not for that many.
        scenes = Counter((example.pool, example.scene) for example in examples)
        odds = np.array([scenes[example.pool, example.scene] ** -0.5 for example in examples])
        pools = np.array([example.pool for example in examples])
        for pool in set(pools):
            odds[pools == pool] *= self.POOL_SHARES[pool] / odds[pools == pool].sum()
        self._odds = odds / odds.sum()
        self._negatives = [example for example in examples if example.labels is None]
        self._cutouts = [
            [example.cutouts[kind] for example in examples if kind in example.cutouts]
            for kind in KINDS
        ]

    def batch(self, random: Generator) -> tuple[Array, Array]:
        """Pixels and labels. Most batches are of smaller cuts, which show more scenes a second."""
        side, count = (128, 20) if random.random() < 0.65 else (WINDOW_PX, 12)
        chosen = random.choice(len(self._examples), count, p=self._odds)
        pixels, labels = zip(
            *(self._window(self._examples[index], side, random) for index in chosen), strict=True
        )
        return np.stack(pixels), np.stack(labels)

    def _window(self, example: Example, side: int, random: Generator) -> tuple[Image, Array]:
        pixels, labels = self._scene(example, side, random)
        if random.random() < 0.5:
            pixels, labels = cv2.flip(pixels, 1), cv2.flip(labels, 1)
        return _as_another_camera(pixels, random), labels

    def _scene(self, example: Example, side: int, random: Generator) -> tuple[Image, Array]:
        box = _random_box(example, side, random)
        pixels = example.pixels.crop(box, side)
        if example.labels:
            labels = example.labels.crop(box, side)
        else:
            labels = np.full((side, side, 4), (0, 0, 255, 255), np.uint8)
            for channel, chance in enumerate(self.PLANT_CHANCES):
                if self._cutouts[channel] and random.random() < chance:
                    self._plant(pixels, labels, channel, random)
        return pixels, labels

    def _plant(self, pixels: Image, labels: Array, channel: int, random: Generator) -> None:
        """Paste small targets, and decoys of the same shape so that a pasted edge tells nothing."""
        smoke = KINDS[channel] == "smoke"
        for is_decoy in (True, False, False)[: random.integers(2, 4)]:
            cutout = self._small_target(channel, random)
            height, width = cutout.mask.shape
            if is_decoy:
                other = self._negatives[random.integers(len(self._negatives))]
                filling = other.pixels.crop(_random_box(other, 128, random), max(height, width))
                cutout = Cutout(filling[:height, :width], cutout.mask)
            x, y = random.integers(0, (len(pixels) - width, len(pixels) - height))
            place = paste(pixels, cutout, x, y, soft=smoke)
            if not is_decoy:
                labels[*place, channel] = np.maximum(labels[*place, channel], cutout.mask)

    def _small_target(self, channel: int, random: Generator) -> Cutout:
        cutout = self._cutouts[channel][random.integers(len(self._cutouts[channel]))]
        sizes = (8, 90) if KINDS[channel] == "smoke" else (3, 48)
        return cutout.scaled(round(log_uniform(random, *sizes)))


def _random_box(example: Example, side: int, random: Generator) -> Box:
    size = np.array(example.size_wh)
    longer = log_uniform(random, _SMALLEST_WINDOW_PX, max(1.3 * size.max(), _SMALLEST_WINDOW_PX))
    shape = np.array([1, 1 / log_uniform(random, 0.8, 1.8)])
    extent = np.minimum(longer * shape * side / WINDOW_PX, size)
    corner = random.random(2) * (size - extent)
    if len(example.targets_xy) and random.random() < 0.7:
        aim = random.choice(example.targets_xy) - random.uniform(0.1, 0.9, 2) * extent
        corner = np.clip(aim, 0, size - extent)
    return (*corner, *(corner + extent))


def _as_another_camera(pixels: Image, random: Generator) -> Image:
    """Vary colour, sharpness and compression, so that none of them gives the source away."""
    saturation, gain = random.uniform(0.7, 1.3), log_uniform(random, 0.75, 1.25)
    mix = (saturation * np.eye(3) + (1 - saturation) / 3) * random.normal(gain, 0.03, (3, 1))
    offset = np.full((3, 1), random.uniform(-20, 20) + 80 * (1 - gain))
    pixels = cv2.transform(pixels, np.hstack([mix, offset]))
    if random.random() < 0.15:
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.4, 1.0))
    if random.random() < 0.25:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(45, 95))]
        pixels = np.asarray(
            cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_COLOR)
        )
    return pixels


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))
