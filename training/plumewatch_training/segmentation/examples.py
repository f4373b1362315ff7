"""Loads labelled pictures, and turns masks, boxes and "holds none" into one kind of label."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from plumewatch.evaluation.manifests import Labels, Sequence, Still
from plumewatch.evaluation.segmentation_data import clear_frames, frames_of, read_image, read_mask
from plumewatch.quadtree.networks import KINDS
from plumewatch.vision.arrays import Array, Box, Image
from plumewatch.vision.cutouts import Cutout, largest_cutout
from plumewatch.vision.pyramid import Pyramid

_FRAME_STEP = 5
"""Neighbouring frames of a tower teach the same thing."""
_GUESS = 100
"""How far a label that was guessed from a box is trusted, out of 255."""


@dataclass(frozen=True)
class Example:
    pool: str
    scene: str
    size_wh: tuple[int, int]
    pixels: Pyramid
    labels: Pyramid | None
    """Channels: truth for each kind, then trust in each. None: known to hold neither."""
    targets_xy: Array
    """Some pixels of fire or smoke, for windows to aim at."""
    cutouts: dict[str, Cutout]


def still_example(still: Still) -> Example:
    image = read_image(still.path)
    labelled: dict[str, Labels | None] = {kind: getattr(still, kind) for kind in KINDS}
    if all(labels and not labels.boxes for labels in labelled.values()):
        return _example("negatives", still.scene, image, [], {})
    planes, cutouts = [], {}
    for kind, labels in labelled.items():
        truth = np.zeros(image.shape[:2], np.uint8)
        trust = np.full_like(truth, 255 if labels else 0)
        if labels and labels.mask:
            truth[read_mask(labels.mask, image)] = 255
            if truth.any():
                cutouts[kind] = largest_cutout(image, truth)
        elif labels and labels.boxes:
            guess = _fire_in_boxes if kind == "fire" else _smoke_in_boxes
            truth, trust = guess(image, labels.boxes)
        planes.append((truth, trust))
    pool = f"{next(iter(cutouts))} masks" if cutouts else "boxes"
    return _example(pool, still.scene, image, planes, cutouts)


def sequence_examples(sequence: Sequence) -> Iterator[Example]:
    for path in clear_frames(sequence)[::_FRAME_STEP]:
        yield _example("clear frames", sequence.scene, read_image(path), [], {})
    frames = frames_of(sequence)
    for index in [index for index in sorted(sequence.boxes) if index < len(frames)][::2]:
        image, boxes = read_image(frames[index]), sequence.boxes[index]
        truth, trust = _smoke_in_boxes(image, boxes)
        # A tower's boxes cover all of its smoke, so what is well clear of them holds none.
        trust[_filled(image, boxes, scale=2) == 0] = 255
        unknown = np.zeros_like(truth)
        planes = [(unknown, unknown), (truth, trust)]
        yield _example("boxed frames", sequence.scene, image, planes, {})


def _example(
    pool: str,
    scene: str,
    image: Image,
    planes: list[tuple[Array, Array]],
    cutouts: dict[str, Cutout],
) -> Example:
    labels = None
    targets: Array = np.empty((0, 2))
    if planes:
        truths, trusts = zip(*planes, strict=True)
        labels = Pyramid(cv2.merge([*truths, *trusts]))
        targets = np.argwhere(np.maximum(*truths)[::2, ::2])[:, ::-1] * 2
        targets = targets[:: len(targets) // 100 + 1].copy()
    size_wh = image.shape[1], image.shape[0]
    return Example(pool, scene, size_wh, Pyramid(image), labels, targets, cutouts)


def _fire_in_boxes(image: Image, boxes: list[Box]) -> tuple[Array, Array]:
    """Flame colours in a box are fire; dull or cold colours are not, wherever they are."""
    red, green, blue = image.astype(np.int16).transpose(2, 0, 1)
    flame = (red > 215) & (red >= green) & (red - blue > 90) & (_filled(image, boxes, 1) > 0)
    dull = (red < 130) | ((red - blue < 30) & (red < 225))
    return flame.astype(np.uint8) * 255, (flame | dull).astype(np.uint8) * _GUESS


def _smoke_in_boxes(image: Image, boxes: list[Box]) -> tuple[Array, Array]:
    """The middle of a box is smoke. The rest is unknown: boxes often leave smoke out."""
    middle = _filled(image, boxes, scale=0.55)
    return middle * 255, middle * _GUESS


def _filled(image: Image, boxes: list[Box], scale: float) -> Array:
    filled = np.zeros(image.shape[:2], np.uint8)
    for corners in np.reshape(boxes, (-1, 2, 2)):
        centre = corners.mean(axis=0)
        first, last = np.rint(centre + (corners - centre) * scale).astype(int).tolist()
        cv2.rectangle(filled, first, last, 1, cv2.FILLED)
    return filled
