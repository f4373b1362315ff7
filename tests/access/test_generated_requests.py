"""Schemathesis on the REST API: no server error, and every reply as OpenAPI describes it."""

import os
import subprocess

from plumewatch.simulator.recording import render_jpeg
from tests.services.footage import FIRE
from tests.stack.deployments import PLUMEWATCH, Plumewatch, write_site
from tests.stack.processes import eventually

EXAMPLES = os.environ.get("PLUMEWATCH_TEST_EXAMPLES", "8")
CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"


def test_no_request_breaks_the_api(tmp_path):
    place = {"latitude": 33.5, "longitude": -117, "azimuth_deg": 0, "fov_deg": 60}
    site = write_site(tmp_path, [{"name": "ridge", "push": True, **place}])
    with Plumewatch(tmp_path, "up", site) as up:
        alarm_id = up.client.segment(render_jpeg(FIRE, 1500), report_alarm=True).alarm_id
        eventually(lambda: list(up.client.alarms()))
        up.client.push_frame("ridge", render_jpeg(FIRE, 0))
        # Most requests would otherwise end at "no such thing".
        known = {"path.alarm_id": alarm_id, "path.camera": "ridge", "path.view": "main"}
        known |= {"path.name": "annotated.jpg", "body.view": "ridge/main"}
        lines = [f'"{name}" = "{value}"' for name, value in known.items()]
        (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
        command = [PLUMEWATCH.with_name("schemathesis"), "run", f"{up.url}/openapi.json"]
        command += ["--checks", CHECKS, "--phases", "fuzzing", "--max-examples", EXAMPLES]
        command += ["--seed", "1", "--generation-database", "none", "--no-shrink"]
        command += ["--suppress-health-check", "all", "--request-timeout", "180"]
        result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert result.returncode == 0, result.stdout + result.stderr
        print(result.stdout)
        assert up.metric("http_requests_total", code="200") > 50
        assert up.metric("http_requests_total", code="500") == 0
