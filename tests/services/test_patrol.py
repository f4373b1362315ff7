"""A camera on patrol, from its frames to its alarms."""

from collections import defaultdict

import cv2
import numpy as np
import pytest

from plumewatch.alarm_manager.rules import Rule
from plumewatch.evaluation.manifests import read_sequences
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.ingest.patrol import Patrol
from plumewatch.media.frames import Frame
from plumewatch.pipeline import alarms
from plumewatch.simulator.scene import Scene
from plumewatch.tube_builder.judge import Judge
from plumewatch.vision.encoding import jpeg
from plumewatch.vision.registration import translate
from tests.services.feeds import Rig
from tests.services.footage import CLEAR, FIRE, SIZE_WH

PRESETS = {"p0": CLEAR} | {f"p{seed}": Scene(seed, SIZE_WH) for seed in range(1, 8)}


@pytest.fixture(scope="module")
def references():
    return {name: jpeg(captioned(scene.render(-3000))) for name, scene in PRESETS.items()}


def captioned(image):
    image[:14] = 0
    return cv2.putText(image, "Ridge tower 12:00", (2, 11), cv2.FONT_HERSHEY_PLAIN, 1, (255,) * 3)


def shot(image):
    return jpeg(captioned(image))


@pytest.fixture
def rig(references, tmp_path):
    views = [{"name": name, "reference": "unread"} for name in references]
    return Rig(tmp_path, references, name="ptz", push=True, views=views)


def by_view(events):
    views = defaultdict(list)
    for event in events:
        views[event.view.removeprefix("ptz/")].append(event)
    return views


def fires(store, events):
    judge = Judge(OnnxInference(Bundle()), store, Bundle())
    return list(alarms(map(judge.judge, events), Rule.of(Bundle())))


def test_eight_drifting_presets_keep_their_histories_and_frames_in_motion_are_dropped(rig):
    feed, store, bus = rig.feed, rig.store, rig.bus
    rng, laps = np.random.default_rng(0), 12
    scenes = PRESETS | {"p0": FIRE}
    for lap in range(laps):
        previous = scenes["p7"].render(60 * lap)
        for place, scene in enumerate(scenes.values()):
            time_s = 60 * lap + 7 * place
            # The turret never comes back to quite the same place, and creeps besides.
            image = translate(scene.render(time_s), *rng.normal((lap, lap / 4), 2))
            cut = rng.integers(200, 440)
            between = np.hstack([previous[:, cut:], image[:, :cut]])
            feed.take_still(shot(cv2.blur(between, (41, 1))), time_s - 2)
            feed.take_still(shot(cv2.blur(image, (21, 1))), time_s - 1)
            feed.take_still(shot(image), time_s)
            previous = image

    views = by_view(bus.events)
    for place, name in enumerate(scenes):
        times_s = [event.picture.time_s for event in views[name]]
        assert times_s == [60 * lap + 7 * place for lap in range(laps)]
        assert len(views[name][-1].history) == laps - 1
    assert views.keys() == scenes.keys()
    assert [len(fires(store, views[name])) for name in ("p0", "p1")] == [1, 0]


def test_a_20_minute_zoom_is_analysed_apart_and_the_patrol_then_resumes(rig):
    feed, store, bus = rig.feed, rig.store, rig.bus
    centre = SIZE_WH[0] / 2, SIZE_WH[1] / 2
    for time_s in range(0, 30 * 60, 30):
        image = CLEAR.render(time_s)
        if 5 * 60 <= time_s < 25 * 60:
            zoom = min(3, 1.4 + (time_s - 5 * 60) / 50)
            image = cv2.warpAffine(image, cv2.getRotationMatrix2D(centre, 0, zoom), SIZE_WH)
        feed.take_still(shot(image), time_s)

    views = by_view(bus.events)
    assert views.keys() == {"p0", "other-1"}
    zoomed = {event.picture.key for event in views["other-1"]}
    assert (len(views["p0"]), len(zoomed)) == (20, 36)
    assert not zoomed & {past.key for event in views["p0"] for past in event.history}
    assert [fires(store, events[::2]) for events in views.values()] == [[], []]


def test_presets_that_match_no_reference_are_still_analysed_each_by_itself(references):
    patrol = Patrol(references)
    unknown = [jpeg(Scene(seed, SIZE_WH).render(0)) for seed in range(10, 14)]
    laps = [
        [patrol.view_of(Frame(0, 60 * lap, picture)) for picture in unknown] for lap in range(3)
    ]
    assert laps == [[None] * 4, *[["other-1", "other-2", "other-3", "other-4"]] * 2]


def test_real_cameras_are_told_apart_as_the_light_changes(real_data):
    towers = {each.scene: each for each in read_sequences(real_data, "train")}
    frames = {name: sorted(each.path.iterdir()) for name, each in list(towers.items())[:8]}
    patrol = Patrol({name: paths[0].read_bytes() for name, paths in frames.items()})
    for minute in range(5, min(map(len, frames.values())), 5):
        seen = [
            patrol.view_of(Frame(0, 60 * minute, paths[minute].read_bytes()))
            for paths in frames.values()
        ]
        assert seen == list(frames)


def test_rain_on_the_lens_does_not_blind_a_view_for_long(references):
    patrol, streaked = Patrol(references), shot(cv2.blur(CLEAR.render(0), (21, 1)))
    seen = [patrol.view_of(Frame(0, time_s, streaked)) for time_s in (0, 200, 400, 460)]
    assert seen == [None, None, "p0", "p0"]


def test_video_of_the_camera_arriving_is_kept_out_of_the_fast_tube(rig):
    feed, bus = rig.feed, rig.bus
    for time_s in (0, 2, 4):
        feed.take(Frame(time_s, time_s, shot(CLEAR.render(time_s)), lambda: b"packets"))
    assert [bool(event.lead_in_key) for event in bus.events] == [False, False, True]
