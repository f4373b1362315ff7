import re
import socket
import threading
import time
from itertools import islice, pairwise

import pytest

from plumewatch.errors import InputError
from plumewatch.media.pictures import decode_lead_in, decode_picture
from plumewatch.media.sources import open_source
from tests.media.footage import number_in, write_video
from tests.stack.rtsp import MediaMtx


def offered_logins(server):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f"DESCRIBE {server.url('ridge')} RTSP/1.0\r\nCSeq: 1\r\n\r\n".encode())
        return set(re.findall(r"authenticate: (\w+)", connection.recv(9999).decode().lower()))


@pytest.mark.parametrize(
    ("codec", "gop", "b_frames"), [("libx264", 25, 0), ("libx264", 250, 2), ("libx265", 25, 2)]
)
def test_frames_keep_their_numbers_and_times(mediamtx, tmp_path, codec, gop, b_frames):
    video = write_video(tmp_path / "a.mp4", 1000, codec=codec, gop=gop, b_frames=b_frames)
    problems, started_s = [], time.time()
    with (
        mediamtx.camera("ridge", video, speed=2) as url,
        open_source(url, None, problems.append) as source,
    ):
        frames = list(islice(source, 4))

    numbers = [number_in(decode_picture(frame.picture)) for frame in frames]
    assert not problems
    assert [frame.index for frame in frames] == [number - numbers[0] for number in numbers]
    assert started_s - 20 < frames[-1].time_s < time.time() + 20
    for a, b in pairwise(frames[1:]):
        assert 0.9 <= b.time_s - a.time_s <= 2.3
        assert b.time_s - a.time_s == pytest.approx((b.index - a.index) / 25, abs=0.01)
    lead_in = [number_in(picture) for picture in decode_lead_in(frames[-1].lead_in())]
    assert (len(lead_in), lead_in[-1]) == (30, numbers[-1])
    assert lead_in == sorted(lead_in)


@pytest.mark.parametrize("method", ["basic", "digest"])
def test_login_and_missing_stream(tmp_path, method):
    video = write_video(tmp_path / "a.mp4", 100, gop=10)
    with (
        MediaMtx(tmp_path, "admin", "p@ss#1", method) as server,
        server.camera("ridge", video) as url,
    ):
        assert offered_logins(server) == {method}
        with open_source(url.replace("//", "//admin:p@ss#1@"), None, print) as source:
            assert source.name == url.replace("//", "//admin@")
            assert next(iter(source)).index == 0
        with pytest.raises(InputError, match="refused the login"):
            open_source(url.replace("//", "//admin:wrong@"), None, print)
        with pytest.raises(InputError, match="404") as error:
            open_source(server.url("valley").replace("//", "//admin:p@ss#1@"), None, print)
        assert "ss" not in str(error.value)


def test_a_camera_comes_back_with_another_size(mediamtx, tmp_path):
    small = write_video(tmp_path / "a.mp4", 100, gop=10)
    large = write_video(tmp_path / "b.mp4", 100, gop=10, size_wh=(384, 128))
    problems, frames = [], []
    with mediamtx.camera("ridge", small) as url:
        source = open_source(url, None, problems.append)
    give_up = threading.Timer(180, source.stop)
    give_up.start()
    with source, mediamtx.camera("ridge", large):
        for frame in source:
            frames.append(frame)
            if decode_picture(frame.picture).shape == (128, 384, 3):
                source.stop()
    give_up.cancel()

    assert decode_picture(frames[-1].picture).shape == (128, 384, 3)
    assert "reconnecting" in problems[0]
    assert problems[-1] == "reconnected"
    assert all(a.time_s < b.time_s and a.index < b.index for a, b in pairwise(frames))
