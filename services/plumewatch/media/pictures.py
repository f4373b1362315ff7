"""Decodes what a `Frame` carries: a still as it came, or a `Clip` of video packets."""

from collections.abc import Iterator

import av
import cv2
import numpy as np
from google.protobuf.message import DecodeError

from plumewatch.errors import InputError
from plumewatch.media.decoder import Decoder, decode_alone, upright_rgb
from plumewatch.media.stills import decode_still, open_still, pending_orientation, turn_upright
from plumewatch.v1.media_pb2 import Clip
from plumewatch.vision.arrays import Array, Image

PREVIEW_WIDTH = 320
_CLIP_MAGIC = b"PWCLIP1\n"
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


def decode_preview(data: bytes) -> tuple[Array, tuple[int, int]]:
    """A grey upright thumbnail `PREVIEW_WIDTH` wide, and the picture's upright width and height."""
    if data.startswith(_CLIP_MAGIC):
        return _video_preview(_unpack_clip(data))
    with open_still(data) as still:
        if still.format in ("JPEG", "MPO"):
            size_wh, orientation = still.size, pending_orientation(still)
            drafted = still.draft("L", _thumbnail_size(size_wh, orientation))
            # A reduced decode rounds its size up; the last part-filled pixel is not picture.
            width, height = map(round, drafted[1][2:]) if drafted else still.size
            grey = np.asarray(still.convert("L"))[: max(height, 1), : max(width, 1)]
            return _thumbnail(grey, size_wh, orientation)
    grey = cv2.cvtColor(decode_still(data), cv2.COLOR_RGB2GRAY)
    return _thumbnail(grey, (grey.shape[1], grey.shape[0]), 1)


def decode_lead_in(data: bytes) -> Iterator[Image]:
    """The upright frames of a `Frame.lead_in`, oldest first.

    Damaged frames are left out, and so are those from before a change of size.
    """
    clip = _unpack_clip(data)
    shown = set(clip.shown)
    intra = [packet for packet in clip.packets if packet.intra and packet.serial <= clip.shown[-1]]
    latest = decode_alone(clip.codec, intra[-1], rough=True) if len(intra) > 1 else None
    for frame in Decoder(clip.codec).run(clip.packets):
        resized = latest and (frame.width, frame.height) != (latest.width, latest.height)
        if frame.pts in shown and not resized:
            yield upright_rgb(frame, clip.codec)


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


def _video_preview(clip: Clip) -> tuple[Array, tuple[int, int]]:
    frame = _intra_frame(clip, rough=True)
    size_wh = frame.width, frame.height
    if frame.format.name not in ("yuv420p", "yuvj420p", "yuvj422p"):
        grey = cv2.cvtColor(frame.to_ndarray(format="rgb24", threads=1), cv2.COLOR_RGB2GRAY)
        return _thumbnail(grey, size_wh, clip.codec.orientation)
    plane = frame.planes[0]
    luma = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    thumbnail, size_wh = _thumbnail(luma[:, : frame.width], size_wh, clip.codec.orientation)
    if frame.color_range != _FULL_RANGE:
        thumbnail = cv2.LUT(thumbnail, _LIMITED_TO_FULL)
    return thumbnail, size_wh


def _thumbnail(
    grey: Array, stored_wh: tuple[int, int], orientation: int
) -> tuple[Array, tuple[int, int]]:
    small = cv2.resize(grey, _thumbnail_size(stored_wh, orientation), interpolation=cv2.INTER_AREA)
    return turn_upright(small, orientation), _turned(stored_wh, orientation)


def _thumbnail_size(stored_wh: tuple[int, int], orientation: int) -> tuple[int, int]:
    """Before turning, so that the thumbnail is `PREVIEW_WIDTH` wide after."""
    width, height = _turned(stored_wh, orientation)
    # The cap keeps a sliver one pixel wide from being enlarged without bound.
    rows = min(max(round(height * PREVIEW_WIDTH / width), 1), 16 * PREVIEW_WIDTH)
    return _turned((PREVIEW_WIDTH, rows), orientation)


def _turned(size_wh: tuple[int, int], orientation: int) -> tuple[int, int]:
    return (size_wh[1], size_wh[0]) if orientation >= 5 else size_wh
