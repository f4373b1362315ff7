import numpy as np
import PIL.Image
import pytest

from plumewatch.media.pictures import decode_lead_in, decode_picture, decode_reduced
from plumewatch.vision.resizing import resize, size_of
from tests.media.footage import write_video
from tests.media.test_stills import PICTURE, distance, saved
from tests.media.test_video import read


def third(size_wh):
    return size_wh[0] // 3, size_wh[1] // 3


def assert_agrees(data, expected_wh):
    full = decode_picture(data)
    reduced, size_wh = decode_reduced(data, third)
    assert (size_of(reduced), size_wh) == (expected_wh, size_of(full))
    assert distance(reduced, resize(full, expected_wh)) < 3
    assert np.array_equal(decode_reduced(data, lambda _: (9999, 9999))[0], full)


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_halved_while_that_leaves_enough(mode, orientation):
    exif = PIL.Image.Exif()
    exif[0x112] = orientation
    data = saved(PIL.Image.fromarray(PICTURE).convert(mode), "JPEG", exif=exif)
    assert_agrees(data, (150, 210) if orientation >= 5 else (210, 150))


def test_other_stills_come_whole():
    assert_agrees(saved(PIL.Image.fromarray(PICTURE), "PNG"), (420, 300))


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mjpeg"])
def test_video_comes_at_the_wanted_size(tmp_path, codec):
    [frame, *_], _ = read(write_video(tmp_path / "a.mov", 8, codec=codec, rotation=90))
    assert_agrees(frame.picture, (32, 64))
    assert [size_of(each) for each in decode_lead_in(frame.lead_in(), third)] == [(32, 64)]
