"""Runs the examples of docs/api.md, as they stand, against `plumewatch up`."""

import os
import re
import subprocess
import sys

from plumewatch.simulator.recording import frame_times, render_jpeg, write_video
from tests.access.people import add_key
from tests.services.footage import CLEAR, FIRE
from tests.stack.deployments import Plumewatch, write_site
from tests.stack.processes import ROOT, Process, eventually, installed


def test_the_examples_work(tmp_path):
    def run(language, *command):
        outputs = []
        for block in re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL):
            result = subprocess.run([*command, block], capture_output=True, text=True, **options)
            outputs.append(result)
            if '"report_alarm"' in block and result.returncode == 0:
                # A reader takes longer to reach the next example than the alarm takes to be raised.
                eventually(lambda: list(up.client.alarms()))
        return outputs

    write_video(map(CLEAR.render, frame_times(11, 0.2)), tmp_path / "clip.mp4", 0.2)
    (tmp_path / "photo.jpg").write_bytes(render_jpeg(FIRE, 1500))
    key = add_key(tmp_path / "credentials.json", "duty officer", "admin")
    env = os.environ | {"PATH": f"{installed('tools')}/bin:{os.environ['PATH']}", "KEY": key}
    options = {"cwd": tmp_path, "env": env, "timeout": 300}
    site = write_site(tmp_path, [{"name": "pass", "push": True}])
    login = {"PLUMEWATCH_CREDENTIALS_FILE": "credentials.json"}
    with Plumewatch(tmp_path, "up", site, env=login, key=key) as up:
        page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
        page = page.replace(":50051", f":{up.grpc_port}").replace(":8080", f":{up.http_port}")
        results = run("bash", "bash", "-eo", "pipefail", "-c") + run("python", sys.executable, "-c")
        # The stream never ends by itself.
        [watch] = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
        log = tmp_path / "stream.log"
        with Process(["sh", "-c", watch], log, lambda: "ACKNOWLEDGED" in log.read_text(), env):
            eventually(lambda: "crew sent" in log.read_text())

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
    assert (tmp_path / "smoke.png").read_bytes().startswith(b"\x89PNG")
