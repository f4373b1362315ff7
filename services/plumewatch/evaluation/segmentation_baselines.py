"""The search, and the simpler ways to look that the paper compares it with."""

import math

from plumewatch.quadtree.segmenter import Strategy
from plumewatch.vision.quadtree import (
    Classify,
    Node,
    Patch,
    SearchSettings,
    Segment,
    grid,
    search,
)


def search_without_classifier(
    size_wh: tuple[int, int], _: Classify, segment: Segment, settings: SearchSettings
) -> list[Node]:
    return search(size_wh, lambda patches: [1.0] * len(patches), segment, settings)


def exhaustive_tiles(
    size_wh: tuple[int, int], classify: Classify, segment: Segment, settings: SearchSettings
) -> list[Node]:
    """As the paper has it: each tile is classified by itself, and segmented after a "yes"."""
    counts = (math.ceil(side / settings.min_seg_size) for side in size_wh)
    tiles = grid(Patch(0, 0, *size_wh), *counts)
    positives = [tile for tile in tiles if classify([tile])[0] >= settings.patch_score]
    seen = dict(zip(positives, segment(positives), strict=True))
    return [Node(tile, seen.get(tile), is_leaf=True) for tile in tiles]


def one_downsized_pass(
    size_wh: tuple[int, int], _: Classify, segment: Segment, __: SearchSettings
) -> list[Node]:
    whole = Patch(0, 0, *size_wh)
    return [Node(whole, segment([whole])[0], is_leaf=True)]


STRATEGIES: dict[str, Strategy] = {
    "search": search,
    "search, no classifier": search_without_classifier,
    "exhaustive tiles": exhaustive_tiles,
    "one downsized pass": one_downsized_pass,
}
