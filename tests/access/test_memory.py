"""Gigabytes of uploads at once, against a process that is killed if it outgrows a cap."""

import signal
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import cycle

import grpc
import httpx2
import psutil
import pytest

from plumewatch.v1.ingest_pb2 import PushFrameRequest
from tests.services.footage import CLEAR, stills
from tests.stack.deployments import Plumewatch, write_site

MIB = 2**20
UPLOADS, UPLOAD_MIB, CAP_MIB = 16, 60, 1400
CAMERAS = ("ridge", "valley")


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory")
    site = write_site(folder, [{"name": name, "push": True} for name in CAMERAS])
    with Plumewatch(folder, "up", site) as process:
        yield process


def under_the_cap(up, upload):
    """The outcomes of the uploads. The cap is on growth, and well below their sum."""
    memory = psutil.Process(up.child.pid).memory_info
    idle, peak = memory().rss, 0
    with ThreadPoolExecutor(UPLOADS) as pool:
        calls = [pool.submit(upload) for _ in range(UPLOADS)]
        while wait(calls, 0.02).not_done:
            if (peak := max(peak, (memory().rss - idle) // MIB)) > CAP_MIB:
                up.stop(signal.SIGKILL)
                pytest.fail(f"it grew by {peak} MiB")
    print(f"it grew by {peak} MiB")
    up.client.push_frame("ridge", stills(CLEAR, 1)[0])
    return {call.result() for call in calls}


def test_over_http(up):
    def upload():
        pieces = (piece for _ in range(UPLOAD_MIB))
        return http.post(f"/api/v1/cameras/{next(cameras)}/frames", content=pieces).status_code

    piece, cameras = bytes(MIB), cycle(CAMERAS)
    with httpx2.Client(base_url=up.url, timeout=180) as http:
        assert under_the_cap(up, upload) <= {400, 429}


def test_over_grpc(up):
    def upload():
        options = [("grpc.use_local_subchannel_pool", 1)]
        with grpc.insecure_channel(up.address, options) as channel:
            push = channel.unary_unary("/plumewatch.v1.IngestService/PushFrame")
            return push.future(request, 180).code().name

    request = PushFrameRequest(camera="ridge", image=bytes(UPLOAD_MIB * MIB)).SerializeToString()
    assert under_the_cap(up, upload) <= {"INVALID_ARGUMENT", "RESOURCE_EXHAUSTED"}
