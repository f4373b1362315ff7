"""`stack` is an agency's installation: the rendered chart, on the servers of tests/stack."""

import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import psycopg
import pytest

from plumewatch.inference.bundle import SHIPPED
from plumewatch.runtime.store import open_store
from tests.deploy.chart import VALUES, render
from tests.deploy.local import LocalStack
from tests.stack.conftest import kafka, postgres, s3  # noqa: F401
from tests.stack.deployments import PLUMEWATCH

SITE = """
cameras:
  - {name: tower-0, push: true, silent_after_s: 7200}
  - {name: tower-1, push: true, silent_after_s: 7200}
notices:
  receivers:
    - {name: dispatch, webhook_env: DISPATCH_URL, secret_file: notes/DISPATCH_SECRET}
"""


@pytest.fixture(scope="session")
def credentials(tmp_path_factory):
    """An administrator's key, and the Secret that lets it in."""
    file = tmp_path_factory.mktemp("access") / "credentials.json"
    command = [PLUMEWATCH, "access", "add-key", "tester", "--scope=admin", f"--file={file}"]
    key = subprocess.check_output(command, text=True).strip()
    return key, {"credentials": {file.name: file.read_text()}}


@contextmanager
def listener():
    """Answers every request, and keeps its path in `.heard`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.heard.append(self.path)
            self.send_response(204)
            self.end_headers()

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def stack(tmp_path_factory, credentials, kafka, postgres, s3):  # noqa: F811
    """`stack[NAME]` is a process, and `stack.targets` has the address of each Prometheus job."""
    folder, (key, secrets) = tmp_path_factory.mktemp("agency"), credentials
    (folder / "site.yaml").write_text(SITE)
    manifests = render(*VALUES["cpu"], f"--set-file=site={folder}/site.yaml")
    with psycopg.connect(f"{postgres.url}/postgres", autocommit=True) as connection:
        connection.execute("CREATE DATABASE agency")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in s3.env.items():
            patch.setenv(name, value)
        shipped, bucket = open_store(str(SHIPPED)), open_store("s3://plumewatch/models/1")
        for stored in shipped.list():
            bucket.put(stored.key, shipped.get(stored.key))
    outside = {
        "kafka.example:9093": kafka.secure_address,
        "s3.example:8333": s3.env["AWS_ENDPOINT_URL"].removeprefix("http://"),
    }
    with listener() as world:
        secrets = secrets | {
            "kafka": {"password": "sasl-secret", "ca.crt": kafka.ca_file.read_text()},
            "postgres": {"uri": f"{postgres.url}/agency"},
            "s3": s3.env,
            "cameras": {"RIDGE_PASSWORD": "camera-secret"},
            "receivers": {
                "DISPATCH_URL": f"{world.url}/dispatch",
                "DISPATCH_SECRET": "whsec_" + "c2VjcmV0" * 4,
            },
            "dead-man": {"url": f"{world.url}/dead-man"},
        }
        containers = manifests.containers(folder, secrets)
        with LocalStack(folder, containers, manifests.routes(), outside, key) as stack:
            stack.targets = {job: stack.address(*to) for job, to in manifests.scraped().items()}
            stack.heard = world.heard
            yield stack.start()
