import math
from contextlib import ExitStack
from urllib.request import urlopen

import pytest

from plumewatch.cli.simulated_site import simulated_site
from plumewatch.runtime.site_map import WGS84
from plumewatch.simulator.towers import FIRE_LATITUDE, FIRE_LONGITUDE, cameras_facing_fire


def test_each_plume_stands_on_the_bearing_of_the_one_fire():
    for camera in cameras_facing_fire((320, 180), ignition_s=0):
        entry = camera.site_entry
        across = 2 * camera.scene.origin_xy[0] / 320 - 1
        off_axis = math.atan(across * math.tan(math.radians(entry["fov_deg"] / 2)))
        azimuth = entry["azimuth_deg"] + math.degrees(off_axis)
        longitude, latitude, _ = WGS84.fwd(entry["longitude"], entry["latitude"], azimuth, 10_000)
        assert (latitude, longitude) == pytest.approx((FIRE_LATITUDE, FIRE_LONGITUDE), abs=1e-4)


def test_the_simulated_site_serves_five_cameras_on_three_towers():
    with ExitStack() as servers:
        cameras = simulated_site(servers).cameras
        pictures = {urlopen(camera.url).read()[:2] for camera in cameras}
    assert pictures == {b"\xff\xd8"}
    assert (len(cameras), len({camera.tower for camera in cameras})) == (5, 3)
