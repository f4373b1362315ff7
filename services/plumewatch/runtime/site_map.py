"""The site file's places on the map."""

import shapely
from pydantic import Field, field_validator
from pyproj import Geod

from plumewatch.runtime.site_fields import Name, Strict

WGS84 = Geod(ellps="WGS84")


class Corner(Strict):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


class District(Strict):
    name: Name
    area: list[Corner]

    def holds(self, latitude: float, longitude: float) -> bool:
        return _polygon(self.area).covers(shapely.Point(longitude, latitude))

    @field_validator("area")
    @classmethod
    def _is_a_polygon(cls, area: list[Corner]) -> list[Corner]:
        if len(area) < 3 or not _polygon(area).is_valid:
            raise ValueError("give three or more corners, in order around the edge")
        return area


def _polygon(area: list[Corner]) -> shapely.Polygon:
    return shapely.Polygon([(corner.longitude, corner.latitude) for corner in area])
