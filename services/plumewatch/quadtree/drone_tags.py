"""Reads a camera's pose from a drone photo's EXIF and XMP tags."""

import math
import re
from typing import Any

from PIL.ExifTags import GPS, IFD, Base

from plumewatch.errors import InputError
from plumewatch.media.stills import open_still
from plumewatch.vision.ground import CameraPose

_XMP_TAGS = ("RelativeAltitude", "GimbalYawDegree", "GimbalPitchDegree", "GimbalRollDegree")


class NoPose(Exception):
    """The tags do not say where the camera was and how it pointed. The message says why not."""


def read_pose(data: bytes, size_wh: tuple[int, int]) -> CameraPose:
    """From an image file and the size of its upright picture. Nothing missing is guessed."""
    try:
        with open_still(data) as still:
            exif = still.getexif()
            gps, lens = exif.get_ifd(IFD.GPSInfo), exif.get_ifd(IFD.Exif)
            xmp = still.info.get("xmp", b"")
    except InputError:
        raise NoPose("its tags are damaged") from None
    try:
        latitude, longitude = _position(gps)
        height_m, yaw, pitch, roll = (_xmp_number(xmp, name) for name in _XMP_TAGS)
        return CameraPose(latitude, longitude, height_m, yaw, pitch, roll, _fov(lens, size_wh))
    except (ValueError, TypeError) as error:
        raise NoPose(f"its tags cannot be used: {error}") from None


def _position(gps: dict[int, Any]) -> tuple[float, float]:
    position = []
    for tag, reference, signs in (
        (GPS.GPSLatitude, GPS.GPSLatitudeRef, {"N": 1, "S": -1}),
        (GPS.GPSLongitude, GPS.GPSLongitudeRef, {"E": 1, "W": -1}),
    ):
        if tag not in gps or gps.get(reference) not in signs:
            raise NoPose("it has no GPS position")
        degrees, minutes, seconds = map(float, gps[tag])
        position.append(signs[gps[reference]] * (degrees + minutes / 60 + seconds / 3600))
    if position == [0, 0] or gps.get(GPS.GPSStatus) == "V":
        raise NoPose("its GPS had no fix")
    return position[0], position[1]


def _xmp_number(xmp: bytes, name: str) -> float:
    # Drones write these as attributes, and photo editors rewrite them as elements.
    found = re.search(rf""":{name}\s*(?:=\s*["']|>)([^"'<]+)""".encode(), xmp)
    if not found:
        raise NoPose(f"it has no {name} tag")
    return float(found[1])


def _fov(lens: dict[int, Any], size_wh: tuple[int, int]) -> float:
    focal_mm = float(lens.get(Base.FocalLengthIn35mmFilm, 0))
    if not focal_mm > 0:
        raise NoPose("it has no FocalLengthIn35mmFilm tag")
    if float(lens.get(Base.DigitalZoomRatio, 1)) > 1.01:
        raise NoPose("it is digitally zoomed, which its focal length may or may not include")
    aspect = max(size_wh) / min(size_wh)
    shot = lens.get(Base.ExifImageWidth, 0), lens.get(Base.ExifImageHeight, 0)
    if min(shot) > 0 and not math.isclose(max(shot) / min(shot), aspect, rel_tol=0.01):
        raise NoPose("it was cropped after it was taken")
    # The equivalent focal length goes by the diagonal. A 16:9 photo is a 4:3 one, cut shorter.
    sensor_aspect = aspect if aspect < 1.55 else 4 / 3
    diagonal_px = max(size_wh) * math.hypot(1, 1 / sensor_aspect)
    focal_px = focal_mm / math.hypot(36, 24) * diagonal_px
    return math.degrees(2 * math.atan(size_wh[0] / 2 / focal_px))
