import cv2
import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from plumewatch.vision.regions import keep_regions


def test_an_empty_mask_has_no_regions():
    assert keep_regions(np.zeros((5, 5), np.uint8), "fire", 0.5) == []


def test_a_region_stays_or_goes_whole_by_its_surest_pixel():
    scores = np.zeros((40, 40), np.uint8)
    scores[0:20, 0:20] = 130
    scores[5:15, 5:15] = 0
    scores[0, 0] = 255
    scores[8:10, 8:10] = 200  # A doubtful island in the hole.
    scores[30, 39] = 230
    ring, speck = keep_regions(scores, "smoke", 0.9)
    assert (ring.box, ring.area_px, ring.score) == ((0, 0, 20, 20), 300, 1)
    assert len(ring.polygon.interiors) == 1
    assert speck.polygon.equals(shapely.box(39, 30, 40, 31))
    assert np.count_nonzero(scores) == np.count_nonzero(scores == 255) == 301


@given(st.integers(1, 24), st.floats(0.1, 0.9), st.integers(0, 10**6))
def test_any_mask_gives_valid_polygons_around_its_pixels(side, density, seed):
    mask = (np.random.default_rng(seed).random((side, side)) < density).astype(np.uint8) * 255
    scores = mask.copy()
    regions = keep_regions(scores, "fire", 0.5)
    assert np.array_equal(scores, mask)
    assert len(regions) == cv2.connectedComponents(mask)[0] - 1
    assert sum(region.area_px for region in regions) == np.count_nonzero(mask)
    assert all(r.polygon.is_valid and r.polygon.geom_type == "Polygon" for r in regions)
    rows, columns = np.indices(mask.shape) + 0.5
    outlines = shapely.union_all([region.polygon for region in regions])
    assert np.array_equal(shapely.contains_xy(outlines, columns, rows), mask > 0)
