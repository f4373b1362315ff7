import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plumewatch.tube_builder.detector import detector_size
from plumewatch.vision.background import fit_background, median_of_three, pick_background
from plumewatch.vision.boxes import overlap
from plumewatch.vision.keyframes import Change, compare
from plumewatch.vision.registration import translate
from plumewatch.vision.resizing import resize
from plumewatch.vision.tubes import cut_tube, encoder_inputs, padded, window_around


def landscape(seed=0, size_wh=(320, 240)):
    random = np.random.default_rng(seed)
    layers = (cv2.resize(random.normal(0, 14, (n, n)), size_wh) for n in (5, 20, 80))
    return (110 + sum(layers)).clip(0, 255).astype(np.uint8)


def with_puff(grey, levels):
    return cv2.add(grey, cv2.circle(np.zeros_like(grey), (200, 130), 9, levels, -1))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ((0, 0, 0, 0), (0, 0, 5, 5), 0),
        ((0, 0, 5, 5), (6, 6, 9, 9), 0),
        ((0, 0, 4, 4), (2, 0, 10, 4), 0.5),
        ((3, 3, 4, 4), (0, 0, 90, 90), 1),
    ],
)
def test_overlap_is_the_share_of_the_smaller_box(a, b, expected):
    assert overlap(a, b) == overlap(b, a) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda grey: grey, Change.NONE),
        (lambda grey: cv2.convertScaleAbs(grey, alpha=1.25), Change.NONE),
        (lambda grey: (255 * (grey / 255) ** 1.3).astype(np.uint8), Change.NONE),
        (lambda grey: translate(grey, 2.4, -1.6), Change.NONE),
        (lambda grey: with_puff(grey, 20), Change.MOTION),
        (lambda grey: with_puff(translate(grey, 2, 1) + 12, 20), Change.MOTION),
        (lambda grey: translate(grey, 40, 0), Change.CAMERA_MOVED),
        (lambda grey: landscape(seed=1), Change.CAMERA_MOVED),
        (lambda grey: grey[:180], Change.CAMERA_MOVED),
    ],
    ids=["same", "gain", "gamma", "sway", "puff", "all three", "pan", "other view", "other size"],
)
def test_only_local_change_is_motion(change, expected):
    assert compare(landscape(), change(landscape())) is expected


def test_a_dark_noisy_camera_has_not_moved():
    random = np.random.default_rng(0)
    night = [random.normal(12, 2, (240, 320)).astype(np.uint8) for _ in range(2)]
    assert compare(*night) is Change.NONE


@pytest.mark.parametrize(
    ("times_s", "now_s", "expected"),
    [
        ([], 0, []),
        ([0], 8, []),
        ([0], 60, [0, 0, 0]),
        ([0, 60, 120, 180], 240, [0, 1, 2]),
        (list(range(0, 900, 60)), 900, [6, 8, 10]),
        (list(range(0, 1020, 60)), 1020, [6, 8, 10]),
    ],
)
def test_the_background_is_minutes_old(times_s, now_s, expected):
    assert pick_background(times_s, now_s) == expected


def test_median_of_three():
    pictures = np.random.default_rng(0).integers(0, 256, (3, 8, 8, 3), np.uint8)
    assert (median_of_three(*pictures) == np.median(pictures, axis=0)).all()


def test_a_fitted_background_differs_only_by_the_smoke():
    before = landscape(size_wh=(640, 480))
    now = with_puff(cv2.convertScaleAbs(translate(before, 4, -2), alpha=1.2), 15)
    before, now = (cv2.merge([grey] * 3) for grey in (before, now))
    difference = now.astype(int) - fit_background(before, now)
    assert difference[126:134, 196:204].mean() == pytest.approx(15, abs=2)
    assert np.abs(difference[200:-10, 10:-10]).mean() < 1.5


@given(st.integers(1, 9000), st.integers(1, 9000))
def test_the_detector_gets_a_size_that_it_takes(width, height):
    size = detector_size((width, height))
    assert all(side % 32 == 0 and side >= 64 for side in size)
    assert size[0] * size[1] < 1920 * 1080 * 1.25


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080), (3072, 2048), (3840, 2160)])
def test_a_plume_of_30_px_is_not_lost_to_downsizing(size):
    assert 30 * detector_size(size)[0] / size[0] > 10.5


def test_downsizing_keeps_every_pixel():
    for column in range(8):
        image = np.zeros((64, 64), np.uint8)
        image[30, 24 + column] = 255
        assert resize(image, (8, 8)).max() > 0


@given(st.floats(0, 630), st.floats(0, 470), st.floats(1, 640), st.floats(1, 480))
def test_a_window_holds_its_box_and_stays_in_the_frame(x, y, width, height):
    box = (x, y, min(640, x + width), min(480, y + height))
    rows, columns = window_around(box, (640, 480))
    assert 0 <= columns.start <= box[0] < box[2] <= columns.stop <= 640
    assert 0 <= rows.start <= box[1] < box[3] <= rows.stop <= 480


def test_a_tube_keeps_its_order_and_ends_with_the_present():
    tube = cut_tube([np.full((48, 64, 3), step, np.uint8) for step in range(8)], (5, 5, 9, 9))
    inputs = encoder_inputs(tube)
    assert inputs["crop"][:, 0, 0, 0].tolist() == list(range(8))
    assert inputs["reference"][:, 0, 0, 0].tolist() == [0, 0, 0, 0, 0, 0, 1, 2]
    assert padded(np.array([[1], [2]])).ravel().tolist() == [0] * 28 + [1, 2]
