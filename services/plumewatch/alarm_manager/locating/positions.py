"""From bearings to a place on the map."""

import math
from collections.abc import Sequence

import numpy as np

from plumewatch.runtime.site_map import WGS84
from plumewatch.v1.alarms_pb2 import POSITION_SOURCE_TOWERS, Bearing, Point, Position
from plumewatch.vision.arrays import Array

_LEAST_CROSSING_DEG = 15
_COMPASS = np.array([[math.sin(a), math.cos(a)] for a in np.linspace(0, math.pi, 36)])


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
    return distance_m * np.array([math.sin(angle), math.cos(angle)])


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
    starts, ways = map(np.array, zip(*(ray(centre, each) for each in placed), strict=True))
    sides = ways @ np.array([[0, -1], [1, 0]])
    if np.abs(ways @ sides.T).max() < math.sin(math.radians(_LEAST_CROSSING_DEG)):
        return None

    # Least squares, in which a narrow cone from a near tower counts for the most.
    cones = np.radians([bearing.error_deg for bearing in placed])
    widths_m = cones
    for _ in range(3):
        gains = np.linalg.pinv(sides / widths_m[:, None])
        place = gains @ ((sides * starts).sum(axis=1) / widths_m)
        distances_m = np.linalg.norm(place - starts, axis=1)
        widths_m = np.tan(cones) * np.maximum(distances_m, 100)

    offsets = place - starts
    misses = np.abs(np.arctan2((offsets * sides).sum(axis=1), (offsets * ways).sum(axis=1))) / cones
    misses[distances_m > [bearing.range_m for bearing in placed]] = math.inf
    if misses.max() > 1:
        return locate([each for n, each in enumerate(placed) if n != misses.argmax()])
    direction = Bearing(origin=centre, azimuth_deg=math.degrees(math.atan2(*place)))
    point = along(direction, float(np.linalg.norm(place)))
    return Position(
        latitude=round(point.latitude, 6),
        longitude=round(point.longitude, 6),
        # The furthest that it moves if every bearing is at the edge of its cone.
        error_m=round(np.abs(_COMPASS @ gains).sum(axis=1).max()),
        source=POSITION_SOURCE_TOWERS,
        towers=len(placed),
    )
