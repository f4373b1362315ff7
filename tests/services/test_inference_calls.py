"""`Verify` and `Segment`, over real gRPC."""

import io
import json
import time
from datetime import timedelta
from threading import Event, Thread

import grpc
import numpy as np
import PIL.Image
import pytest

from plumewatch.inference.bundle import Bundle
from plumewatch.inference.priority import SpareInference
from plumewatch.quadtree.replies import EVENT_BYTES, REPLY_BYTES, as_message
from plumewatch.quadtree.segmenter import Segmentation
from plumewatch.runtime.messages import box_tuple
from plumewatch.simulator.recording import frame_times, render_jpeg, write_video
from plumewatch.v1.quadtree_pb2 import CameraPose
from plumewatch.v1.tubes_pb2 import (
    VERDICT_CLEAR,
    VERDICT_INCONCLUSIVE,
    VERDICT_SMOKE,
    VerifyRequest,
)
from plumewatch.vision.boxes import overlap
from plumewatch.vision.encoding import jpeg
from plumewatch.vision.regions import keep_regions
from tests.services.footage import CLEAR, FIRE, SIZE_WH, refused, stills
from tests.stack.deployments import MAX_CALLS
from tests.stack.processes import eventually

OVERHEAD = {"latitude": 33.5, "longitude": -117, "height_m": 100, "azimuth_deg": 0}
OVERHEAD |= {"pitch_deg": -90, "fov_deg": 70}
BURNING_S = 1500


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "clear.mp4"
    write_video(map(CLEAR.render, frame_times(11, 0.2)), path, 0.2)
    return path.read_bytes()


def test_verify_finds_a_fire_in_frames_and_heeds_a_box(up):
    reply = up.client.verify(frames=stills(FIRE))
    [fire] = reply.fires
    assert (reply.verdict, reply.reason) == (VERDICT_SMOKE, "")
    assert reply.model_version == Bundle().version
    assert fire.time.seconds == 60 * fire.frame
    assert overlap(box_tuple(fire.box), FIRE.plume_box(fire.time.seconds)) > 0
    assert [each.frame for each in reply.keyframes] == list(range(len(stills(FIRE))))
    assert reply.keyframes[fire.frame].candidates[0].verifier_score > 0

    assert up.client.verify(frames=stills(FIRE), box=box_tuple(fire.box)).fires == [fire]
    assert up.client.verify(frames=stills(FIRE), box=(0, 350, 9, 360)).verdict == VERDICT_CLEAR


def test_verify_takes_a_clip_or_its_frames(up, clip):
    assert up.client.verify(clip).verdict == VERDICT_CLEAR
    frames = [render_jpeg(CLEAR, time_s) for time_s in frame_times(7, 0.25)]
    reply = up.client.verify(frames=frames, interval=timedelta(seconds=0.25))
    assert reply.verdict == VERDICT_CLEAR
    assert [(k.frame, k.time.seconds) for k in reply.keyframes[:3]] == [(0, 0), (4, 1), (8, 2)]


def test_verify_says_why_it_cannot_tell(up):
    black = jpeg(np.zeros((360, 640, 3), np.uint8))
    for frames, reason in (([black] * 5, "too dark"), (stills(CLEAR)[:1], "too short")):
        reply = up.client.verify(frames=frames)
        assert (reply.verdict, reason in reply.reason) == (VERDICT_INCONCLUSIVE, True)


def test_bad_requests_get_their_cause(up, clip):
    verify, segment, picture = up.client.verify, up.client.segment, stills(CLEAR)[0]
    assert "either video or frames" in refused(verify)
    assert "either video or frames" in refused(verify, clip, frames=[picture])
    assert "not a video" in refused(verify, str(up.log).encode())
    assert "frames[1]: the image is damaged" in refused(verify, frames=[picture, picture[:2000]])
    assert "over the limit" in refused(verify, frames=[picture] * 301)
    assert "interval" in refused(verify, frames=[picture], interval=timedelta(0))
    assert "x1 below x2" in refused(verify, clip, box=(9, 9, 1, 1))
    assert "outside the 640x360" in refused(verify, clip, box=(700, 0, 800, 50))
    assert "image: it is empty" in refused(segment, b"")
    assert "pose lacks longitude" in refused(segment, picture, CameraPose(latitude=1))
    assert "height" in refused(segment, picture, CameraPose(**OVERHEAD | {"height_m": -1}))
    with grpc.insecure_channel(up.address) as channel:
        refused(channel.unary_unary("/plumewatch.v1.TubeService/Verify"), b"\xff not a message")


def test_segment_places_its_regions_and_reports_one_alarm_however_often(up):
    picture = render_jpeg(FIRE, BURNING_S)
    plain = up.client.segment(picture)
    assert (plain.alarm_id, plain.segmentation.geojson) == ("", "")
    assert "GPS" in plain.no_position
    mask = np.asarray(PIL.Image.open(io.BytesIO(plain.segmentation.smoke.png)))
    assert mask.shape[::-1] == SIZE_WH
    assert mask.sum() == sum(region.area_px for region in plain.segmentation.smoke.regions) > 0
    assert up.client.segment(jpeg(np.zeros((64, 64, 3), np.uint8)), None, True).alarm_id == ""

    replies = [up.client.segment(picture, CameraPose(**OVERHEAD), True) for _ in range(3)]
    [alarm_id] = {reply.alarm_id for reply in replies}
    geometry = json.loads(replies[0].segmentation.geojson)["features"][0]["geometry"]
    assert geometry["coordinates"][0][0] == pytest.approx([-117, 33.5], abs=0.001)
    eventually(lambda: any(each.id == alarm_id and each.evidence for each in up.client.alarms()))
    alarm = up.client.alarm(alarm_id)
    assert alarm.segmentation == replies[0].segmentation
    assert up.client.evidence(alarm_id, "annotated.jpg")
    assert [each.id for each in up.client.alarms()].count(alarm_id) == 1


def test_50_mb_is_taken_and_more_than_64_mib_is_refused(up):
    picture = stills(CLEAR)[0]
    assert up.client.segment(picture.ljust(50 * 2**20, b"\0")).segmentation.width == SIZE_WH[0]
    refused(up.client.segment, bytes(65 * 2**20), code="RESOURCE_EXHAUSTED")


@pytest.mark.parametrize("limit", [REPLY_BYTES, EVENT_BYTES])
def test_the_noisiest_mask_still_fits_its_receiver(limit):
    noise = np.random.default_rng(0).integers(0, 2, (4000, 5000), np.uint8) * 255
    spot = np.pad(np.full((9, 9), 255, np.uint8), 5)
    found = Segmentation(
        (5000, 4000), {"fire": noise, "smoke": noise}, keep_regions(spot, "fire", 0.5), {}
    )
    message = as_message(found, None, "v1", limit)
    assert message.ByteSize() <= limit < 4 * 2**20
    assert (message.reduced, message.width, len(message.fire.regions)) == (True, 5000, 1)


def test_overload_is_refused_while_other_methods_go_on(up):
    def never_sent():
        release.wait()
        yield from ()

    def finished():
        return up.metric("rpcs_total", method="Verify")

    release, before = Event(), finished()
    with grpc.insecure_channel(up.address) as channel:
        slow_upload = channel.stream_unary("/plumewatch.v1.TubeService/Verify")
        # In whatever order they arrive, the refusal of one shows that the others fill the method.
        calls = [slow_upload.future(never_sent()) for _ in range(MAX_CALLS + 1)]
        try:
            [extra] = eventually(lambda: [call for call in calls if call.done()])
            assert extra.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
            assert "at once" in refused(up.client.verify, code="RESOURCE_EXHAUSTED")
            up.client.push_frame("upload", stills(CLEAR)[1])
            assert up.client.segment(stills(CLEAR)[0]).segmentation.width
        finally:
            for call in calls:
                call.cancel()
            release.set()
    eventually(lambda: finished() == before + len(calls) + 1)
    assert "either video or frames" in refused(up.client.verify)


def test_work_stops_at_the_callers_deadline(up):
    def given_up():
        # The caller's clock runs out first, so the server may see a cancellation instead.
        codes = ("DEADLINE_EXCEEDED", "CANCELLED")
        return sum(up.metric("rpcs_total", method="Verify", code=code) for code in codes)

    before = given_up()
    with grpc.insecure_channel(up.address) as channel:
        grpc.channel_ready_future(channel).result(60)
        verify = channel.unary_unary("/plumewatch.v1.TubeService/Verify")
        request = VerifyRequest(frames=stills(FIRE) * 25).SerializeToString()
        refused(verify, request, timeout=1, code="DEADLINE_EXCEEDED")
        eventually(lambda: given_up() > before)


def test_other_inference_waits_for_the_cameras_but_not_for_ever():
    class Recorder:
        def run(self, model, rows):
            batches.append(len(rows))
            return rows

    batches, rows = [], np.arange(100)
    spare = SpareInference(Recorder())
    with spare.held_back():
        callers = [Thread(target=spare.run, args=["m"], kwargs={"rows": rows}) for _ in range(4)]
        started_s = time.monotonic()
        for caller in callers:
            caller.start()
        eventually(lambda: batches)
        assert len(batches) <= time.monotonic() - started_s
    for caller in callers:
        caller.join()
    assert sorted(batches) == [4] * 4 + [32] * 12
