"""Blends what a search saw at every level into one picture of scores, with no seams.

Each segmented patch votes on its own pixels, and with a fading weight on its neighbours', so the
result is continuous across every border. Where the classifier turned a patch down, its parents'
votes stand: they saw more of the surroundings.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from plumewatch.vision.arrays import Array
from plumewatch.vision.pyramid import resample
from plumewatch.vision.quadtree import CONTEXT, Node, Patch, SearchSettings, grid, window_of

_BLOCK_PX = 512
"""Blending goes a block at a time, which bounds its memory."""


class _Vote(NamedTuple):
    patch: Patch
    window: Patch
    scores: Array
    weights: Array
    """Over the window, like the scores."""


def blend(
    nodes: Sequence[Node],
    size_wh: tuple[int, int],
    settings: SearchSettings,
    parent_weight: float,
    threshold: float,
) -> Array:
    """Scores from 0 to 255 for each pixel, and 0 wherever they are under `threshold` (0 to 1).

    A patch's vote weighs `parent_weight` times that of a patch half its size.
    """
    blended = np.zeros(size_wh[::-1], np.uint8)
    floor = 255 * threshold
    votes = [
        _Vote(
            patch,
            window_of(patch, size_wh),
            scores,
            _weights(patch, scores, settings, parent_weight),
        )
        for patch, scores, _ in nodes
        if scores is not None
    ]
    windows = np.reshape([vote.window for vote in votes], (-1, 4))
    marked = np.reshape([_marked(v, floor) for v in votes if v.scores.max() >= floor], (-1, 4))
    for block in grid(Patch(0, 0, *size_wh), *(math.ceil(side / _BLOCK_PX) for side in size_wh)):
        # A mean is over the floor only where some vote is, and most of an image has no such vote.
        here = marked[_overlap(marked, block)]
        if not len(here):
            continue
        area = _common(block, Patch(*here[:, :2].min(axis=0), *here[:, 2:].max(axis=0)))
        near = [votes[index] for index in np.flatnonzero(_overlap(windows, area))]
        mean = _mean_vote(near, area, size_wh)
        blended[area.pixels] = np.where(mean >= floor, mean.round(), 0)
    return blended


def _weights(patch: Patch, scores: Array, settings: SearchSettings, parent_weight: float) -> Array:
    weight = np.float32(parent_weight ** math.log2(patch.size / settings.min_seg_size))
    if patch.size <= settings.max_neg_size:
        return np.full((1, 1), weight)
    # From afar a small fire does not show. So a large patch votes only near what it does see.
    sees: Array = np.minimum(cv2.dilate(scores, np.ones((5, 5))) / np.float32(128), 1)
    return weight * sees


def _mean_vote(votes: Sequence[_Vote], area: Patch, size_wh: tuple[int, int]) -> Array:
    total, weights, reach = np.zeros((3, area.height, area.width), np.float32)
    for vote in votes:
        patch, part = vote.patch, _common(vote.window, area)
        place = Patch(*np.subtract(part, 2 * area[:2])).pixels
        across = _fade(np.arange(part.x1, part.x2), patch.x1, patch.x2, size_wh[0])
        down = _fade(np.arange(part.y1, part.y2), patch.y1, patch.y2, size_wh[1])
        weight = np.outer(down, across) * _at_full_size(vote.weights, vote.window, part)
        total[place] += weight * _at_full_size(vote.scores, vote.window, part)
        weights[place] += weight
        # Beside a patch that the classifier turned down, a vote has no other to fade into.
        own_reach = np.outer(np.minimum(2 * down, 1), np.minimum(2 * across, 1))
        np.maximum(reach[place], own_reach, out=reach[place])
    mean: Array = reach * total / np.maximum(weights, np.finfo(np.float32).tiny)
    return mean


def _at_full_size(values: Array, window: Patch, part: Patch) -> Array:
    """Of `values` over a window, those of a part of it. A single value stays one, to broadcast."""
    if values.size == 1:
        return values
    scale = np.divide(values.shape[::-1], (window.width, window.height))
    x1, y1, x2, y2 = np.subtract(part, 2 * window[:2]) * np.tile(scale, 2)
    return resample(values, (x1, y1, x2, y2), (int(part.width), int(part.height)))


def _fade(pixels: Array, start: int, end: int, limit: int) -> Array:
    """1 in a patch's middle, a half at its border, 0 at its window's. Image edges do not fade."""
    inside = np.minimum(
        pixels + 0.5 - (start if start > 0 else -np.inf),
        (end if end < limit else np.inf) - pixels - 0.5,
    )
    fade: Array = np.clip(0.5 + inside / (2 * CONTEXT * (end - start)), 0, 1)
    return fade.astype(np.float32)


def _marked(vote: _Vote, floor: float) -> Patch:
    """A box around the pixels on which the vote may reach `floor`."""
    _, window, scores, _ = vote
    x, y, width, height = cv2.boundingRect((scores >= floor).astype(np.uint8))
    scale = np.divide((window.width, window.height), scores.shape[::-1])
    first = np.floor(np.array((x - 1, y - 1)) * scale).astype(int) + window[:2]
    last = np.ceil(np.array((x + width + 1, y + height + 1)) * scale).astype(int) + window[:2]
    return _common(window, Patch(*first, *last))


def _overlap(boxes: Array, patch: Patch) -> Array:
    return np.asarray(((boxes[:, :2] < patch[2:]) & (boxes[:, 2:] > patch[:2])).all(axis=1))


def _common(one: Patch, other: Patch) -> Patch:
    return Patch(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
