"""Large smoke-free images, with a split's real fires and plumes placed in them very small."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from plumewatch.evaluation.manifests import Still
from plumewatch.evaluation.segmentation_data import read_image, read_mask
from plumewatch.quadtree.networks import KINDS
from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.cutouts import Cutout, largest_cutout, paste

SIZES_PX = 12, 40
FOUND_SHARE = 0.25
"""A target is found when this much of it is marked."""
_CELL_W, _CELL_H = 1280, 720
_CELLS = list(product(range(0, 3840, _CELL_W), range(0, 2160, _CELL_H)))
_MOST_OF_A_KIND = 54


@dataclass(frozen=True)
class Target:
    kind: str
    place: tuple[slice, slice]
    mask: Array

    def is_found(self, marked: Array) -> bool:
        return bool(np.average(marked[self.place] > 0, weights=self.mask) >= FOUND_SHARE)


def small_cutouts(stills: Sequence[Still], random: Generator) -> list[tuple[str, Cutout]]:
    """The largest region of each mask, fires first. Plumes are many, and are drawn by lot."""
    cutouts = []
    for kind in KINDS:
        masked = [(s.path, labels) for s in stills if (labels := getattr(s, kind)) and labels.mask]
        for index in random.permutation(len(masked))[:_MOST_OF_A_KIND]:
            path, labels = masked[index]
            image = read_image(path)
            if (mask := read_mask(labels.mask, image)).any():
                size = int(random.integers(*SIZES_PX, endpoint=True))
                cutouts.append((kind, largest_cutout(image, mask).scaled(size)))
    return cutouts


def scenes(
    frames: Sequence[Path], cutouts: Sequence[tuple[str, Cutout]], each: int, random: Generator
) -> Iterator[tuple[Image, list[Target]]]:
    """4K mosaics of nine smoke-free frames, with up to `each` targets, one to a frame."""
    for start in range(0, len(cutouts), each):
        image = np.empty((2160, 3840, 3), np.uint8)
        for x, y in _CELLS:
            frame = read_image(frames[int(random.integers(len(frames)))])
            image[y : y + _CELL_H, x : x + _CELL_W] = _lower_part(frame)
        targets = []
        cells = random.permutation(_CELLS)
        for (kind, cutout), cell in zip(cutouts[start : start + each], cells, strict=False):
            # The lower half of a tower's frame is ground.
            x, y = cell + random.integers((20, _CELL_H // 2), (_CELL_W - 60, _CELL_H - 60))
            place = paste(image, cutout, x, y, soft=kind == "smoke")
            targets.append(Target(kind, place, cutout.mask))
        yield image, targets


def _lower_part(frame: Image) -> Image:
    height = max(_CELL_H, round(frame.shape[0] * _CELL_W / frame.shape[1]))
    return cv2.resize(frame, (_CELL_W, height), interpolation=cv2.INTER_AREA)[-_CELL_H:]
