"""Regions as GeoJSON in WGS 84."""

from typing import Any

import numpy as np
import shapely
from pyproj import Geod
from shapely.geometry import mapping

from plumewatch.quadtree.segmenter import Segmentation
from plumewatch.vision.arrays import Array
from plumewatch.vision.ground import CameraPose, on_ground, within_range

ASSUMPTION = (
    "Positions and areas assume flat ground, {height_m:g} m below the camera. "
    "Smoke is drawn on the ground that it hides, which is farther away than the smoke."
)


def to_geojson(segmentation: Segmentation, pose: CameraPose) -> dict[str, Any]:
    """A feature for each region. One that is too near the horizon is cut, or has no geometry."""
    size_wh = segmentation.size_wh
    in_range = within_range(pose, size_wh)
    features = []
    for region in segmentation.regions:
        parts = shapely.get_parts(region.polygon.intersection(in_range))
        areas = [part for part in parts if part.area > 0]
        seen = areas[0] if len(areas) == 1 else shapely.MultiPolygon(areas)
        metres = shapely.transform(seen, lambda points: on_ground(points, pose, size_wh))
        degrees = shapely.transform(metres, lambda points: _degrees(points, pose))
        properties = {
            "kind": region.kind,
            "score": region.score,
            "area_m2": float(f"{metres.area:.4g}") if areas else None,
            "area_px": region.area_px,
            "cut_at_horizon": seen.area < 0.999 * region.polygon.area,
            "terrain": "flat",
        }
        geometry = mapping(shapely.orient_polygons(degrees)) if areas else None
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    assumption = ASSUMPTION.format(height_m=pose.height_m)
    return {"type": "FeatureCollection", "assumption": assumption, "features": features}


def _degrees(east_north: Array, pose: CameraPose) -> Array:
    east, north = east_north.T
    longitude, latitude, _ = Geod(ellps="WGS84").fwd(
        np.full_like(east, pose.longitude),
        np.full_like(east, pose.latitude),
        np.degrees(np.arctan2(east, north)),
        np.hypot(east, north),
    )
    # At the 180th meridian, an outline runs on past it instead of round the world.
    return np.column_stack([np.unwrap(longitude, period=360), latitude])
