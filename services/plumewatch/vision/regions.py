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
        """Around its pixels, to within a pixel. Always valid, even for a single one."""
        # A contour may be a point or a line, or touch itself, until it is grown by half a pixel.
        outside, *holes = (np.pad(c[:, 0] + 0.5, ((0, 3), (0, 0)), "edge") for c in self.contours)
        centres = shapely.make_valid(shapely.Polygon(outside, holes))
        edges = [shapely.LineString([*ring, ring[0]]) for ring in (outside, *holes)]
        grown = shapely.buffer([centres, *edges], 0.5, cap_style="square", join_style="bevel")
        outline: shapely.Polygon = shapely.union_all(grown, grid_size=0.1).simplify(0.4)  # type: ignore[assignment]
        return outline


def keep_regions(scores: Array, kind: str, min_score: float) -> list[Region]:
    """The regions that reach `min_score`, largest first.

    `scores` (0 outside any region) becomes their mask, 0 or 255, in place: it may be huge.
    """
    contours, hierarchy = cv2.findContours(scores, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outlines = defaultdict(list)
    for index, contour in enumerate(contours):
        parent = hierarchy[0, index, 3]
        outlines[index if parent < 0 else parent].insert(0 if parent < 0 else 1, contour)
    regions = []
    for outline in outlines.values():
        x, y, width, height = cv2.boundingRect(outline[0])
        box = Patch(x, y, x + width, y + height)
        inside = np.zeros((height, width), np.uint8)
        cv2.drawContours(inside, outline, -1, 1, cv2.FILLED, offset=(-x, -y))
        score = cv2.minMaxLoc(scores[box.pixels], inside)[1] / 255
        np.copyto(scores[box.pixels], 255 if score >= min_score else 0, where=inside.view(bool))
        if score >= min_score:
            regions.append(Region(kind, box, cv2.countNonZero(inside), round(score, 3), outline))
    return sorted(regions, key=lambda region: -region.area_px)
