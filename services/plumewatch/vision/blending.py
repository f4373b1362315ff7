"""Blends what a search saw at every level into one picture of scores, with no seams.

Each patch votes on its own pixels, and with a fading weight on its neighbours'. So the result is
continuous across every border, even that of a patch the classifier turned down.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from plumewatch.vision.arrays import Array
from plumewatch.vision.pyramid import resample
from plumewatch.vision.quadtree import CONTEXT, Node, Patch, grid, window_of

_BLOCK_PX = 512
"""Blending goes a block at a time, which bounds its memory."""


def blend(
    nodes: Sequence[Node], size_wh: tuple[int, int], parent_weight: float, threshold: float
) -> Array:
    """Scores from 0 to 255 for each pixel, and 0 wherever they are under `threshold` (0 to 1).

    A patch's vote weighs `parent_weight` times that of a patch half its size.
    """
    blended = np.zeros(size_wh[::-1], np.uint8)
    floor = 255 * threshold
    # The classifier's "no" on a patch that was split all the same is not trusted: it has no vote.
    voters = [node for node in nodes if node.is_leaf or node.scores is not None]
    windows = np.array([window_of(node.patch, size_wh) for node in voters])
    marked = np.array(
        [_marked(node, Patch(*window), floor) for node, window in zip(voters, windows, strict=True)]
    )
    for block in grid(Patch(0, 0, *size_wh), *(math.ceil(side / _BLOCK_PX) for side in size_wh)):
        # A mean is over the floor only where some vote is, and most of an image has no such vote.
        here = marked[_overlap(marked, block)]
        if not len(here):
            continue
        area = _common(block, Patch(*here[:, :2].min(axis=0), *here[:, 2:].max(axis=0)))
        near = [voters[index] for index in np.flatnonzero(_overlap(windows, area))]
        mean = _mean_vote(near, area, size_wh, parent_weight)
        blended[area.pixels] = np.where(mean >= floor, mean.round(), 0)
    return blended


def _mean_vote(
    nodes: Sequence[Node], area: Patch, size_wh: tuple[int, int], parent_weight: float
) -> Array:
    votes, weights = np.zeros((2, area.height, area.width), np.float32)
    for node in nodes:
        patch, window = node.patch, window_of(node.patch, size_wh)
        part = _common(window, area)
        across = _fade(np.arange(part.x1, part.x2), patch.x1, patch.x2, size_wh[0])
        down = _fade(np.arange(part.y1, part.y2), patch.y1, patch.y2, size_wh[1])
        weight = np.outer(down * parent_weight ** math.log2(patch.size / 128), across)
        place = Patch(*np.subtract(part, 2 * area[:2])).pixels
        weights[place] += weight
        if node.scores is not None:
            scale = np.divide(node.scores.shape[::-1], (window.width, window.height))
            x1, y1, x2, y2 = np.subtract(part, 2 * window[:2]) * np.tile(scale, 2)
            size = int(part.width), int(part.height)
            votes[place] += weight * resample(node.scores, (x1, y1, x2, y2), size)
    return votes / weights


def _fade(pixels: Array, start: int, end: int, limit: int) -> Array:
    """1 in a patch's middle, a half at its border, 0 at its window's. Image edges do not fade."""
    inside = np.minimum(
        pixels + 0.5 - (start if start > 0 else -np.inf),
        (end if end < limit else np.inf) - pixels - 0.5,
    )
    fade: Array = np.clip(0.5 + inside / (2 * CONTEXT * (end - start)), 0, 1)
    return fade.astype(np.float32)


def _marked(node: Node, window: Patch, floor: float) -> Patch:
    """A box around the pixels on which the node's vote may reach `floor`."""
    if node.scores is None or node.scores.max() < floor:
        return Patch(0, 0, 0, 0)
    x, y, width, height = cv2.boundingRect((node.scores >= floor).astype(np.uint8))
    scale = np.divide((window.width, window.height), node.scores.shape[::-1])
    first = np.floor(np.array((x - 1, y - 1)) * scale).astype(int) + window[:2]
    last = np.ceil(np.array((x + width + 1, y + height + 1)) * scale).astype(int) + window[:2]
    return _common(window, Patch(*first, *last))


def _overlap(boxes: Array, patch: Patch) -> Array:
    overlap: Array = ((boxes[:, :2] < patch[2:]) & (boxes[:, 2:] > patch[:2])).all(axis=1)
    return overlap


def _common(one: Patch, other: Patch) -> Patch:
    return Patch(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
