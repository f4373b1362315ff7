"""From bearings to a place on the map."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plumewatch.runtime.site_map import WGS84
from plumewatch.v1.alarms_pb2 import POSITION_SOURCE_TOWERS, Bearing, Point, Position
from plumewatch.vision.arrays import Array

_LEAST_CROSSING_DEG = 15
_COMPASS = np.array([[math.sin(a), math.cos(a)] for a in np.linspace(0, math.pi, 36)])


class _Cone(NamedTuple):
    start: Array
    way: Array
    half_angle: float
    range_m: float


class _Crossing(NamedTuple):
    miss: float
    """How far out the worst bearing is: 1 at the edge of its cone."""
    place: Array
    error_m: float
    """The furthest that the place moves with every bearing at the edge of its cone."""


def heading(start: Point | Position, end: Point | Position) -> tuple[float, float]:
    """The bearing in degrees, and the distance in metres."""
    bearing, _, distance = WGS84.inv(start.longitude, start.latitude, end.longitude, end.latitude)
    return bearing, distance


def along(bearing: Bearing, distance_m: float, off_deg: float = 0) -> Point:
    longitude, latitude, _ = WGS84.fwd(
        bearing.origin.longitude, bearing.origin.latitude, bearing.azimuth_deg + off_deg, distance_m
    )
    return Point(latitude=latitude, longitude=longitude)


def east_north(centre: Point, point: Point) -> Array:
    """Metres, on a flat map around `centre`."""
    bearing_deg, distance_m = heading(centre, point)
    angle = math.radians(bearing_deg)
    return np.array([distance_m * math.sin(angle), distance_m * math.cos(angle)])


def ray(centre: Point, bearing: Bearing) -> tuple[Array, Array]:
    """Its start and unit direction on that map, whose north is true only at the centre."""
    start = east_north(centre, bearing.origin)
    step = east_north(centre, along(bearing, 10_000)) - start
    return start, step / np.linalg.norm(step)


def locate(bearings: Sequence[Bearing]) -> Position | None:
    """Where the most bearings agree. Give one for each tower.

    None for fewer than two, for bearings near parallel, or for a crossing out of range.
    """
    placed = [bearing for bearing in bearings if bearing.HasField("origin")]
    if len(placed) < 2:
        return None
    centre = placed[0].origin
    cones = [
        _Cone(*ray(centre, each), math.radians(each.error_deg), each.range_m) for each in placed
    ]
    best = _intersect(cones)
    while best.miss > 1:
        if len(cones) == 2:
            return None
        # The earlier towers are believed where leaving out any one would do.
        fewer = [cones[:n] + cones[n + 1 :] for n in reversed(range(len(cones)))]
        fits = [(_intersect(each), each) for each in fewer]
        best, cones = min(fits, key=lambda fit: round(fit[0].miss, 2))
    direction = Bearing(origin=centre, azimuth_deg=math.degrees(math.atan2(*best.place)))
    point = along(direction, math.hypot(*best.place))
    return Position(
        latitude=round(point.latitude, 6),
        longitude=round(point.longitude, 6),
        error_m=round(best.error_m),
        source=POSITION_SOURCE_TOWERS,
        towers=len(cones),
    )


def _intersect(cones: list[_Cone]) -> _Crossing:
    """Least squares, in which a narrow cone from a near tower counts for the most."""
    starts, ways, half_angles, ranges_m = map(np.array, zip(*cones, strict=True))
    sides = ways @ np.array([[0, -1], [1, 0]])
    if np.abs(ways @ sides.T).max() < math.sin(math.radians(_LEAST_CROSSING_DEG)):
        return _Crossing(math.inf, starts[0], math.inf)
    widths_m = half_angles
    for _ in range(3):
        scaled = sides / widths_m[:, None]
        gains = np.linalg.solve(scaled.T @ scaled, scaled.T)
        place = gains @ (scaled * starts).sum(axis=1)
        offsets = place - starts
        distances_m = np.linalg.norm(offsets, axis=1)
        widths_m = np.tan(half_angles) * np.maximum(distances_m, 100)
    off = np.arctan2((offsets * sides).sum(axis=1), (offsets * ways).sum(axis=1))
    miss = math.inf if any(distances_m > ranges_m) else max(np.abs(off) / half_angles)
    return _Crossing(miss, place, np.abs(_COMPASS @ gains).sum(axis=1).max())
