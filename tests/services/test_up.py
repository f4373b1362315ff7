"""`plumewatch up`: frames in, alarms out, and its life as a process."""

import io
import os
import socket
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from queue import Queue
from threading import Thread

import grpc
import PIL.Image
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from plumewatch.runtime.messages import box_tuple
from plumewatch.v1 import alarms_pb2, ingest_pb2
from plumewatch.vision.boxes import overlap
from tests.services.footage import CLEAR, FIRE, SIZE_WH, push, refused, stills
from tests.stack.deployments import PLUMEWATCH, Plumewatch, write_site
from tests.stack.processes import eventually


def view(up, view_id):
    return next(each for each in up.client.views() if each.id == view_id)


def masked_alarm(client, view_id):
    for alarm in client.alarms(view_id):
        if (whole := client.alarm(alarm.id)).HasField("segmentation"):
            return whole
    return None


def test_pushed_frames_raise_one_alarm_with_evidence_and_masks(up):
    for _ in range(2):
        push(up.client, "ridge", stills(FIRE))
    alarm = eventually(lambda: masked_alarm(up.client, "ridge/main"))
    assert overlap(box_tuple(alarm.box), FIRE.plume_box(60 * alarm.frame)) > 0
    assert alarm.late
    assert alarm.model_version == alarm.segmentation.model_version != ""
    assert PIL.Image.open(io.BytesIO(alarm.segmentation.smoke.png)).size == SIZE_WH
    assert alarm.evidence == ["keyframe.jpg", "annotated.jpg", "loop.gif"]
    for name in alarm.evidence:
        content = up.client.evidence(alarm.id, name)
        assert up.http(f"/api/v1/alarms/{alarm.id}/evidence/{name}") == (200, content)
        PIL.Image.open(io.BytesIO(content)).load()

    assert alarm.plumes[0].bearing.tower == "ridge"
    smoke = up.http(f"/api/v1/alarms/{alarm.id}/masks/smoke.png")
    assert smoke == (200, alarm.segmentation.smoke.png)

    taken = up.client.acknowledge(alarm.id, "crew sent")
    assert taken.state == alarms_pb2.ALARM_STATE_ACKNOWLEDGED
    watched = next(each for each in up.client.watch(alarm.revision) if each.id == alarm.id)
    assert watched.acknowledgement == taken.acknowledgement
    [listed] = up.json("/api/v1/alarms?view=ridge/main&state=acknowledged")["alarms"]
    assert (listed["id"], listed["acknowledgement"]["note"]) == (alarm.id, "crew sent")
    assert up.json(f"/api/v1/alarms/{alarm.id}")["segmentation"]["smoke"]["png"]
    assert up.http(f"/api/v1/alarms/{alarm.id}/evidence/..%2F..%2Falarms.sqlite")[0] == 404


def test_views_say_where_they_point_and_whether_frames_come(up):
    (up.log.parent / "ftp/latest.jpg").write_bytes(stills(CLEAR)[0])
    up.client.push_frame("ptz", stills(CLEAR)[0], datetime.now() - timedelta(hours=1), "south")
    eventually(lambda: view(up, "ftp/main").state == ingest_pb2.VIEW_STATE_LIVE)
    eventually(lambda: view(up, "ptz/south").state == ingest_pb2.VIEW_STATE_SILENT)
    eventually(lambda: view(up, "unmounted/main").state == ingest_pb2.VIEW_STATE_UNREACHABLE)
    idle, failing = view(up, "idle/main"), view(up, "unmounted/main")
    assert (idle.state, idle.latitude, idle.fov_deg) == (ingest_pb2.VIEW_STATE_WAITING, 33.5, 60)
    assert idle.HasField("azimuth_deg")
    assert not failing.HasField("azimuth_deg")
    assert "is not a folder" in failing.problem
    page = up.json("/api/v1/views?page_size=2&page_token=2")
    assert [each["id"] for each in page["views"]] == ["idle/main", "ptz/north", "ptz/south"]
    assert page["next_page_token"] == "4"


def test_a_jpeg_is_uploaded_bare_or_in_a_form(up):
    path, picture = "/api/v1/cameras/upload/frames", stills(CLEAR)[-1]
    status, reply = up.http(f"{path}?capture_time=2024-05-01T12:00:00Z", picture)
    assert (status, reply) == (200, b'{"capture_time": "2024-05-01T12:00:00Z"}')
    part = b'--edge\r\nContent-Disposition: form-data; name="f"; filename="a.jpg"\r\n\r\n'
    form = {"Content-Type": "multipart/form-data; boundary=edge"}
    picture = stills(CLEAR)[-2]  # the same one again would be a frozen camera
    assert up.http(path, part + picture + b"\r\n--edge--\r\n", form)[0] == 200
    eventually(lambda: view(up, "upload/main").state == ingest_pb2.VIEW_STATE_LIVE)
    working = up.log.parent / "plumewatch-data/media/working"
    eventually(lambda: picture in [file.read_bytes() for file in working.glob("*.picture")])

    status, reply = up.http(path, picture[: len(picture) // 2])
    assert (status, b"cut short" in reply) == (400, True)
    assert up.http("/api/v1/cameras/nobody/frames", picture)[0] == 404
    assert up.http(f"{path}?capture_time=2024-05-01T12:00:00", picture)[0] == 422
    assert up.http(f"{path}?capture_time=0001-01-01T00:00:00%2B01:00", picture)[0] == 400
    assert up.http(path, b"", {"Content-Length": str(10**9)})[0] == 413


def test_bad_requests_get_their_cause(up):
    client, picture = up.client, stills(CLEAR)[0]
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    assert "HTML page" in refused(client.push_frame, "ridge", b"<html>log in</html>")
    assert "future" in refused(client.push_frame, "ridge", picture, tomorrow)
    assert "north, south" in refused(client.push_frame, "ptz", picture)
    assert "push: true" in refused(client.push_frame, "ftp", picture)
    assert "id is missing" in refused(client.alarm, "")
    assert "after_revision" in refused(next, client.watch(10**9))
    assert "nobody" in refused(client.push_frame, "nobody", picture, code="NOT_FOUND")
    assert "no alarm" in refused(client.alarm, "some-id", code="NOT_FOUND")
    assert up.http("/api/v1/alarms?page_token=x")[0] == 400


def test_a_web_page_from_elsewhere_is_kept_out(up):
    assert up.http("/api/v1/alarms")[0] == 200
    assert up.http("/api/v1/alarms", headers={"Host": "rebound.example"})[0] == 403
    foreign = {"Origin": "https://elsewhere.example"}
    assert up.http("/api/v1/cameras/idle/frames", stills(CLEAR)[0], foreign)[0] == 403


def test_probes_metrics_and_logs(up):
    assert up.http("/healthz")[0] == 200
    with grpc.insecure_channel(up.address) as channel:
        request = health_pb2.HealthCheckRequest(service="plumewatch.v1.TubeService")
        health = health_pb2_grpc.HealthStub(channel)
        eventually(lambda: health.Check(request).status == health_pb2.HealthCheckResponse.SERVING)
    lines = up.http("/metrics")[1].decode().splitlines()
    assert all(line.startswith(("#", "plumewatch_")) for line in lines)
    eventually(lambda: up.metric("ready", check="records") == 1)
    [listening] = [line for line in up.logged() if line["event"] == "listening"]
    assert listening["grpc"] == up.address


def test_sigterm_loses_no_queued_frame_and_a_stream_resumes(tmp_path):
    def note_first_masked(stream):
        streamed.put(next(alarm for alarm in stream if alarm.HasField("segmentation")))

    streamed = Queue()
    site = write_site(tmp_path, [{"name": "ridge", "push": True}])
    with Plumewatch(tmp_path, "up", site, "--data-dir", "odd ?%41# name") as up:
        Thread(target=note_first_masked, args=[up.client.watch()], daemon=True).start()
        push(up.client, "ridge", stills(FIRE))
        assert up.stop() == 0
        assert up.logged()[-1]["unfinished"] == []
        up.start()
        with closing(sqlite3.connect(tmp_path / "odd ?%41# name/alarms.sqlite")) as database:
            count = "SELECT count(*) FROM verdicts"
            eventually(lambda: database.execute(count).fetchone() == (len(stills(FIRE)),))
        assert [streamed.get(timeout=180).id] == [alarm.id for alarm in up.client.alarms()]

        media = tmp_path / "odd ?%41# name/media"
        media.rename(tmp_path / "unmounted")
        media.write_text("no longer a folder")
        eventually(lambda: "media" in up.json("/readyz")["problems"])
        assert up.http("/healthz")[0] == 200
        assert "media" in refused(push, up.client, "ridge", stills(FIRE), code="UNAVAILABLE")
        assert up.stop() == 0


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        ("up --http-port {port}", {}, "Address already in use"),
        ("up", {"PLUMEWATCH_MEDIA_GB": "lots"}, "PLUMEWATCH_MEDIA_GB: Input should be"),
        ("serve tube-builder", {}, "PLUMEWATCH_KAFKA_BROKERS, PLUMEWATCH_MEDIA_URL"),
    ],
)
def test_a_process_that_cannot_start_says_why(tmp_path, arguments, env, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [PLUMEWATCH, *arguments.format(port=taken.getsockname()[1]).split()]
        options = {"env": os.environ | env, "cwd": tmp_path, "timeout": 60}
        result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 1
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
