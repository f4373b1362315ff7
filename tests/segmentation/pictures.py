"""Drawn pictures and drone files. They test the plumbing, and say nothing about accuracy."""

import io

import cv2
import numpy as np
import PIL.Image
from PIL.ExifTags import GPS, IFD, Base

XMP = {
    "RelativeAltitude": "+100.00",
    "GimbalYawDegree": "+0.00",
    "GimbalPitchDegree": "-90.00",
    "GimbalRollDegree": "+0.00",
}


def scrub(width, height, seed=0):
    noise = np.random.default_rng(seed).normal(0, 12, (height // 4 + 1, width // 4 + 1, 1))
    return cv2.resize(
        (noise + np.array((62, 78, 48))).clip(0, 255).astype(np.uint8), (width, height)
    )


def burning(width=400, height=300, centre=(300, 80), radius=30):
    """Scrub with one ragged flame, and its mask."""
    image = scrub(width, height)
    side = 4 * radius
    flicker = cv2.resize(np.random.default_rng(1).normal(0, 0.17, (20, 28)), (side, side))
    heat = 1 - np.hypot(*(np.indices((side, side)) - side / 2)) / radius + flicker
    ramp = [(215, 250, 255, 255), (60, 130, 200, 250), (15, 25, 60, 190)]
    flame = np.dstack([np.interp(heat, (0, 0.2, 0.55, 1), channel) for channel in ramp])
    x, y = np.subtract(centre, side // 2)
    mask = np.zeros((height, width), bool)
    mask[y : y + side, x : x + side] = heat > 0
    image[mask] = flame[heat > 0]
    return image, mask


def drone_file(image, file_format="JPEG", gps=None, lens=None, xmp=None):
    """From 100 m straight above 33.5 S, 70.25 W. A tag that is set to None is left out."""
    exif = PIL.Image.Exif()
    position = {
        GPS.GPSLatitudeRef: "S",
        GPS.GPSLatitude: (33.0, 30.0, 0.0),
        GPS.GPSLongitudeRef: "W",
        GPS.GPSLongitude: (70.0, 15.0, 0.0),
    }
    exif[IFD.GPSInfo] = _present(position, gps)
    exif[IFD.Exif] = _present({Base.FocalLengthIn35mmFilm: 24}, lens)
    tags = " ".join(f'drone-dji:{name}="{value}"' for name, value in _present(XMP, xmp).items())
    packet = f"<x:xmpmeta><rdf:Description {tags}/></x:xmpmeta>".encode()
    if file_format == "TIFF":
        exif[Base.XMLPacket] = packet
    file = io.BytesIO()
    PIL.Image.fromarray(image).save(file, file_format, exif=exif.tobytes(), xmp=packet)
    return file.getvalue()


def _present(tags, changes):
    return {tag: value for tag, value in (tags | (changes or {})).items() if value is not None}
