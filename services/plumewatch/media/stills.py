"""Still images, recognised by their content and turned upright."""

import io
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image
from PIL import ExifTags
from PIL.ImageFile import ImageFile

from plumewatch.errors import InputError
from plumewatch.vision.arrays import Array, Image

MAX_PIXELS = 210_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP")
JPEG_END = b"\xff\xd9"
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM....\0{4}", re.DOTALL
)
_STRIP_ROWS = 256
_HEIF_BRANDS = (b"heic", b"heix", b"mif1", b"avif")

# Pillow's own limit is lower, and only warns at first. `open_still` holds ours.
PIL.Image.MAX_IMAGE_PIXELS = None
# Many cameras write slightly broken EXIF, which is no concern of the user's.
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")


def decode_still(data: bytes) -> Image:
    """The upright RGB picture in a JPEG, PNG, WebP, TIFF or BMP file."""
    with open_still(data) as still:
        if still.format == "WEBP" or _has_16_bits(still, data):
            return _decode_with_opencv(still, data)
        if still.mode in ("I", "F"):
            raise InputError("32-bit images are not supported: save it with 8 or 16 bits")
        still.load()
        orientation = pending_orientation(still)
        width, height = still.size
        pixels = np.empty((height, width, 3), np.uint8)
        # In strips, because a whole-image conversion holds two more copies.
        for top in range(0, height, _STRIP_ROWS):
            strip = still.crop((0, top, width, min(top + _STRIP_ROWS, height)))
            pixels[top : top + _STRIP_ROWS] = _rgb(strip)
        still.close()
    return turn_upright(pixels, orientation)


@contextmanager
def open_still(data: bytes | BinaryIO) -> Iterator[ImageFile]:
    """Reads the header only. Damage that comes to light inside the block is an InputError."""
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    head = file.read(512)
    try:
        with PIL.Image.open(file, formats=FORMATS) as still:
            check_size(*still.size)
            # Pillow takes the zeros of a file that is not yet filled in for the rest of a picture.
            is_jpeg = still.format == "JPEG"
            if is_jpeg and isinstance(data, bytes) and data.find(JPEG_END, file.tell()) < 0:
                raise EOFError("it has no end marker")
            yield still
    except PIL.UnidentifiedImageError:
        cause = describe_unusable(head) or "not a JPEG, PNG, WebP, TIFF or BMP image, or cut short"
        raise InputError(cause) from None
    except (OSError, SyntaxError, ValueError, KeyError, EOFError, struct.error, cv2.error) as error:
        raise InputError(f"the image is damaged or cut short ({error})") from None


def looks_like_still(head: bytes) -> bool:
    return _SIGNATURE.match(head) is not None


def check_size(width: int, height: int, limit: int = MAX_PIXELS) -> None:
    if width * height > limit:
        raise InputError(f"{width}x{height} is over the limit of {limit // 10**6} megapixels")


def describe_unusable(head: bytes) -> str | None:
    """Names the things that commonly arrive in place of a picture."""
    if not head:
        return "it is empty"
    if any(tag in head[:512].lower() for tag in (b"<!doctype html", b"<html")):
        return "it is an HTML page, such as a login or error page, not a picture"
    if head[4:8] == b"ftyp" and head[8:12] in _HEIF_BRANDS:
        return "HEIC and AVIF images are not supported: export it as JPEG"
    return None


def pending_orientation(still: ImageFile) -> int:
    """The EXIF orientation that decoding leaves to us. Both TIFF decoders apply it themselves."""
    orientation = still.getexif().get(ExifTags.Base.Orientation, 1)
    return int(orientation) if still.format != "TIFF" and orientation in range(1, 9) else 1


def turn_upright(pixels: Array, orientation: int) -> Array:
    """Applies an EXIF orientation, 1 to 8."""
    if orientation >= 5:
        pixels = cv2.transpose(pixels)
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return pixels if flip is None else cv2.flip(pixels, flip, dst=pixels)


def _rgb(strip: PIL.Image.Image) -> Array:
    if not strip.has_transparency_data:
        return np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return _drop_alpha(np.asarray(strip.convert("RGBA")))


def _drop_alpha(rgba: Array) -> Array:
    # What lies under a wholly transparent pixel is not part of the picture.
    return np.where(rgba[..., 3:] == 0, 0, rgba[..., :3])


def _has_16_bits(still: ImageFile, data: bytes) -> bool:
    if still.format == "TIFF":
        return bool(np.max(still.getexif().get(ExifTags.Base.BitsPerSample, 8)) == 16)
    png_bit_depth_offset = 24
    return still.format == "PNG" and data[png_bit_depth_offset] == 16


def _decode_with_opencv(still: ImageFile, data: bytes) -> Image:
    """Pillow keeps only the top byte of deep colour, and four copies of a WebP."""
    orientation = pending_orientation(still)
    in_place = _uncompressed_bgr(still, data)
    still.close()
    stored = _imdecode(data) if in_place is None else in_place
    peak = int((stored if stored.ndim == 2 else stored[..., :3]).max())
    bits = next(bits for bits in (8, 10, 12, 14, 16) if peak < 2**bits)
    # Deep colour is narrowed where it lies: each strip lands behind the rows still to be read.
    shape = (*stored.shape[:2], 3)
    is_deep_colour = stored.ndim == 3 and stored.itemsize == 2 and stored.flags.writeable
    pixels = np.ndarray(shape, np.uint8, buffer=stored if is_deep_colour else None)
    for top in range(0, len(stored), _STRIP_ROWS):
        strip = np.atleast_3d(stored[top : top + _STRIP_ROWS])
        colour = _drop_alpha(strip) if strip.shape[2] == 4 else strip
        pixels[top : top + _STRIP_ROWS] = colour[..., ::-1] >> (bits - 8)
    del stored, strip, colour
    return turn_upright(pixels, orientation)


def _imdecode(data: bytes) -> Array:
    stored: Array | None = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if stored is None:
        raise InputError("the image is damaged or cut short")
    return stored


def _uncompressed_bgr(still: ImageFile, data: bytes) -> Array | None:
    """A plain 16-bit TIFF's pixels, where they lie in `data`. OpenCV would make two copies."""
    if still.format != "TIFF" or still.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        return None
    (width, height), first = still.size, still.tile[0]
    dtype = {"RGB;16L": "<u2", "RGB;16B": ">u2"}.get(first.args[0]) if first.args else None
    in_order = all(
        name == "raw"
        and box
        and box[2] - box[0] == width
        and at - first.offset == 6 * width * box[1]
        for name, box, at, _ in still.tile
    )
    if not (dtype and in_order):
        return None
    rgb = np.frombuffer(data, dtype, 3 * width * height, first.offset)
    return rgb.reshape(height, width, 3)[..., ::-1]
