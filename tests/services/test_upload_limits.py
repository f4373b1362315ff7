"""Past a limit, an upload is refused from its header: in little time and little memory."""

import io
import json
import struct
import subprocess
import sys
import zlib

import av
import PIL.Image
import pytest

from plumewatch.errors import InputError
from plumewatch.tube_builder import uploads
from plumewatch.v1.ingest_pb2 import PushFrameRequest
from plumewatch.v1.tubes_pb2 import VerifyRequest
from tests.media.footage import write_video

UNDER_CAPS = """
import json, pathlib, resource, sys, time
import psutil
from plumewatch.errors import InputError
from plumewatch.ingest.api import IngestApi
from plumewatch.runtime.site import Camera
from plumewatch.tube_builder.uploads import uploaded_frames
from plumewatch.v1 import ingest_pb2, tubes_pb2

api = IngestApi([Camera(name="ridge", push=True)], None, None)
room, seconds = psutil.Process().memory_info().vms + 100 * 2**20, int(time.process_time()) + 10
resource.setrlimit(resource.RLIMIT_AS, (room, room))
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
causes = {}
for path in pathlib.Path(sys.argv[1]).glob("*.request"):
    try:
        if path.stem.startswith("push"):
            api.PushFrame(ingest_pb2.PushFrameRequest.FromString(path.read_bytes()))
        else:
            with uploaded_frames(tubes_pb2.VerifyRequest.FromString(path.read_bytes()), str) as it:
                list(it)
    except InputError as error:
        causes[path.stem] = str(error)
print(json.dumps(causes))
"""


def black_png(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    pixels = chunk(b"IDAT" + zlib.compress(bytes((width // 8 + 1) * height), 1))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND")


def huge_mjpeg(side):
    jpeg, video = io.BytesIO(), io.BytesIO()
    PIL.Image.new("RGB", (16, 16)).save(jpeg, "JPEG")
    size = b"\x11\x08" + struct.pack(">HH", side, side)
    with av.open(video, "w", format="matroska") as file:
        stream = file.add_mux_stream("mjpeg", width=side, height=side)
        packet = av.Packet(jpeg.getvalue().replace(b"\x11\x08\0\x10\0\x10", size))
        packet.stream, packet.pts, packet.dts = stream, 0, 0
        file.mux(packet)
    return video.getvalue()


def test_each_limit_is_held_within_100_mib_and_10_s(tmp_path):
    hours = write_video(tmp_path / "a.mkv", 3, b_frames=0, stamps=[0, 90_000, 180_000])
    many = bytearray(write_video(tmp_path / "a.avi", 3, rate=240, codec="mjpeg").read_bytes())
    struct.pack_into("<I", many, many.index(b"strh") + 40, 300_000)  # the stream's length
    cases = {
        "push": (PushFrameRequest(camera="ridge", image=black_png(8800, 8000)), "64 megapixels"),
        "still": (VerifyRequest(frames=[black_png(12000, 12000)]), "70 megapixels"),
        "stills": (VerifyRequest(frames=[black_png(8, 8)] * 301), "limit of 300"),
        "wide": (VerifyRequest(video=huge_mjpeg(16000)), "70 megapixels"),
        "long": (VerifyRequest(video=hours.read_bytes()), "60 minutes"),
        "dense": (VerifyRequest(video=bytes(many)), "250,000 frames"),
    }
    for name, (request, _) in cases.items():
        (tmp_path / f"{name}.request").write_bytes(request.SerializeToString())
    command = [sys.executable, "-c", UNDER_CAPS, tmp_path]
    causes = json.loads(subprocess.check_output(command, timeout=300))
    for name, (_, cause) in cases.items():
        assert cause in causes[name]


def test_small_files_that_swell_as_video_are_refused(monkeypatch):
    monkeypatch.setattr(uploads, "MOST_VIDEO_BYTES", 2**20)
    request = VerifyRequest(frames=[black_png(1000, 1000)] * 100, interval={"nanos": 10**8})
    assert request.ByteSize() < 2**20 / 10
    with pytest.raises(InputError, match="1 MiB as video"), uploads.uploaded_frames(request, str):
        pass
