"""From tags to a pose, and from pixels to the ground."""

import json
import math
from dataclasses import astuple, replace

import numpy as np
import pytest
from PIL.ExifTags import GPS, Base
from pyproj import Geod
from shapely.geometry import shape

from plumewatch.quadtree.drone_tags import NoPose, read_pose
from plumewatch.quadtree.geojson import to_geojson
from plumewatch.quadtree.segmenter import Segmentation
from plumewatch.vision.ground import CameraPose, on_ground
from plumewatch.vision.regions import keep_regions
from tests.segmentation.pictures import drone_file, scrub

SIZE = 400, 300
# Straight down, a pixel is half a metre.
ABOVE = CameraPose(-33.5, -70.25, 100, 0, -90, 0, horizontal_fov_deg=90)


def features(pose, *places):
    mask = np.zeros(SIZE[::-1], np.uint8)
    for place in places:
        mask[place] = 255
    found = Segmentation(SIZE, {"fire": mask}, keep_regions(mask, "fire", 0.5), {})
    collection = json.loads(json.dumps(to_geojson(found, pose), allow_nan=False))
    assert "flat ground" in collection["assumption"]
    return collection["features"]


@pytest.mark.parametrize(
    ("turn", "pixel", "east_north"),
    [
        ({}, (200, 150), (0, 0)),
        ({}, (400, 0), (100, 75)),
        ({"yaw_deg": 90}, (200, 0), (75, 0)),
        ({"yaw_deg": -90}, (400, 150), (0, 100)),
        ({"pitch_deg": -45}, (200, 150), (0, 100)),
        ({"pitch_deg": -30, "yaw_deg": 180}, (200, 150), (0, -100 * math.sqrt(3))),
        ({"pitch_deg": 0}, (200, 250), (0, 200)),
        # Rolled clockwise, the image's right side points at the ground.
        ({"pitch_deg": 0, "roll_deg": 90}, (400, 150), (0, 100)),
        # As some gimbals report straight down: the same pose as no turn at all.
        ({"yaw_deg": 180, "roll_deg": 180}, (400, 0), (100, 75)),
    ],
)
def test_where_a_pixel_falls(turn, pixel, east_north):
    fallen = on_ground(np.array([pixel], float), replace(ABOVE, **turn), SIZE)
    assert fallen[0] == pytest.approx(east_north, abs=1e-6)


@pytest.mark.parametrize("longitude", [-70.25, 179.9995])
def test_area_and_place_agree_with_the_ellipsoid(longitude):
    (feature,) = features(replace(ABOVE, longitude=longitude), np.s_[130:170, 250:350])
    outline, earth = shape(feature["geometry"]), Geod(ellps="WGS84")
    assert feature["properties"]["area_m2"] == pytest.approx(1000, rel=0.01)
    # Positive only if the ring runs anticlockwise, as GeoJSON asks.
    assert earth.geometry_area_perimeter(outline)[0] == pytest.approx(1000, rel=0.01)
    bearing, _, metres = earth.inv(longitude, -33.5, *outline.centroid.coords[0])
    assert (bearing, metres) == pytest.approx((90, 50), abs=0.5)


def test_the_sky_gets_no_position_and_the_horizon_cuts():
    level = replace(ABOVE, pitch_deg=0)
    across, sky, near = features(
        level, np.s_[100:200, 0:50], np.s_[0:40, 100:140], np.s_[280:290, 200:210]
    )
    assert sky["geometry"] is None and sky["properties"]["area_m2"] is None
    assert across["properties"]["cut_at_horizon"] and not near["properties"]["cut_at_horizon"]
    farthest = shape(across["geometry"]).bounds[3]
    assert (farthest + 33.5) * 110_900 == pytest.approx(2000, rel=0.01)
    assert features(replace(ABOVE, pitch_deg=80), np.s_[:])[0]["geometry"] is None


@pytest.mark.parametrize("file_format", ["JPEG", "WEBP", "TIFF"])
def test_tags_give_the_pose(file_format):
    pose = read_pose(drone_file(scrub(*SIZE), file_format), SIZE)
    # Makers give a 24 mm lens as 84 degrees along the diagonal, which is 71.6 across at 4:3.
    assert astuple(pose) == pytest.approx((-33.5, -70.25, 100, 0, -90, 0, 71.6), abs=0.05)


def test_a_wide_photo_and_a_resized_one_keep_the_field_of_view():
    lens = {Base.ExifImageWidth: 4000, Base.ExifImageHeight: 2250}
    pose = read_pose(drone_file(scrub(320, 180), lens=lens), (320, 180))
    assert pose.horizontal_fov_deg == pytest.approx(71.6, abs=0.05)


def test_tags_that_an_editor_rewrote_as_elements():
    data = drone_file(scrub(*SIZE), xmp={"RelativeAltitude": "000000000"})
    data = data.replace(b'RelativeAltitude="000000000"', b"RelativeAltitude>+61.5000</>")
    assert read_pose(data, SIZE).height_m == 61.5


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"gps": {GPS.GPSLongitudeRef: None}}, "no GPS position"),
        ({"gps": {GPS.GPSStatus: "V"}}, "no fix"),
        ({"gps": dict.fromkeys([GPS.GPSLatitude, GPS.GPSLongitude], (0.0, 0.0, 0.0))}, "no fix"),
        ({"gps": {GPS.GPSLatitude: (95.0, 0.0, 0.0)}}, "out of range"),
        ({"xmp": {"GimbalYawDegree": None}}, "no GimbalYawDegree"),
        ({"xmp": {"RelativeAltitude": "-4.0"}}, "not above the ground"),
        ({"xmp": {"GimbalPitchDegree": "nan"}}, "not a number"),
        ({"xmp": {"GimbalPitchDegree": "down"}}, "cannot be used"),
        ({"lens": {Base.FocalLengthIn35mmFilm: 0}}, "no FocalLength"),
        ({"lens": {Base.DigitalZoomRatio: 2.0}}, "zoomed"),
        ({"lens": {Base.ExifImageWidth: 4000, Base.ExifImageHeight: 2250}}, "cropped"),
    ],
)
def test_no_position_is_made_up(changes, cause):
    with pytest.raises(NoPose, match=cause):
        read_pose(drone_file(scrub(*SIZE), **changes), SIZE)
