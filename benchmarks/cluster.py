"""The four services on Kafka, Triton, S3 and PostgreSQL, at half of `rtsp`'s load."""

import base64
import json
import os
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
import yaml

from benchmarks import footage
from benchmarks.deployment import cameras_at, quiet_streams, service, serving, with_defaults
from benchmarks.meters import cpu_so_far
from benchmarks.run import Row, Run, milliseconds
from plumewatch.inference.bundle import SHIPPED
from tests.stack import servers
from tests.stack.deployments import PLUMEWATCH, Plumewatch
from tests.stack.processes import Process, eventually

_SERVICES = ("ingest", "tube-builder", "quadtree", "alarm-manager")
_OPENING_S, _WINDOW_S = 15, 60
_FIRES = 20


def cost_and_latency(run: Run) -> Iterator[Row]:
    heard: dict[str, float] = {}

    def webhook(_: str, body: bytes) -> bytes:
        notice = json.loads(body)
        if notice["type"] == "alarm.opened":
            heard.setdefault(notice["data"]["alarm"]["plumes"][0]["view"], time.monotonic())
        return b""

    with ExitStack() as stack:
        cameras = cameras_at(quiet_streams(run, stack), run.scaled(16, least=2))
        fires = [f"fire-{number}" for number in range(run.scaled(_FIRES))]
        receiver = {"name": "bench", "secret_env": "SECRET"}
        receiver["webhook"] = stack.enter_context(serving(webhook))
        site = {"cameras": cameras + [{"name": name, "push": True} for name in fires]}
        site["notices"] = {"receivers": [receiver]}
        ours, others = _cluster(run, site, stack)
        command = [PLUMEWATCH, "detect", *(camera["url"] for camera in cameras)]
        with with_defaults(Process(command, run.scratch / "detect.log", lambda: True)) as detect:
            time.sleep(_OPENING_S)
            verdicts = ours["tube-builder"].metric("verdicts_total", lane="live")
            cores = _cores(ours | others | {"detect": detect}, 30 if run.small else _WINDOW_S)
            verdicts = ours["tube-builder"].metric("verdicts_total", lane="live") - verdicts
            assert verdicts >= len(cameras) / 2 and detect.child.poll() is None, (
                "it was not watching"
            )
        total = sum(cores[name] for name in ours)
        measure = f"the services and Triton on {len(cameras)} quiet cameras, against `detect`"
        result = f"{total / cores['detect']:.2f}x: {total:.3f} cores against {cores['detect']:.3f}"
        yield Row(measure, result, "1.5x", total <= 1.5 * cores["detect"])
        yield Row("cores of each", ", ".join(f"{n} {cores[n]:.3f}" for n in ours | others))

        waits_s = _waits_for_notices(run, ours["ingest"], fires, heard)
        median, p95 = np.percentile(waits_s, (50, 95), method="higher")
        result = f"p95 {milliseconds(p95)}, median {milliseconds(median)}; {len(waits_s)} fires"
        yield Row("from the deciding 1080p frame to the webhook", result, "p95 1 s", p95 < 1)


def _cluster(run: Run, site: dict, stack: ExitStack) -> tuple[dict, dict]:
    """Our processes with Triton, and the other servers."""
    for name in ("kafka", "triton", "s3"):
        (run.scratch / name).mkdir()
    kafka = stack.enter_context(servers.kafka(run.scratch / "kafka"))
    triton = stack.enter_context(servers.triton(run.scratch / "triton", SHIPPED))
    s3 = stack.enter_context(servers.s3(run.scratch / "s3"))
    postgres = stack.enter_context(servers.postgres())
    env = s3.env | {
        "PLUMEWATCH_KAFKA_BROKERS": kafka.address,
        "PLUMEWATCH_TRITON_ADDRESS": triton.address,
        "PLUMEWATCH_MEDIA_URL": "s3://plumewatch/bench",
        "PLUMEWATCH_DATABASE_URL": f"{postgres.url}/postgres",
        "SECRET": base64.b64encode(os.urandom(32)).decode(),
    }
    site_file = run.scratch / "site.yaml"
    site_file.write_text(yaml.safe_dump(site))
    ours = {
        name: service(run.scratch / name, "serve", name, "--site", site_file, env=env)
        for name in _SERVICES
    }
    for process in ours.values():
        stack.callback(process.start(wait=False).stop, signal.SIGKILL)
    for process in ours.values():
        process.wait_until_ready()
    eventually(lambda: all(process.metric("partitions") for process in ours.values()))
    return ours | {"Triton": triton}, {"Kafka": kafka, "S3": s3, "PostgreSQL": postgres}


def _cores(processes: dict[str, Process], seconds: float) -> dict[str, float]:
    before = {name: cpu_so_far(process.child.pid) for name, process in processes.items()}
    time.sleep(seconds)
    return {
        name: (cpu_so_far(processes[name].child.pid) - before[name]) / seconds for name in before
    }


def _waits_for_notices(
    run: Run, ingest: Plumewatch, cameras: list[str], heard: dict[str, float]
) -> list[float]:
    """Each camera sends a frame of a fire every 10 s. The last before the notice decided it."""
    stills = sorted(footage.simulated_stills(run, count=8, ignition_s=-1500).iterdir())
    sent_s, started_s = {}, time.monotonic()
    for round_number, still in enumerate(stills):
        for place, camera in enumerate(cameras):
            if f"{camera}/main" not in heard:
                due_s = started_s + 10 * (round_number + place / len(cameras))
                time.sleep(max(0, due_s - time.monotonic()))
            if f"{camera}/main" not in heard:
                sent_s[f"{camera}/main"] = time.monotonic()
                ingest.client.push_frame(camera, still.read_bytes())
    eventually(lambda: heard.keys() >= sent_s.keys(), timeout_s=10)
    return [heard[view] - sent_s[view] for view in sent_s]
