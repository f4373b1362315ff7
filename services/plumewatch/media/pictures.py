"""Decodes what a `Frame` carries: a still as it came, or a `Clip` of video packets."""

from collections.abc import Callable, Iterator

import av
import cv2
import numpy as np
from google.protobuf.message import DecodeError
from PIL.ImageFile import ImageFile

from plumewatch.errors import InputError
from plumewatch.media.decoder import (
    PLANAR_FORMATS,
    Decoder,
    decode_alone,
    plane_pixels,
    shrunk,
    upright_rgb,
)
from plumewatch.media.stills import decode_still, open_still, pending_orientation, turn_upright
from plumewatch.v1.media_pb2 import Clip, Codec
from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.resizing import size_of

Size = tuple[int, int]
Wanted = Callable[[Size], Size]
"""Given a picture's upright width and height, the least that the caller needs."""

PREVIEW_WIDTH = 320
_CLIP_MAGIC = b"PWCLIP1\n"
_JPEG_FORMATS = ("JPEG", "MPO")
_FULL_RANGE = 2
_LIMITED_TO_FULL = np.clip((np.arange(256) - 16) * 255 / 219, 0, 255).round().astype(np.uint8)


def pack_clip(clip: Clip) -> bytes:
    return _CLIP_MAGIC + clip.SerializeToString()


def decode_picture(data: bytes) -> Image:
    """The upright RGB picture of any `Frame.picture`."""
    if not data.startswith(_CLIP_MAGIC):
        return decode_still(data)
    clip = _unpack_clip(data)
    return upright_rgb(_intra_frame(clip, rough=False), clip.codec)


def decode_reduced(data: bytes, wanted: Wanted) -> tuple[Image, Size]:
    """As `decode_picture`, but smaller where that is cheaper; and the full upright size.

    The picture is never below the wanted size unless the full one is. It may be read-only.
    """
    if data.startswith(_CLIP_MAGIC):
        clip = _unpack_clip(data)
        return _reduced_frame(_intra_frame(clip, rough=False), clip.codec, wanted)
    with open_still(data) as still:
        if still.format in _JPEG_FORMATS:
            orientation = pending_orientation(still)
            size_wh = _turned(still.size, orientation)
            pixels = _draft(still, "RGB", _turned(wanted(size_wh), orientation))
            return (
                turn_upright(pixels.copy(), orientation) if orientation > 1 else pixels
            ), size_wh
    image = decode_still(data)
    return image, size_of(image)


def decode_preview(data: bytes) -> tuple[Array, Size]:
    """A grey upright thumbnail `PREVIEW_WIDTH` wide, and the picture's upright width and height."""
    if data.startswith(_CLIP_MAGIC):
        return _video_preview(_unpack_clip(data))
    with open_still(data) as still:
        if still.format in _JPEG_FORMATS:
            size_wh, orientation = still.size, pending_orientation(still)
            grey = _draft(still, "L", _thumbnail_size(size_wh, orientation))
            return _thumbnail(grey, size_wh, orientation)
    grey = cv2.cvtColor(decode_still(data), cv2.COLOR_RGB2GRAY)
    return _thumbnail(grey, size_of(grey), 1)


def decode_lead_in(data: bytes, wanted: Wanted = lambda size_wh: size_wh) -> Iterator[Image]:
    """The upright frames of a `Frame.lead_in`, oldest first, reduced as by `decode_reduced`.

    Damaged frames are left out, and so are those from before a change of size.
    """
    clip = _unpack_clip(data)
    shown = set(clip.shown)
    intra = [packet for packet in clip.packets if packet.intra and packet.serial <= clip.shown[-1]]
    latest = decode_alone(clip.codec, intra[-1], rough=True) if len(intra) > 1 else None
    for frame in Decoder(clip.codec).run(clip.packets):
        resized = latest and (frame.width, frame.height) != (latest.width, latest.height)
        if frame.pts in shown and not resized:
            yield _reduced_frame(frame, clip.codec, wanted)[0]


def _reduced_frame(frame: av.VideoFrame, codec: Codec, wanted: Wanted) -> tuple[Image, Size]:
    size_wh = _turned((frame.width, frame.height), codec.orientation)
    return upright_rgb(shrunk(frame, _turned(wanted(size_wh), codec.orientation)), codec), size_wh


def _draft(jpeg: ImageFile, mode: str, least_wh: Size) -> Array:
    """Decodes at a half, a quarter or an eighth of the size, if that leaves `least_wh`."""
    drafted = jpeg.draft(mode, least_wh)
    # A reduced decode rounds its size up; the last part-filled pixel is not picture.
    width, height = map(round, drafted[1][2:]) if drafted else jpeg.size
    pixels = np.asarray(jpeg if jpeg.mode == mode else jpeg.convert(mode))
    return pixels[: max(height, 1), : max(width, 1)]


def _unpack_clip(data: bytes) -> Clip:
    try:
        clip = Clip.FromString(data.removeprefix(_CLIP_MAGIC))
    except DecodeError:
        clip = Clip()
    if not (clip.packets and clip.shown and clip.codec.name in av.codecs_available):
        raise InputError("the stored video packets are damaged")
    return clip


def _intra_frame(clip: Clip, rough: bool) -> av.VideoFrame:
    frame = decode_alone(clip.codec, clip.packets[0], rough)
    if frame is None:
        raise InputError("the video frame is damaged")
    return frame


def _video_preview(clip: Clip) -> tuple[Array, Size]:
    frame = _intra_frame(clip, rough=True)
    size_wh = frame.width, frame.height
    if frame.format.name not in PLANAR_FORMATS:
        grey = cv2.cvtColor(frame.to_ndarray(format="rgb24", threads=1), cv2.COLOR_RGB2GRAY)
        return _thumbnail(grey, size_wh, clip.codec.orientation)
    thumbnail, size_wh = _thumbnail(plane_pixels(frame.planes[0]), size_wh, clip.codec.orientation)
    if frame.color_range != _FULL_RANGE:
        thumbnail = cv2.LUT(thumbnail, _LIMITED_TO_FULL)
    return thumbnail, size_wh


def _thumbnail(grey: Array, stored_wh: Size, orientation: int) -> tuple[Array, Size]:
    small = cv2.resize(grey, _thumbnail_size(stored_wh, orientation), interpolation=cv2.INTER_AREA)
    return turn_upright(small, orientation), _turned(stored_wh, orientation)


def _thumbnail_size(stored_wh: Size, orientation: int) -> Size:
    """Before turning, so that the thumbnail is `PREVIEW_WIDTH` wide after."""
    width, height = _turned(stored_wh, orientation)
    # The cap keeps a sliver one pixel wide from being enlarged without bound.
    rows = min(max(round(height * PREVIEW_WIDTH / width), 1), 16 * PREVIEW_WIDTH)
    return _turned((PREVIEW_WIDTH, rows), orientation)


def _turned(size_wh: Size, orientation: int) -> Size:
    return (size_wh[1], size_wh[0]) if orientation >= 5 else size_wh
