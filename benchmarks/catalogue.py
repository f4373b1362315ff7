"""Every benchmark's name, and what they ran on."""

import os
import re
from pathlib import Path

from benchmarks import calls, cameras, cluster, console, growth, load, networks, search, triton
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference, onnxruntime

BENCHMARKS = {
    "quiet": cameras.quiet,
    "windy": cameras.windy,
    "still": cameras.still,
    "start": cameras.start,
    "networks": networks.keyframe,
    "search": search.against_tiles,
    "growth": growth.ten_times,
    "calls": calls.segment_and_verify,
    "console": console.with_many_alarms,
    "rtsp": load.video_cameras,
    "snapshots": load.snapshot_cameras,
    "triton": triton.one_call,
    "cluster": cluster.cost_and_latency,
}


def hardware() -> str:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    device = "a GPU" if OnnxInference(Bundle()).uses_gpu("student") else "the CPU"
    return (
        f"{os.cpu_count()} cores of {cpu[1] if cpu else os.uname().machine}; "
        f"ONNX Runtime {onnxruntime.__version__} on {device}; models {Bundle().version}"
    )
