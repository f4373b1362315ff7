"""Runs the examples of docs/api.md, as they stand, against `plumewatch up`."""

import os
import re
import subprocess
import sys

from plumewatch.simulator.recording import frame_times, render_jpeg, write_video
from tests.services.footage import CLEAR, FIRE
from tests.stack.deployments import Plumewatch, write_site
from tests.stack.processes import ROOT, installed


def test_the_examples_work(tmp_path):
    def run(language, *command):
        outputs = []
        for block in re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL):
            result = subprocess.run([*command, block], capture_output=True, text=True, **options)
            outputs.append(result)
        return outputs

    write_video(map(CLEAR.render, frame_times(11, 0.2)), tmp_path / "clip.mp4", 0.2)
    (tmp_path / "photo.jpg").write_bytes(render_jpeg(FIRE, 1500))
    env = os.environ | {"PATH": f"{installed('tools')}/bin:{os.environ['PATH']}"}
    options = {"cwd": tmp_path, "env": env, "timeout": 120}
    with Plumewatch(tmp_path, "up", write_site(tmp_path, [{"name": "pass", "push": True}])) as up:
        page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
        page = page.replace(":50051", f":{up.grpc_port}").replace(":8080", f":{up.http_port}")
        results = run("bash", "bash", "-eo", "pipefail", "-c") + run("python", sys.executable, "-c")
        # The stream never ends by itself.
        page = page.replace("grpcurl ", "grpcurl -max-time 3 ")
        [stream] = run("sh", "sh", "-c")

    expected = [
        r'TubeService.*"SERVING"',
        "VERDICT_CLEAR",
        "FeatureCollection.*alarm_?[iI]d",
        "capture_time.*pass/main",
        "ALARM_STATE_OPEN.*ALARM_STATE_OPEN",
        "VERDICT_CLEAR\nduty officer",
    ]
    for result, pattern in zip(results, expected, strict=True):
        assert result.returncode == 0, result.stderr
        assert re.search(pattern, result.stdout, re.DOTALL), result.stdout
    assert "ALARM_STATE_ACKNOWLEDGED" in stream.stdout
    assert (tmp_path / "smoke.png").read_bytes().startswith(b"\x89PNG")
