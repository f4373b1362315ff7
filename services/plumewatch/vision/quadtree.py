"""The quad-tree search: looks closely only where a classifier sees something."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from plumewatch.vision.arrays import Array


class Patch(NamedTuple):
    """Whole pixels; x2 and y2 lie just outside."""

    x1: int
    y1: int
    x2: int
    y2: int

    @property
    def width(self) -> int:
        return self.x2 - self.x1

    @property
    def height(self) -> int:
        return self.y2 - self.y1

    @property
    def size(self) -> int:
        return max(self.width, self.height)

    @property
    def pixels(self) -> tuple[slice, slice]:
        return np.s_[self.y1 : self.y2, self.x1 : self.x2]


class Node(NamedTuple):
    patch: Patch
    scores: Array | None
    """What the segmenter made of the patch's window, or None if it was not shown it."""
    is_leaf: bool


@dataclass(frozen=True)
class SearchSettings:
    seg_threshold: float = 0.3
    """A mask that covers this share of its patch is kept without a closer look."""
    max_neg_size: int = 512
    """In a larger patch, a "no" is not trusted: a small fire would not show."""
    min_seg_size: int = 128
    """A patch whose longer side is at most this is not split."""
    patch_score: float = 0.5
    """The classifier says yes from here. This and the next two are from 0 to 1."""
    faint_score: float = 0
    """If the segmenter's best score is under this, it overrules the classifier's "yes"."""
    follow_score: float = 0.5
    """The segmenter takes a closer look wherever its own score is over this."""


Classify = Callable[[Sequence[Patch]], Sequence[float]]
"""For each patch, a score from 0 to 1 that it holds any of the class."""
Segment = Callable[[Sequence[Patch]], Sequence[Array]]
"""For each patch, scores from 0 to 255 (`uint8`) over `window_of` it, at any resolution."""

CONTEXT = 0.25
"""A window reaches this share of its patch beyond each side."""
_HALF = 127


def search(
    size_wh: tuple[int, int], classify: Classify, segment: Segment, settings: SearchSettings
) -> list[Node]:
    """Every patch that was looked at, level by level. The leaves tile the image.

    The classifier is asked once about each part, at the first size where its "no" is trusted.
    Closer in, the segmenter has seen the parent, and is the better guide.
    """
    nodes: list[Node] = []
    level = [Patch(0, 0, *size_wh)]
    followed, asked = level, list[Patch]()
    # A patch too small to split is asked about, whatever `max_neg_size` is.
    trusted_size = max(settings.max_neg_size, settings.min_seg_size)
    while level:
        shown = sorted({*followed, *_suspects(asked, classify, settings.patch_score)})
        seen = dict(zip(shown, segment(shown), strict=True)) if shown else {}
        children, followed, asked = [], [], []
        for patch in level:
            scores = seen.get(patch)
            window = window_of(patch, size_wh)
            own = None if scores is None else under(scores, window, patch)
            is_leaf = _is_leaf(patch, own, settings)
            nodes.append(Node(patch, scores, is_leaf))
            for child in [] if is_leaf else split(patch):
                children.append(child)
                if child.size <= trusted_size < patch.size:
                    asked.append(child)
                # A large child is split whatever it holds, so a faint trace is not worth a look.
                least = 255 * settings.follow_score if child.size <= trusted_size else _HALF
                if scores is not None and under(scores, window, child).max() > least:
                    followed.append(child)
        level = children
    return nodes


def _suspects(patches: Sequence[Patch], classify: Classify, patch_score: float) -> list[Patch]:
    """Those that the classifier says yes to or, as it underrates thin smoke, its best guess."""
    if not patches:
        return []
    scores = np.asarray(classify(patches))
    return list(compress(patches, scores >= patch_score)) or [patches[int(scores.argmax())]]


def _is_leaf(patch: Patch, scores: Array | None, settings: SearchSettings) -> bool:
    if patch.size <= settings.min_seg_size:
        return True
    if scores is None or scores.max() < 255 * settings.faint_score:
        return patch.size <= settings.max_neg_size
    return bool((scores > _HALF).mean() >= settings.seg_threshold)


def split(patch: Patch) -> list[Patch]:
    """In four; but a strip in two, so that a panorama's patches come out nearly square."""
    columns = 2 if 2 * patch.width > patch.height else 1
    rows = 2 if 2 * patch.height > patch.width else 1
    return grid(patch, columns, rows)


def grid(patch: Patch, columns: int, rows: int) -> list[Patch]:
    xs = sorted({patch.x1 + patch.width * step // columns for step in range(columns + 1)})
    ys = sorted({patch.y1 + patch.height * step // rows for step in range(rows + 1)})
    return [Patch(x1, y1, x2, y2) for y1, y2 in pairwise(ys) for x1, x2 in pairwise(xs)]


def window_of(patch: Patch, size_wh: tuple[int, int]) -> Patch:
    """The patch with its surroundings, slid back inside the image where it would stick out."""
    x1, x2 = _widened(patch.x1, patch.x2, size_wh[0])
    y1, y2 = _widened(patch.y1, patch.y2, size_wh[1])
    return Patch(x1, y1, x2, y2)


def under(scores: Array, window: Patch, patch: Patch) -> Array:
    """Of `scores` over a window, those that touch a patch inside it."""
    rows, columns = scores.shape
    top = (patch.y1 - window.y1) * rows // window.height
    left = (patch.x1 - window.x1) * columns // window.width
    bottom = rows - (window.y2 - patch.y2) * rows // window.height
    right = columns - (window.x2 - patch.x2) * columns // window.width
    return scores[top:bottom, left:right]


def _widened(start: int, end: int, limit: int) -> tuple[int, int]:
    margin = int((end - start) * CONTEXT)
    length = min(end - start + 2 * margin, limit)
    start = min(max(start - margin, 0), limit - length)
    return start, start + length
