import base64
import hashlib
import logging
import socket
import threading
import time
from contextlib import suppress
from itertools import islice
from urllib.request import parse_http_list, parse_keqv_list

import PIL.Image
import pytest

from plumewatch.errors import InputError
from plumewatch.media import http_camera, live, rtsp_camera
from plumewatch.media.frames import Frame
from plumewatch.media.pictures import decode_lead_in, decode_picture
from plumewatch.media.sources import open_source
from plumewatch.media.urls import parse_url
from plumewatch.simulator.camera import CameraHandler, CameraServer
from plumewatch.simulator.scene import Scene
from tests.media.test_stills import saved

PASSWORD = "p@ss#w/rd"
SCENE = Scene(0, (160, 96))


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(live, "FIRST_RETRY_S", 0.01)


@pytest.fixture
def camera():
    with CameraServer(SCENE, fps=20) as server:
        yield server


def intercept(camera, answered):
    """`answered(request)` sees each request first, and says whether it has dealt with it."""

    class Handler(CameraHandler):
        def do_GET(self):
            with suppress(ConnectionError):
                if not answered(self):
                    super().do_GET()

    camera.RequestHandlerClass = Handler


def reply(request, status, body=b"", **headers):
    request.send_response(status)
    for name, value in headers.items():
        request.send_header(name.replace("_", "-"), value)
    request.end_headers()
    request.wfile.write(body)
    return True


def basic(request):
    token = base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
    if request.headers["Authorization"] == f"Basic {token}":
        return False
    return reply(request, 401, WWW_Authenticate='Basic realm="cam"')


def digest(request):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    scheme, _, fields = request.headers.get("Authorization", "").partition(" ")
    if scheme == "Basic":
        return reply(request, 400)
    if scheme == "Digest":
        sent = parse_keqv_list(parse_http_list(fields))
        login, target = md5("admin", "cam", PASSWORD), md5("GET", request.path)
        if sent["response"] == md5(login, "n0", sent["nc"], sent["cnonce"], "auth", target):
            return False
    return reply(request, 401, WWW_Authenticate='Digest realm="cam", nonce="n0", qop="auth"')


def first(url, count, interval_s=0.02):
    problems = []
    with open_source(url, interval_s, problems.append) as source:
        assert source.live
        return list(islice(source, count)), problems


def test_snapshots_are_polled_and_stamped_with_unix_time(camera):
    before_s = time.time()
    frames, problems = first(camera.snapshot_url, 3, 0.1)
    assert [(frame.index, frame.lead_in) for frame in frames] == [(0, None), (1, None), (2, None)]
    assert before_s <= frames[0].time_s < frames[1].time_s < frames[2].time_s <= time.time()
    assert frames[2].time_s - before_s >= 0.2
    assert decode_picture(frames[2].picture).shape == (96, 160, 3)
    assert not problems


def test_mjpeg_is_screened_about_once_a_second_and_has_a_lead_in(camera):
    (one, two), problems = first(camera.mjpeg_url, 2)
    assert two.time_s - one.time_s >= 0.9
    assert abs(two.time_s - time.time()) < 10
    *earlier, last = decode_lead_in(two.lead_in())
    assert earlier
    assert (last == decode_picture(two.picture)).all()
    assert not problems


@pytest.mark.parametrize("scheme", [basic, digest])
@pytest.mark.parametrize("kind", ["snapshot_url", "mjpeg_url"])
def test_logins(camera, scheme, kind):
    intercept(camera, scheme)
    url = getattr(camera, kind)
    count = 3 if kind == "snapshot_url" else 1
    frames, problems = first(url.replace("//", f"//admin:{PASSWORD}@"), count)
    assert (len(frames), problems) == (count, [])
    for refused in (url, url.replace("//", "//admin:wrong@")):
        with pytest.raises(InputError, match="refused the login"):
            first(refused, 1)


def test_a_password_in_the_query_reaches_the_camera_and_nothing_else(camera, caplog):
    caplog.set_level(logging.DEBUG)
    paths = []

    def fail_once(request):
        paths.append(request.path)
        return len(paths) == 2 and (request.send_error(500, f"bad {request.path}") or True)

    intercept(camera, fail_once)
    _, problems = first(f"{camera.snapshot_url}?pwd=s3cr#t", 2)
    assert paths[0] == "/snapshot.jpg?pwd=s3cr%23t"
    assert "HTTP 500" in problems[0]
    assert "s3cr" not in f"{problems}{caplog.text}"


def trickle(request):
    reply(request, 200)
    while not request.server.closing.wait(0.05):
        request.wfile.write(b"\xff")
    return True


FAULTS = {
    "HTML page": lambda request: reply(request, 200, b"<html>Log in</html>"),
    "cut short": lambda request: reply(request, 200, request.server.jpeg()[:-500]),
    "HTTP 503": lambda request: reply(request, 503),
    "over the limit": lambda request: reply(request, 200, bytes(200_000)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_an_error_at_first_and_a_reconnect_later(camera, monkeypatch, cause):
    monkeypatch.setattr(http_camera, "MAX_PICTURE_BYTES", 100_000)
    script = iter([True, False, True, True])
    intercept(camera, lambda request: next(script, False) and FAULTS[cause](request))

    with pytest.raises(InputError, match=cause):
        first(camera.snapshot_url, 1)
    frames, problems = first(camera.snapshot_url, 2)
    assert [frame.index for frame in frames] == [0, 1]
    assert all(cause in problem for problem in problems[:2])
    assert [problem.split("; ")[-1] for problem in problems] == [
        "reconnecting in 0.01 s",
        "reconnecting in 0.02 s",
        "reconnected",
    ]


def test_a_picture_that_never_ends_is_given_up(camera, monkeypatch):
    monkeypatch.setattr(http_camera, "DEADLINE_S", 0.3)
    intercept(camera, trickle)
    with pytest.raises(InputError, match="sent no picture"):
        first(camera.snapshot_url, 1)


def test_a_connection_that_misses_its_deadline_is_left_for_a_new_one():
    class Hanging:
        deadline_s = 180

        def frames(self, timeline, report, hang_up):
            yield Frame(*timeline.advance(timeline.clock()), b"")
            hang_up.wait()

    def report(problem):
        problems.append(problem)
        camera.deadline_s = 180

    camera, problems = Hanging(), []
    with live.LiveSource(parse_url("http://never-opened"), camera, report) as source:
        frames = iter(source)
        next(frames)
        camera.deadline_s = 0
        assert next(frames).index == 1
    assert problems == ["the camera sent no picture for 0 s; reconnecting in 0.01 s", "reconnected"]


def test_half_a_jpeg_in_a_stream_is_skipped(camera):
    jpeg = camera.jpeg()
    body = b"".join(b"--cam\r\n\r\n" + part + b"\r\n" for part in (jpeg[:-500], jpeg, jpeg))
    kind = "multipart/x-mixed-replace;boundary=--cam"
    intercept(camera, lambda request: reply(request, 200, body, Content_Type=kind))
    (frame,), problems = first(camera.mjpeg_url, 1)
    assert frame.index == 1
    assert decode_picture(frame.picture).shape == (96, 160, 3)
    assert "damaged" in problems[0]


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_camera_that_accepts_and_says_nothing_is_given_up(monkeypatch, scheme):
    monkeypatch.setattr(http_camera, "SILENCE_S", 0.3)
    monkeypatch.setattr(rtsp_camera, "SILENCE_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"{scheme}://admin:{PASSWORD}@127.0.0.1:{mute.getsockname()[1]}/live"
        with pytest.raises(InputError, match="did not answer"):
            first(url, 1)
        mute.shutdown(socket.SHUT_RDWR)
        monkeypatch.undo()  # on a busy machine, even a refusal may take that long
        with pytest.raises(InputError, match="refused") as error:
            first(url, 1)
    assert "admin" not in str(error.value)


def test_stop_ends_a_waiting_iteration_and_its_thread(camera, monkeypatch):
    monkeypatch.setattr(live, "_CLOSE_WAIT_S", 180)
    others = set(threading.enumerate())
    with open_source(camera.snapshot_url, 3600, pytest.fail) as source:
        frames = iter(source)
        next(frames)
        threading.Timer(0.1, source.stop).start()
        assert list(frames) == []
    assert "camera" not in [thread.name for thread in set(threading.enumerate()) - others]


def test_a_slow_consumer_loses_the_oldest_frames_and_is_told(camera):
    requests = threading.Semaphore(0)
    intercept(camera, lambda _: requests.release())
    problems = []
    with open_source(camera.snapshot_url, 0.001, problems.append) as source:
        for _ in range(live.MAX_WAITING_FRAMES + 10):
            assert requests.acquire(timeout=10)
        index = next(iter(source)).index
    assert index >= 9
    assert problems == [f"analysis is falling behind: dropped {index} old frames"]


def test_the_cameras_own_clock_is_not_believed(camera):
    exif = PIL.Image.Exif()
    exif[0x132] = "2000:01:01 00:00:00"
    jpeg = saved(PIL.Image.fromarray(SCENE.render(0)), "JPEG", exif=exif)
    intercept(camera, lambda r: reply(r, 200, jpeg, Last_Modified="Sat, 01 Jan 2000 00:00:00 GMT"))
    before_s = time.time()
    (frame,), _ = first(camera.snapshot_url, 1)
    assert before_s - 1 < frame.time_s < time.time() + 1
