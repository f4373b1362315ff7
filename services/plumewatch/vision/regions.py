"""The connected regions of a mask, each with its outline, area and score."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
import shapely

from plumewatch.vision.arrays import Array
from plumewatch.vision.quadtree import Patch


@dataclass(frozen=True)
class Region:
    kind: str
    box: Patch
    area_px: int
    score: float
    """That of its surest pixel, from 0 to 1."""
    contours: list[Array] = field(repr=False, compare=False)
    """Through the centres of its edge pixels: the outside first, then any holes."""

    @cached_property
    def polygon(self) -> shapely.Polygon:
        """Along the edges of its pixels. Always one valid polygon, even for a single pixel."""
        inside = _filled(self.contours, self.box)
        # Each run of pixels in a row is a rectangle.
        steps = [np.flatnonzero(np.diff(row, prepend=0, append=0)) for row in inside]
        tops = np.repeat(np.arange(self.box.y1, self.box.y2), [len(row) // 2 for row in steps])
        lefts, rights = (np.concatenate(steps) + self.box.x1).reshape(-1, 2).T
        outline = shapely.union_all(shapely.box(lefts, tops, rights, tops + 1)).simplify(0)
        if not isinstance(outline, shapely.Polygon):
            # Parts that meet only at a corner need a bridge.
            outline = outline.buffer(1 / 64, join_style="mitre")
        return outline


def keep_regions(scores: Array, kind: str, min_score: float) -> list[Region]:
    """The regions that reach `min_score`, largest first.

    `scores` (0 outside any region) becomes their mask, 0 or 255, in place: it may be huge.
    """
    contours, hierarchy = cv2.findContours(scores, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outlines: dict[int, list[Array]] = defaultdict(list)
    for index, contour in enumerate(contours):
        parent = hierarchy[0, index, 3]
        outlines[index if parent < 0 else parent].insert(0 if parent < 0 else 1, contour)
    regions = []
    for outline in outlines.values():
        x, y, width, height = cv2.boundingRect(outline[0])
        box = Patch(x, y, x + width, y + height)
        inside = _filled(outline, box)
        score = cv2.minMaxLoc(scores[box.pixels], inside)[1] / 255
        np.copyto(scores[box.pixels], 255 if score >= min_score else 0, where=inside.view(bool))
        if score >= min_score:
            regions.append(Region(kind, box, cv2.countNonZero(inside), round(score, 3), outline))
    return sorted(regions, key=lambda region: -region.area_px)


def _filled(contours: list[Array], box: Patch) -> Array:
    inside = np.zeros((box.height, box.width), np.uint8)
    return cv2.drawContours(inside, contours, -1, 1, cv2.FILLED, offset=(-box.x1, -box.y1))
