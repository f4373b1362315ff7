"""What real cameras do, from their frames to their alarms and reports."""

from itertools import count

import cv2
import numpy as np
import PIL.Image
import pytest

from plumewatch.alarm_manager.rules import Rule
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.ingest import reader
from plumewatch.media import live
from plumewatch.media.frames import Frame
from plumewatch.pipeline import Pipeline, alarms
from plumewatch.simulator.camera import CameraServer
from plumewatch.simulator.scene import Scene
from plumewatch.vision.boxes import overlap
from plumewatch.vision.encoding import jpeg
from tests.media.test_http_cameras import PASSWORD, intercept, reply
from tests.media.test_stills import saved
from tests.services.feeds import Rig
from tests.services.footage import CLEAR, FIRE
from tests.stack.processes import eventually


@pytest.fixture(scope="module")
def watch():
    def fires(pictures):
        frames = map(Frame, count(), count(0, 60), pictures)
        verdicts = list(Pipeline(inference, Bundle()).verdicts(frames, pytest.fail))
        return verdicts, list(alarms(verdicts, Rule.of(Bundle())))

    inference = OnnxInference(Bundle())
    return fires


def going_grey(scene, minutes, dusk):
    for minute in range(minutes):
        image = PIL.Image.fromarray(scene.render(60 * minute))
        yield saved(image.convert("L") if minute >= dusk else image, "JPEG", quality=90)


def test_a_change_to_monochrome_raises_no_alarm(watch):
    verdicts, fires = watch(going_grey(CLEAR, 14, dusk=7))
    assert (len(verdicts), fires) == (14, [])


def test_a_fire_is_found_in_monochrome(watch):
    _, [fire] = watch(going_grey(FIRE, 16, dusk=2))
    assert overlap(fire.first.box_xyxy, FIRE.plume_box(fire.first.time_s)) > 0


def test_a_pan_by_hand_raises_no_alarm_and_drops_the_past(watch):
    def pictures():
        for minute, left in enumerate([0] * 7 + [90, 200, 320] + [320] * 4):
            image = np.ascontiguousarray(wide.render(60 * minute)[:, left : left + 640])
            yield jpeg(cv2.blur(image, (15, 1)) if left in (90, 200) else image)

    wide = Scene(0, (960, 360))
    verdicts, fires = watch(pictures())
    assert fires == []
    assert [len(verdict.keyframe.history) for verdict in verdicts[6:]] == [6, 0, 0, 0, 1, 2, 3, 4]


def test_a_login_page_makes_a_camera_unreachable_until_it_sends_pictures(tmp_path, monkeypatch):
    def run_until(state):
        eventually(lambda: rig.states() == [state])
        return rig.views()[0]

    for module in (live, reader):
        monkeypatch.setattr(module, "FIRST_RETRY_S", 0.05)
        monkeypatch.setattr(module, "LONGEST_RETRY_S", 0.05)
    monkeypatch.setenv("RIDGE", PASSWORD)
    with CameraServer(Scene(0, (160, 96))) as camera:
        intercept(camera, lambda request: locked and reply(request, 200, b"<html>Log in</html>"))
        url = camera.snapshot_url + "?code={password}"
        rig = Rig(tmp_path, url=url, password_env="RIDGE", interval_s=0.1)
        locked, thread = True, reader.Reader(rig.camera, lambda: rig.feed, 0)
        thread.start()
        try:
            for _ in range(2):
                locked = True
                view = run_until("unreachable")
                assert "HTML page" in view.problem
                locked = False
                assert run_until("live").picture_key
        finally:
            thread.stop()
            thread.join()
