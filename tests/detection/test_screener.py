from functools import cache

import cv2
import numpy as np

from plumewatch.ingest.screener import Screener
from plumewatch.media.frames import Frame
from plumewatch.pipeline import MemoryStore
from tests.detection.test_vision import landscape


@cache
def picture(seed=0, puff_x=None):
    grey = landscape(seed)
    if puff_x is not None:
        grey = cv2.add(grey, cv2.circle(np.zeros_like(grey), (puff_x, 130), 9, 40, -1))
    return cv2.imencode(".jpg", grey)[1].tobytes()


def screen(times_s, picture_at=lambda _: picture(), video=False, screener=None):
    screener = screener or Screener("ridge", MemoryStore())
    lead_in = (lambda: b"packets") if video else None
    frames = (Frame(int(t), float(t), picture_at(t), lead_in) for t in times_s)
    return [event for frame in frames if (event := screener.screen(frame))]


def times(pictures):
    return [each.time_s for each in pictures]


def test_quiet_video_has_an_opening_and_then_a_ceiling():
    events = screen(range(0, 101, 2), video=True)
    assert times(event.picture for event in events) == [0, 2, 4, 6, 8, 10, 40, 70, 100]


def test_a_phase_shortens_one_wait_only():
    screener = Screener("ridge", MemoryStore(), phase=0.5)
    events = screen(range(0, 101, 2), video=True, screener=screener)
    assert times(event.picture for event in events)[5:] == [10, 30, 60, 90]


def test_busy_video_has_a_floor():
    events = screen(range(0, 51, 2), lambda t: picture(puff_x=20 + 4 * t), video=True)
    assert times(event.picture for event in events)[5:] == [10, 20, 30, 40, 50]


def test_stills_ten_seconds_apart_are_all_keyframes():
    assert len(screen(range(0, 100, 10))) == 10


def test_history_is_a_minute_apart_and_bounded():
    last = screen(range(0, 2401, 30))[-1]
    assert times(last.history) == list(range(660, 2400, 60))


def test_a_move_or_a_long_gap_drops_the_history():
    events = screen([0, 60, 120, 180, 9000], lambda t: picture(seed=int(t >= 120)))
    assert [event.moved for event in events] == [False, False, True, False, False]
    assert [times(event.history) for event in events] == [[], [0], [], [120], []]


def test_a_repeated_or_older_frame_is_no_keyframe():
    assert len(screen([0, 60, 60, 30])) == 2


def test_another_screener_goes_on_from_the_store():
    unbroken = screen(range(0, 200, 2), video=True)
    store = MemoryStore()
    before = screen(range(0, 110, 2), video=True, screener=Screener("ridge", store))
    after = screen(range(110, 200, 2), video=True, screener=Screener("ridge", store, before[-1]))
    assert before + after == unbroken
    assert store.get(after[-1].lead_in_key) == b"packets"
