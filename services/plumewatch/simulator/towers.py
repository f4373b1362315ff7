"""Towers on the map around one fire, each aimed so that its plume stands on the true bearing."""

import math
from dataclasses import dataclass

from pyproj import Geod

from plumewatch.simulator.scene import Scene

FIRE_LATITUDE, FIRE_LONGITUDE = 38.62, -120.41
FIRE_DISTANCE_M = 10_000
# Each tower's direction as seen from the fire.
_TOWERS_DEG = {"sim-ridge": 205, "sim-butte": 290, "sim-peak": 70}
_WGS84 = Geod(ellps="WGS84")


@dataclass(frozen=True)
class TowerCamera:
    name: str
    scene: Scene
    latitude: float
    longitude: float
    azimuth_deg: float

    @property
    def site_entry(self) -> dict[str, object]:
        """What a site file would say of it, less the source of its frames."""
        return {
            "name": self.name,
            "latitude": round(self.latitude, 6),
            "longitude": round(self.longitude, 6),
            "azimuth_deg": round(self.azimuth_deg, 2),
            "fov_deg": round(self.scene.fov_deg, 2),
        }


def cameras_facing_fire(size_wh: tuple[int, int], ignition_s: float) -> list[TowerCamera]:
    cameras = []
    for seed, (name, direction_deg) in enumerate(_TOWERS_DEG.items()):
        scene = Scene(seed, size_wh, ignition_s)
        longitude, latitude, bearing_deg = _WGS84.fwd(
            FIRE_LONGITUDE, FIRE_LATITUDE, direction_deg, FIRE_DISTANCE_M
        )
        off_axis = math.atan2(scene.origin_xy[0] - size_wh[0] / 2, scene.focal_px)
        azimuth_deg = (bearing_deg - math.degrees(off_axis)) % 360
        cameras.append(TowerCamera(name, scene, latitude, longitude, azimuth_deg))
    return cameras


def camera_facing_away(other: TowerCamera, seed: int) -> TowerCamera:
    """A second camera on the same mast. It sees no fire."""
    scene, azimuth_deg = Scene(seed, other.scene.size_wh), (other.azimuth_deg + 180) % 360
    return TowerCamera(f"{other.name}-rear", scene, other.latitude, other.longitude, azimuth_deg)
