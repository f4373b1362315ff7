import io
import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import pytest
from PIL import ImageOps

from plumewatch.errors import InputError
from plumewatch.media.pictures import decode_preview
from plumewatch.media.stills import decode_still

PICTURE = cv2.resize(
    np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8), (420, 300), None
)


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def distance(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).mean()


@pytest.mark.parametrize(
    ("format", "mode"),
    [
        ("JPEG", "RGB"),
        ("JPEG", "L"),
        ("JPEG", "CMYK"),
        ("PNG", "RGBA"),
        ("PNG", "LA"),
        ("PNG", "P"),
        ("WEBP", "RGB"),
        ("TIFF", "CMYK"),
        ("BMP", "RGB"),
    ],
)
def test_every_format_and_mode_gives_rgb(format, mode):
    image = PIL.Image.fromarray(PICTURE).convert(mode)
    assert distance(decode_still(saved(image, format)), np.asarray(image.convert("RGB"))) < 2


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("format", "deep"),
    [("JPEG", 0), ("PNG", 0), ("PNG", 1), ("WEBP", 0), ("TIFF", 0), ("TIFF", 1)],
)
def test_all_orientations_agree(format, deep, orientation):
    stored = PIL.Image.fromarray(PICTURE[..., 0])
    stored.getexif()[274] = orientation
    upright = np.asarray(ImageOps.exif_transpose(stored))
    image = PIL.Image.fromarray(PICTURE[..., 0].astype(np.uint16) * 257) if deep else stored
    data = saved(image, format, exif=stored.getexif())

    assert distance(decode_still(data)[..., 1], upright) < 2
    preview, size_wh = decode_preview(data)
    assert size_wh == upright.shape[::-1]
    assert preview.shape[1] == 320
    assert distance(preview, cv2.resize(upright, preview.shape[::-1])) < 2


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("suffix", [".png", ".tiff"])
def test_deep_colour_is_scaled_by_the_bits_in_use(suffix, bits):
    deep = PICTURE[..., ::-1].astype(np.uint16) << (bits - 8)
    data = cv2.imencode(suffix, deep)[1].tobytes()
    assert np.array_equal(decode_still(data), PICTURE)
    with pytest.raises(InputError, match="cut short"):
        decode_still(data[: len(data) // 2])


@pytest.mark.parametrize("decode", [decode_still, decode_preview])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "BMP"])
def test_a_truncated_image_is_refused(format, decode):
    data = saved(PIL.Image.fromarray(PICTURE), format)
    with pytest.raises(InputError, match="cut short"):
        decode(data[: len(data) * 3 // 4])


@pytest.mark.parametrize("decode", [decode_still, decode_preview])
def test_a_jpeg_that_has_its_size_before_its_content_is_refused(decode):
    """As when Windows copies one to a share."""
    grainy = np.random.default_rng(0).integers(0, 256, PICTURE.shape, np.uint8)
    thumbnail = saved(PIL.Image.new("RGB", (8, 8)), "JPEG")
    data = saved(PIL.Image.fromarray(grainy), "JPEG", quality=90, comment=thumbnail)
    with pytest.raises(InputError, match="cut short"):
        decode(data[: len(data) // 2].ljust(len(data), b"\0"))
    decode(data + b"a phone's trailer \xff\xda" + bytes(99))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><title>Log in</title>", "HTML"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
        (b"shopping list", "not a JPEG"),
    ],
)
def test_what_is_not_an_image_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        decode_still(data)


def test_too_many_pixels_are_refused_from_the_header():
    data = bytearray(saved(PIL.Image.new("L", (1, 1)), "PNG"))
    data[16:24] = struct.pack(">II", 20_000, 20_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match="20000x20000 is over the limit"):
        decode_still(bytes(data))


def test_an_uncompressed_deep_tiff_is_read_in_place(monkeypatch):
    deep = PICTURE[..., ::-1].astype(np.uint16) * 257
    data = cv2.imencode(".tiff", deep, [cv2.IMWRITE_TIFF_COMPRESSION, 1])[1].tobytes()
    monkeypatch.delattr(cv2, "imdecode")
    assert distance(decode_still(data), PICTURE) == 0
