from datetime import UTC, datetime

import PIL.Image
import pytest
from PIL.ExifTags import IFD, Base

from plumewatch.errors import InputError
from plumewatch.media.capture_times import time_in_name
from plumewatch.media.pictures import decode_picture
from plumewatch.media.sources import open_source
from tests.media.footage import number_in, numbered


def save(path, number, taken=None, saved=None, zone=None):
    exif = PIL.Image.Exif()
    if taken:
        exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"2024:07:01 {taken}"
    if zone:
        exif.get_ifd(IFD.Exif)[Base.OffsetTimeOriginal] = zone
    if saved:
        exif[Base.DateTime] = f"2024:07:01 {saved}"
    PIL.Image.fromarray(numbered(number)).save(path, "JPEG", exif=exif)


def read(path, interval_s=None):
    """(index, time, the number in the picture) for each frame; the notes; the problems."""
    problems = []
    with open_source(str(path), interval_s, problems.append) as source:
        frames = [(f.index, f.time_s, number_in(decode_picture(f.picture))) for f in source]
        return frames, source.notes, problems


def test_stills_come_in_natural_order_and_strays_do_not_count(tmp_path):
    for number, name in [(10, "10.JPG"), (2, "2.png"), (1, "1"), (99, "._1.jpg")]:
        save(tmp_path / name, number)
    for name in ("Thumbs.db", ".DS_Store", "notes.txt"):
        (tmp_path / name).write_text("BMX track")
    (tmp_path / "old.jpg").mkdir()

    frames, notes, problems = read(tmp_path)
    assert frames == [(0, 0, 1), (1, 60, 2), (2, 120, 10)]
    assert "60 s apart" in notes[0]
    assert not problems
    assert read(tmp_path, 5) == ([(0, 0, 1), (1, 5, 2), (2, 10, 10)], [], [])


def test_exif_gives_order_and_time_unless_an_interval_is_given(tmp_path):
    save(tmp_path / "IMG_0001.jpg", 1, taken="01:00:30", zone="-08:00")
    save(tmp_path / "IMG_9999.jpg", 0, taken="01:59:00", zone="-07:00")
    assert read(tmp_path) == ([(0, 0, 0), (1, 90, 1)], [], [])
    assert read(tmp_path, 7)[0] == [(0, 0, 1), (1, 7, 0)]


def test_names_win_over_a_stopped_clock_and_over_the_time_of_saving(tmp_path):
    save(tmp_path / "1499546263_-00060.jpg", 0, taken="00:00:00", saved="09:00:00")
    save(tmp_path / "1499546383_+00060.jpg", 1, taken="00:00:00", saved="09:00:01")
    assert read(tmp_path)[0] == [(0, 0, 0), (1, 120, 1)]


@pytest.mark.parametrize("kept_bytes", [0, 2000])
def test_a_damaged_still_is_named_and_keeps_its_place(tmp_path, kept_bytes):
    for n in range(4):
        save(tmp_path / f"{n}.jpg", n, taken=f"12:0{2 * n}:00")
    (tmp_path / "1.jpg").write_bytes((tmp_path / "1.jpg").read_bytes()[:kept_bytes])
    frames, _, (problem,) = read(tmp_path)
    assert frames == [(0, 0, 0), (2, 240, 2), (3, 360, 3)]
    assert "1.jpg" in problem


def test_one_still_is_known_by_its_content(tmp_path):
    save(tmp_path / "crête nord.mp4", 7)
    assert read(tmp_path / "crête nord.mp4") == ([(0, 0, 7)], [], [])


def test_unusable_inputs_give_their_cause(tmp_path):
    def refused(path, cause, interval_s=None):
        with pytest.raises(InputError, match=cause):
            read(path, interval_s)

    refused(tmp_path, "holds no stills")
    refused(tmp_path, "interval", 0)
    refused(tmp_path / "missing.mp4", "no such file")
    (tmp_path / "a.jpg").write_text("<html>Log in</html>")
    refused(tmp_path / "a.jpg", "HTML")
    refused(tmp_path, "none of the folder's stills")


@pytest.mark.parametrize(
    ("stem", "fraction_s"),
    [
        ("IMG_20240701_150405", 0),
        ("20240701150405", 0),
        ("cam2_2024-07-01T15-04-05Z", 0),
        ("2024-07-01 15.04.05", 0),
        ("2024_07_01__15_04_05", 0),
        ("2024-07-01_15h04", -5),
        ("Shot 2024-07-01 at 3.04.05 PM", 0),
        ("192.168.1.64_01_20240701150405250_TIMING", 0.25),
        ("image24-07-01_15-04-05-25", 0),
        ("240701_150405", 0),
        ("1719846245_-02400", 0),
        ("snap-1719846245250", 0.25),
    ],
)
def test_times_in_names(stem, fraction_s):
    assert time_in_name(stem) == datetime(2024, 7, 1, 15, 4, 5, 0, UTC).timestamp() + fraction_s


@pytest.mark.parametrize(
    "stem", ["017", "IMG_2024", "frame_0000000012", "20241399_150405", "2024-07-01"]
)
def test_other_numbers_are_not_times(stem):
    assert time_in_name(stem) is None


@pytest.mark.parametrize("name", ["20240701_{:04}", "2024-07-01_{:03}"])
def test_a_date_and_a_counter_are_not_misread_as_times(tmp_path, name):
    for n in range(104):
        save(tmp_path / f"{name.format(n)}.jpg", n)
    assert read(tmp_path)[0] == [(n, 60 * n, n) for n in range(104)]
