"""A view that has stopped seeing says so, and one that still sees does not."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from structlog.testing import capture_logs

from plumewatch.evaluation.manifests import read_sequences
from plumewatch.ingest.api import IngestApi
from plumewatch.ingest.reports import Reporter
from plumewatch.media.frames import Frame
from plumewatch.media.sources import open_source
from plumewatch.simulator.scene import Scene
from plumewatch.v1.ingest_pb2 import ListViewsRequest
from plumewatch.vision.encoding import jpeg
from tests.services.feeds import Rig
from tests.services.footage import CLEAR, SIZE_WH

LAND = CLEAR.render(0)
PRESETS = {"a": LAND} | {name: Scene(n, SIZE_WH).render(0) for n, name in enumerate("bc", 1)}
NOISE = np.random.default_rng(0).normal(0, 2, (SIZE_WH[1] + 99, SIZE_WH[0], 1)).astype(np.float32)


def noisy(image, moment):
    return np.clip(image + NOISE[moment % 99 :][: len(image)], 0, 255).astype(np.uint8)


def clocked(image, moment, row=20):
    text = f"2027-07-01 12:{moment:02}:{moment * 7 % 60:02}"
    return cv2.putText(image.copy(), text, (8, row), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255,) * 3, 2)


def fogged(image, visible=0.08):
    glow = np.linspace(200, 170, len(image))[:, None, None]
    return visible * image + (1 - visible) * glow


def states_over(rig, minutes, picture_at):
    states = []
    for minute in range(minutes):
        rig.show(jpeg(picture_at(minute), 80))
        states += rig.states()
    return states


def patrolling(tmp_path, named):
    views = [{"name": name} | ({} if named else {"reference": "unread"}) for name in PRESETS]
    references = {} if named else {name: jpeg(image) for name, image in PRESETS.items()}
    return Rig(tmp_path, references, push=True, views=views)


def patrol(rig, laps, picture_of, named=False):
    for lap in range(laps):
        for name in PRESETS:
            picture = clocked(noisy(picture_of(name), rig.now_s), lap)
            rig.show(jpeg(picture), 20, name if named else "")
    return rig.states()


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path, push=True)


@pytest.mark.parametrize("clock_row", [-99, 20, 200])
def test_a_frozen_picture_is_noticed_though_its_clock_ticks(rig, clock_row):
    states = states_over(rig, 12, lambda minute: clocked(LAND, minute, clock_row))
    assert states == ["live"] * 10 + ["frozen"] * 2
    rig.restart()
    assert states_over(rig, 2, lambda minute: noisy(LAND, 1) if minute else LAND) == [
        "frozen",
        "live",
    ]
    assert len(rig.bus.events) == 14


def test_a_scene_in_which_only_the_noise_changes_is_live(rig):
    assert set(states_over(rig, 25, lambda minute: clocked(noisy(LAND, minute), minute))) == {
        "live"
    }


@pytest.mark.parametrize(
    ("picture_at", "last"),
    [
        (lambda _: LAND, "frozen"),
        (lambda n: noisy(LAND * (1 - n / 2000), n), "live"),
        (lambda n: noisy(LAND.mean(axis=2, keepdims=True).repeat(3, 2), n), "live"),
    ],
    ids=["frozen", "the light fades a little", "still infrared night"],
)
def test_video_whose_encoder_adds_its_own_noise(rig, tmp_path, picture_at, last):
    with av.open(str(tmp_path / "a.mkv"), "w") as file:
        stream = file.add_stream("libx264", Fraction(1, 30), {"preset": "ultrafast", "g": "1"})
        stream.width, stream.height, stream.bit_rate = *SIZE_WH, 5000
        for n in range(33):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(clocked(picture_at(n), n))))
        file.mux(stream.encode())
    with open_source(str(tmp_path / "a.mkv"), None, pytest.fail) as source:
        for frame in source:
            rig.now_s += 30
            rig.feed.take(Frame(frame.index, rig.now_s, frame.picture, lambda: b"packets"))
    assert rig.states() == [last]


@pytest.mark.parametrize(
    ("image", "state"),
    [
        (LAND * 0.02, "blacked_out"),
        (np.zeros_like(LAND) + np.array([0, 0, 200]), "blacked_out"),
        (fogged(LAND), "hazy"),
        (fogged(LAND, 0.8), "live"),
    ],
    ids=["covered", "no signal", "fog", "light haze"],
)
def test_an_obscured_view_is_reported_after_two_minutes_and_still_analysed(rig, image, state):
    states = states_over(rig, 6, lambda n: clocked(noisy(LAND if n in (0, 5) else image, n), n))
    assert states == ["live", "live", state, state, state, "live"]
    assert len(rig.bus.events) == 6


@pytest.mark.parametrize("named", [False, True], ids=["by reference", "named by the sender"])
def test_a_stuck_turret_blinds_its_other_views_and_gives_them_no_wrong_picture(tmp_path, named):
    rig = patrolling(tmp_path, named)
    assert patrol(rig, 2, PRESETS.get, named) == ["live"] * 3
    rig.restart()
    assert patrol(rig, 11, lambda _: PRESETS["b"], named) == ["stuck", "live", "stuck"]
    assert rig.views()[0].problem == "the camera stays at ridge/b"
    assert {event.view for event in rig.bus.events[6:]} == {"ridge/b"}
    assert patrol(rig, 1, PRESETS.get, named) == ["live"] * 3
    rig.now_s += 601
    assert rig.states() == ["silent"] * 3


@pytest.mark.parametrize(
    ("image", "state"), [(fogged(LAND, 0), "hazy"), (LAND * 0, "blacked_out")], ids=["fog", "night"]
)
def test_a_patrols_featureless_frames_are_analysed_and_its_views_say_why(tmp_path, image, state):
    rig = patrolling(tmp_path, named=False)
    patrol(rig, 1, PRESETS.get)
    assert patrol(rig, 11, lambda _: image) == [state] * 4
    assert [event.view for event in rig.bus.events[3:]] == ["ridge/other-0"] * 33
    assert patrol(rig, 1, PRESETS.get)[:3] == ["live"] * 3


def test_frames_that_never_come_or_stop_and_a_camera_that_cannot_be_read(rig):
    assert rig.states() == ["waiting"]
    rig.now_s += 3600
    assert rig.states() == ["silent"]
    rig.show(jpeg(LAND))
    rig.show(b"half a file")
    assert (rig.states(), bool(rig.views()[0].problem)) == (["live"], True)
    rig.feed.report("connection refused", unreachable=True)
    [listed] = IngestApi([rig.camera], rig.store, rig.bus).ListViews(ListViewsRequest()).views
    assert (rig.states(), listed) == (["unreachable"], rig.views()[0])
    assert listed.picture_key == rig.bus.events[0].picture.key
    rig.show(jpeg(LAND))
    assert (rig.states(), rig.views()[0].problem) == (["live"], "")


def test_reports_go_out_every_30_s_and_on_every_change(rig):
    reporter, start_s = Reporter(rig.bus), rig.now_s
    with capture_logs() as lines:
        for second in range(0, 100, 2):
            if second == 40:
                rig.feed.report("connection refused", unreachable=True)
            holdup = "S3 is down" if second >= 80 else ""
            reporter.report(rig.camera, rig.feed.snapshot, holdup, start_s + second)
    assert [report.time_s - start_s for report in rig.bus.events] == [0, 30, 40, 70, 80]
    assert rig.bus.events[-1].holdup == "S3 is down"
    assert [line["state"] for line in lines if line["event"] == "view is blind"] == ["unreachable"]


@pytest.mark.parametrize("split", ["train", "val"])
def test_no_real_tower_is_taken_for_blind_even_by_the_rule_for_video(real_data, tmp_path, split):
    for sequence in read_sequences(real_data, split):
        rig = Rig(tmp_path, push=True, silent_after_s=120)
        for path in sorted(sequence.path.iterdir()):
            rig.now_s += 60
            rig.feed.take(Frame(0, rig.now_s, path.read_bytes(), lambda: b"packets"))
            assert rig.states() == ["live"], path
