"""The use behind the chart's requests and limits: pytest -s tests/deploy/measure_resources.py"""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import cv2
import psutil

from plumewatch.simulator.recording import frame_times, render_jpeg, write_video
from plumewatch.simulator.scene import Scene
from tests.stack.processes import eventually

FRAMES, CALLS, IDLE_S = 20, 4, 20


def family(process):
    parent = psutil.Process(process.child.pid)
    return [parent, *parent.children(recursive=True)]


def cpu_s(stack):
    return {
        name: sum(sum(each.cpu_times()[:2]) for each in family(process))
        for name, process in stack.processes.items()
    }


def peak_mib(process):
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in family(process))
    return sum(int(re.search(r"VmHWM:\s+(\d+)", status)[1]) for status in statuses) // 1024


def report(title, stack, before, units):
    print(f"\n{title}")
    for name, after in cpu_s(stack).items():
        used_ms = 1000 * (after - before[name]) / units
        print(f"  {name:14} {used_ms:6.0f} ms of CPU   peak {peak_mib(stack[name]):5} MiB")


def test_measure(stack, tmp_path):
    fire = Scene(0, (1920, 1080), ignition_s=600)
    frames = [render_jpeg(fire, 60 * number) for number in range(FRAMES)]
    aerial = cv2.imencode(".jpg", cv2.resize(fire.render(1200), (4000, 3000)))[1].tobytes()
    write_video((fire.render(1200 + s) for s in frame_times(3, 0.2)), tmp_path / "clip.mp4", 0.2)

    before = cpu_s(stack)
    time.sleep(IDLE_S)
    report("A second with no camera, and the canary every 10 s", stack, before, IDLE_S)

    def judged():
        verdicts = stack["tube-builder"].metric
        return verdicts("verdicts_total", lane="live") + verdicts("verdicts_total", lane="late")

    before, start = cpu_s(stack), datetime.now(UTC) - timedelta(minutes=FRAMES)
    for number, frame in enumerate(frames):
        for camera in ("tower-0", "tower-1"):
            stack["ingest"].client.push_frame(camera, frame, start + timedelta(minutes=number))
    eventually(lambda: judged() >= 2 * FRAMES, 600)
    eventually(lambda: list(stack["alarm-manager"].client.alarms()))
    report("A pushed 1080p still, half of them with a fire", stack, before, 2 * FRAMES)

    before = cpu_s(stack)
    with ThreadPoolExecutor(CALLS) as pool:
        list(pool.map(stack["quadtree"].client.segment, [aerial] * CALLS))
        clip = (tmp_path / "clip.mp4").read_bytes()
        list(pool.map(stack["tube-builder"].client.verify, [clip] * CALLS))
    report("A 12-megapixel Segment and a 1080p Verify, four at once", stack, before, CALLS)
