"""The two networks, as the search calls them."""

from collections.abc import Sequence

import numpy as np

from plumewatch.inference.contract import Inference
from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.pyramid import Pyramid
from plumewatch.vision.quadtree import Patch, under, window_of

KINDS = ("fire", "smoke")
"""In the order of the networks' output channels."""
WINDOW_PX = 192
"""Both networks see a patch and its surroundings at this size."""
CLASSIFIER = "patch_classifier"
SEGMENTER = "patch_segmenter"

_WINDOWS_IN_MEMORY = 64
_NOTHING = np.zeros((1, 1), np.uint8)
_NEGLIGIBLE = 8


class PatchNetworks:
    """For one image. Each network sees a window once, and answers for both kinds."""

    def __init__(self, inference: Inference, image: Image) -> None:
        self.size_wh = image.shape[1], image.shape[0]
        self._inference = inference
        self._pyramid = Pyramid(image)
        self._seen: dict[tuple[str, Patch], dict[str, Array]] = {}

    def classify(self, kind: str, threshold: float, patches: Sequence[Patch]) -> list[bool]:
        """The surroundings inform the classifier, but only the patch's own cells count."""
        return [
            under(cells, window_of(patch, self.size_wh), patch).max() >= 255 * threshold
            for patch, cells in zip(patches, self._scores(CLASSIFIER, kind, patches), strict=True)
        ]

    def segment(self, kind: str, patches: Sequence[Patch]) -> list[Array]:
        return self._scores(SEGMENTER, kind, patches)

    def _scores(self, model: str, kind: str, patches: Sequence[Patch]) -> list[Array]:
        new = [patch for patch in patches if (model, patch) not in self._seen]
        for start in range(0, len(new), _WINDOWS_IN_MEMORY):
            batch = new[start : start + _WINDOWS_IN_MEMORY]
            windows = [self._pyramid.crop(window_of(p, self.size_wh), WINDOW_PX) for p in batch]
            outputs = self._inference.run(model, windows=np.stack(windows))
            for patch, planes in zip(batch, outputs, strict=True):
                self._seen[model, patch] = dict(zip(KINDS, map(_compact, planes), strict=True))
        return [self._seen[model, patch][kind] for patch in patches]


def _compact(probabilities: Array) -> Array:
    """A large image has thousands of windows, and most hold nothing."""
    scores = (probabilities * 255).round().astype(np.uint8)
    return scores if scores.max() >= _NEGLIGIBLE else _NOTHING
