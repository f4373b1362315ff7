"""The two networks, as the search calls them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from plumewatch.inference.contract import Inference
from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.pyramid import Pyramid
from plumewatch.vision.quadtree import CONTEXT, Patch, window_of

KINDS = ("fire", "smoke")
"""In the order of the networks' output channels."""
WINDOW_PX = 192
"""Both networks see a patch and its surroundings at this size."""
CELL_PX = 16
"""The classifier gives one score for each square of this size."""
CLASSIFIER = "patch_classifier"
SEGMENTER = "patch_segmenter"

_PATCH_CELLS = round(WINDOW_PX / (1 + 2 * CONTEXT) / CELL_PX)
# Patches along a block's side. A larger block outgrows the CPU's cache, and is no quicker.
_BLOCK = 4
_WINDOWS_IN_MEMORY = 64
_NOTHING = np.zeros((1, 1), np.uint8)
_NEGLIGIBLE = 8


class PatchNetworks:
    """For one image. Each network sees a patch once, and answers for both kinds."""

    def __init__(self, inference: Inference, image: Image) -> None:
        self.size_wh = image.shape[1], image.shape[0]
        self._inference = inference
        self._pyramid = Pyramid(image)
        self._classified: dict[Patch, Array] = {}
        self._segmented: dict[Patch, list[Array]] = {}

    def classify(self, kind: str, patches: Sequence[Patch]) -> list[float]:
        """Neighbours go in as one picture: their own windows would overlap by more than half."""
        blocks = defaultdict(list)
        width, height = np.max([(patch.width, patch.height) for patch in patches], axis=0) * _BLOCK
        for patch in patches:
            if patch not in self._classified:
                x1, y1, x2, y2 = patch
                blocks[(x1 + x2) // 2 // width, (y1 + y2) // 2 // height].append(patch)
        for block in blocks.values():
            self._classify_together(block)
        return [self._classified[patch][KINDS.index(kind)] for patch in patches]

    def segment(self, kind: str, patches: Sequence[Patch]) -> list[Array]:
        new = [patch for patch in patches if patch not in self._segmented]
        for start in range(0, len(new), _WINDOWS_IN_MEMORY):
            batch = new[start : start + _WINDOWS_IN_MEMORY]
            windows = [self._pyramid.crop(window_of(p, self.size_wh), WINDOW_PX) for p in batch]
            outputs = self._inference.run(SEGMENTER, windows=np.stack(windows))
            for patch, planes in zip(batch, outputs, strict=True):
                self._segmented[patch] = [_compact(plane) for plane in planes]
        return [self._segmented[patch][KINDS.index(kind)] for patch in patches]

    def _classify_together(self, patches: list[Patch]) -> None:
        """The surroundings inform the classifier, but only a patch's own cells count for it."""
        starts, ends = np.hsplit(np.array(patches), 2)
        patch_wh = (ends - starts).max(axis=0)
        first = np.maximum(starts.min(axis=0) - CONTEXT * patch_wh, 0)
        last = np.minimum(ends.max(axis=0) + CONTEXT * patch_wh, self.size_wh)
        columns, rows = ((last - first) / patch_wh * _PATCH_CELLS).round().astype(int).tolist()
        picture = self._pyramid.resized((*first, *last), (columns * CELL_PX, rows * CELL_PX))
        cells = self._inference.run(CLASSIFIER, windows=picture[None])[0]
        scale = cells.shape[:0:-1] / (last - first)
        places = (np.stack([starts, ends], axis=1) - first) * scale
        for patch, place in zip(patches, places.round().astype(int), strict=True):
            (left, top), (right, bottom) = place
            self._classified[patch] = cells[:, top:bottom, left:right].max(axis=(1, 2))


def _compact(probabilities: Array) -> Array:
    """A large image has thousands of windows, and most hold nothing."""
    scores = (probabilities * 255).round().astype(np.uint8)
    return scores if scores.max() >= _NEGLIGIBLE else _NOTHING
