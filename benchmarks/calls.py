"""`Segment` and `Verify`, through gRPC, on `plumewatch up`."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import grpc
import numpy as np

from benchmarks import footage
from benchmarks.deployment import service
from benchmarks.meters import cpu_so_far
from benchmarks.run import Row, Run, milliseconds

_SMALL = (640, 360)
_IDLE_S = 5


def segment_and_verify(run: Run) -> Iterator[Row]:
    def image(size_wh: tuple[int, int]) -> bytes:
        return max(footage.simulated_stills(run, size_wh, 4, ignition_s=60).iterdir()).read_bytes()

    images = {"640x360": image(_SMALL), "4K": image(footage.UHD)}
    sizes = {"640x360": _SMALL, "1080p": footage.FULL_HD}
    clips = {name: footage.fire_clip(run, size).read_bytes() for name, size in sizes.items()}
    with service(run.scratch, "up") as up:
        calls = {f"`Segment`, {n}": partial(up.client.segment, i) for n, i in images.items()}
        calls |= {f"`Verify`, 4 s of {n}": partial(up.client.verify, c) for n, c in clips.items()}
        for name, call in calls.items():
            call()
            for clients, count in ((1, run.scaled(5)), (16, run.scaled(16, least=6))):
                before_s, started_s = cpu_so_far(up.child.pid), time.monotonic()
                with ThreadPoolExecutor(clients) as pool:
                    waits_s, refusals = zip(*pool.map(_until_answered, [call] * count), strict=True)
                rate = count / (time.monotonic() - started_s)
                cpu_s = (cpu_so_far(up.child.pid) - before_s) / count
                median, slowest = map(milliseconds, np.percentile(waits_s, (50, 100)))
                result = f"median {median}, slowest {slowest}; {rate:.1f} a second; "
                result += f"{milliseconds(cpu_s)} of CPU each"
                result += f"; {np.count_nonzero(refusals)} had to retry" if any(refusals) else ""
                yield Row(f"{name}, {clients} client{'s' * (clients > 1)}", result)
        before_s = cpu_so_far(up.child.pid)
        time.sleep(_IDLE_S)
        yield Row("`up` at rest", f"{(cpu_so_far(up.child.pid) - before_s) / _IDLE_S:.3f} cores")


def _until_answered(call: Callable[[], object]) -> tuple[float, int]:
    """The whole wait, and how often the server said that it was full."""
    started_s, refusals = time.monotonic(), 0
    while True:
        try:
            call()
            return time.monotonic() - started_s, refusals
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.RESOURCE_EXHAUSTED:
                raise
            refusals += 1
            time.sleep(0.1)
